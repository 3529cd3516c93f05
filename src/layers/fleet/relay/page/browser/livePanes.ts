import { progressText } from "../../../../../domain/fleet/reports/runPhrases.ts"
import { printable } from "../../../../../domain/fleet/terminalText.ts"
import type { Progress, RunEvent } from "../../../../../domain/fleet/wire/events.ts"
import type { Lease } from "../../../../../domain/fleet/wire/run.ts"
import { el, show } from "./dom.ts"
import { badge, facts, when } from "./parts.ts"

const PANE_CHARACTERS = 100_000

/** A terminal shows the last of the texts that overwrite each other on one line. */
const asShown = (text: string) =>
  printable(
    text
      .split("\n")
      .map((line) => line.split("\r").findLast(Boolean) ?? "")
      .join("\n"),
  )

const stateOf = ({ state, outcome }: Lease) => {
  if (state !== "done" || outcome === undefined) return state
  return outcome === "ok" || outcome === "unverifiable" ? outcome : "failed"
}

/** One machine's leases and output. */
class Pane {
  readonly #output = el("pre", "")
  #head = el("div", "")
  readonly card = el("div", "card", this.#head, this.#output)
  readonly #leases = new Map<number, Lease>()
  #characters = 0
  #nextNumber = 0
  #latest: Lease | undefined

  /** A page that opens late gets all leases at once, so the head is drawn once for however many came. */
  setLease(lease: Lease, split: boolean): void {
    if (lease.attempt < (this.#leases.get(lease.index)?.attempt ?? 0)) return
    this.#leases.set(lease.index, lease)
    if (this.#latest === undefined) setTimeout(() => this.#drawHead(this.#latest!, split))
    this.#latest = lease
  }

  #drawHead(lease: Lease, split: boolean): void {
    this.#latest = undefined
    const all = [...this.#leases.values()]
    const inState = (state: string) => all.filter((one) => stateOf(one) === state)
    const [failed, current] = [inState("failed"), inState("running")[0] ?? inState("offered")[0] ?? lease]
    const head = el(
      "div",
      "row",
      el("strong", "", lease.machine_name),
      badge(failed.length > 0 ? "failed" : stateOf(current)),
      facts(
        current.message ?? (current.started_at && `since ${when(current.started_at)}`),
        current.retry !== undefined && `try ${current.retry + 1}`,
        split && `${inState("ok").length} passed`,
        split && failed.length > 0 && `failed: ${failed.flatMap((one) => one.items ?? `#${one.index}`).join(" ")}`,
        current.items?.join(" "),
      ),
    )
    this.#head.replaceWith(head)
    this.#head = head
  }

  /** A stream that is opened again repeats what the relay still has, and the numbers tell what that is. */
  addOutput({ stream, text, number = this.#nextNumber }: Extract<RunEvent, { type: "output" }>): void {
    if (number < this.#nextNumber) return
    if (number > this.#nextNumber) this.#append("gap", "[some output is not shown live]\n")
    this.#nextNumber = number + 1
    this.#append(stream, asShown(text))
  }

  startOver(): void {
    this.#nextNumber = 0
    this.#append("gap", "[the relay was away; output may be missing here]\n")
  }

  #append(kind: string, text: string): void {
    const pre = this.#output
    const atEnd = pre.scrollTop + pre.clientHeight >= pre.scrollHeight - 4
    pre.append(el("span", kind, text))
    this.#characters += text.length
    while (this.#characters > PANE_CHARACTERS && pre.firstChild) {
      this.#characters -= pre.removeChild(pre.firstChild).textContent?.length ?? 0
    }
    if (atEnd) pre.scrollTop = pre.scrollHeight
  }
}

const progressBar = (progress: Progress) => [
  Object.assign(el("progress", ""), { max: progress.total, value: progress.done, ariaLabel: "Progress" }),
  facts(progressText(progress)),
]

/** A pane for each machine of a run. They outlast the streams that feed them. */
export const livePanes = (split: boolean) => {
  const element = el("div", "panes")
  const progress = el("div", "progress")
  const panes = new Map<string, Pane>()
  let relayId: string | undefined
  const paneOf = (machineId: string) => {
    const pane = panes.get(machineId) ?? new Pane()
    if (!panes.has(machineId)) element.append(pane.card)
    panes.set(machineId, pane)
    return pane
  }
  return {
    element,
    progress,
    /** Each relay process numbers output by itself. */
    connectedTo: (id: string) => {
      if (id !== relayId) for (const pane of panes.values()) pane.startOver()
      relayId = id
    },
    take: (event: RunEvent) => {
      if (event.type === "lease") paneOf(event.lease.machine_id).setLease(event.lease, split)
      else if (event.type === "output") paneOf(event.machine_id).addOutput(event)
      else if (event.type === "progress") show(progress, progressBar(event))
    },
  }
}
