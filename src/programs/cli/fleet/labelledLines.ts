import { printable } from "../../../domain/fleet/terminalText.ts"
import { redact } from "../../../domain/secrets/redact.ts"
import type { OutputUpdate } from "../../../services/fleet/RelayClient.ts"

const LONGEST_LINE = 16_384

type Write = (stream: OutputUpdate["stream"], text: string) => void

/** Passes on whole lines, each behind its machine's name, so that machines never share a line. */
export const labelledLines = (split: boolean, write: Write) => {
  const open = new Map<string, { label: string; stream: OutputUpdate["stream"]; text: string }>()
  const labels = new Set<string>()
  const emit = (label: string, stream: OutputUpdate["stream"], text: string) =>
    write(
      stream,
      redact(printable(text.replace(/\r$/, "")))
        .split("\n")
        .map((line) => `[${label}] ${line}\n`)
        .join(""),
    )
  return {
    /** The executions of which something was shown. */
    labels,
    add: ({ machine_id, machine_name, index, stream, text }: OutputUpdate) => {
      const key = `${machine_id} ${index} ${stream}`
      const label = split ? `${machine_name} #${index}` : machine_name
      const all = (open.get(key)?.text ?? "") + text
      const lastBreak = all.lastIndexOf("\n")
      const end = all.length - lastBreak > LONGEST_LINE ? all.length : lastBreak
      labels.add(label)
      if (end >= 0) emit(label, stream, all.slice(0, end))
      open.set(key, { label, stream, text: all.slice(end + 1) })
    },
    end: () => {
      for (const { label, stream, text } of open.values()) if (text !== "") emit(label, stream, text)
      open.clear()
    },
  }
}
