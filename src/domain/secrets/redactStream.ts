import { findSecrets } from "./findSecrets.ts"
import { uninterrupted } from "./interruptions.ts"
import { endsInsideKey } from "./privateKeys.ts"
import { type RedactOptions, withMarkers } from "./redact.ts"
import { MAX_SECRET_LENGTH } from "./Span.ts"

/** A name can stand on the line before its value, so this much of what has gone out is read again. */
const CONTEXT_LENGTH = 400
/** Past this, a line goes out in parts. */
const MAX_WAITING = 8 * MAX_SECRET_LENGTH

// oxlint-disable-next-line no-control-regex -- UTF-16 has a NUL after each letter
const MAY_HOLD_KEY = /PRIVATE KEY|Private-Lines|K\0E\0Y/

export interface RedactStream {
  /** The text that is now safe to pass on. An unfinished line waits, and so does an unfinished private key. */
  readonly push: (chunk: string) => string
  readonly end: () => string
}

/** Gives what `redact` would give for the whole text, wherever the chunks are cut. */
export const redactStream = (options: RedactOptions = {}): RedactStream => {
  let [context, waiting] = ["", ""]

  /** Reads `length` waiting characters, and lets out all but about the last `kept`. */
  const release = (length: number, kept: number) => {
    const text = context + waiting.slice(0, length)
    const spans = findSecrets(text, options.held)
    const wanted = text.length - kept
    const cut = spans.find(({ start, end }) => start < wanted && wanted < end)?.end ?? wanted
    const result = withMarkers(text, spans, options, context.length, cut)
    waiting = waiting.slice(cut - context.length)
    context = text.slice(Math.max(0, cut - CONTEXT_LENGTH), cut)
    return result
  }

  const push = (chunk: string) => {
    waiting += chunk
    const lineEnd = chunk.lastIndexOf("\n")
    if (lineEnd !== -1) {
      const length = waiting.length - chunk.length + lineEnd + 1
      const last = waiting.slice(Math.max(0, length - 2 * MAX_SECRET_LENGTH), length)
      if (!MAY_HOLD_KEY.test(last) || !endsInsideKey(uninterrupted(last))) return release(length, 0)
    }
    if (waiting.length <= MAX_WAITING) return ""
    const kept = 2 * MAX_SECRET_LENGTH
    return release(waiting.length, waiting.codePointAt(waiting.length - kept - 1)! > 0xffff ? kept + 1 : kept)
  }
  return { push, end: () => release(waiting.length, 0) }
}
