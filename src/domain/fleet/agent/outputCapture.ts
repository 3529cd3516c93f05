import { createHash, type Hash } from "node:crypto"
import type { RedactOptions } from "../../secrets/redact.ts"
import { redactStream } from "../../secrets/redactStream.ts"
import { MAX_TRANSCRIPT_CHARS } from "../runners/transcript.ts"
import { withoutEscapes } from "../terminalText.ts"
import { keyedHash } from "../verdict/captured.ts"
import type { Output } from "../wire/envelope.ts"
import type { ComparePolicy } from "../wire/task.ts"

/** Output up to this many characters is kept whole. */
export const WHOLE_CHARS = 2 ** 21
const EXCERPT_CHARS = 2 ** 17
const LONGEST_ESCAPE = 4096

export interface Captured {
  readonly sha256: string
  readonly bytes: number
  readonly output: Output
  /** All of its text, unless that is more than a test runner's reader takes. */
  readonly whole: () => string | undefined
}

/** Where the last `length` characters start, moved so as not to split a surrogate pair. */
const cutBefore = (text: string, length: number) =>
  text.length - length - (text.codePointAt(text.length - length - 1)! > 0xffff ? 1 : 0)

/** Where an escape sequence starts that the next chunk may go on with; else the end. */
const openEscapeAt = (text: string) => {
  let at = text.indexOf("\x1b", Math.max(text.lastIndexOf("\n"), text.length - LONGEST_ESCAPE, 0))
  while (at >= 0 && text[at + 1] === "\\") at = text.indexOf("\x1b", at + 1)
  return at < 0 ? text.length : at
}

/** Hashes text with colour codes, CRLF and trailing blank lines evened out, however it is cut into chunks. */
const normalizedHash = ({
  strip_ansi = true,
  normalize_crlf = true,
  strip_trailing_blank_lines = true,
}: ComparePolicy) => {
  const hash = createHash("sha256")
  let beforeBlankLines: Hash | undefined
  let openEscape = ""
  let openReturn = ""

  const absorb = (text: string) => {
    let blanks = text.length
    while (blanks > 0 && " \t\n".includes(text[blanks - 1]!)) blanks--
    if (blanks > 0) beforeBlankLines = undefined
    const lineEnd = strip_trailing_blank_lines && !beforeBlankLines ? text.indexOf("\n", blanks) : -1
    if (lineEnd < 0) return void hash.update(text)
    beforeBlankLines = hash.update(text.slice(0, lineEnd)).copy()
    hash.update(text.slice(lineEnd))
  }

  const update = (chunk: string, last: boolean) => {
    const joined = openEscape + chunk
    const cut = last ? joined.length : openEscapeAt(joined)
    openEscape = joined.slice(cut)
    const plain = openReturn + (strip_ansi ? withoutEscapes(joined.slice(0, cut)) : joined.slice(0, cut))
    openReturn = !last && plain.endsWith("\r") ? "\r" : ""
    const settled = plain.slice(0, plain.length - openReturn.length)
    absorb(normalize_crlf ? settled.replaceAll("\r\n", "\n") : settled)
  }
  return { update, digest: () => (beforeBlankLines ?? hash).digest("hex") }
}

export interface CaptureOptions {
  readonly policy?: ComparePolicy | undefined
  readonly hiding?: RedactOptions
  /** The hashes of a stream that held a secret go under this key, so that they cannot be used to guess it. */
  readonly hashKey?: string | undefined
  readonly onText?: (text: string) => void
}

/** Takes one stream of a command in bounded memory: hashes of all of it, and its text with secrets hidden. */
export const outputCapture = (encoding: string, { policy = {}, hiding, hashKey, onText }: CaptureOptions = {}) => {
  const decoder = new TextDecoder(encoding)
  const hider = redactStream(hiding)
  const raw = createHash("sha256")
  const normalized = normalizedHash(policy)
  let bytes = 0
  let textBytes = 0
  let undecodable = false
  let heldSecret = false
  let head: string | undefined
  let recent = ""
  /** What came before `recent`, as UTF-8: a string takes twice the memory once it holds a check mark. */
  let whole: Array<Buffer> | undefined = []

  const keep = (decoded: string, last: boolean) => {
    normalized.update(decoded, last)
    undecodable ||= decoded.includes("\uFFFD")
    const text = last ? hider.push(decoded) + hider.end() : hider.push(decoded)
    heldSecret ||= text.includes("[redacted:")
    textBytes += Buffer.byteLength(text)
    if (textBytes > MAX_TRANSCRIPT_CHARS) whole = undefined
    recent += text
    if (recent.length > (head === undefined ? WHOLE_CHARS : 2 * EXCERPT_CHARS)) {
      head ??= recent.slice(0, EXCERPT_CHARS)
      whole?.push(Buffer.from(recent.slice(0, cutBefore(recent, EXCERPT_CHARS))))
      recent = recent.slice(cutBefore(recent, EXCERPT_CHARS))
    }
    onText?.(text)
  }

  return {
    write: (chunk: Uint8Array): void => {
      raw.update(chunk)
      bytes += chunk.length
      keep(decoder.decode(chunk, { stream: true }), false)
    },
    end: (): Captured => {
      keep(decoder.decode(), true)
      const start = (head ?? recent).toWellFormed()
      const tail = head === undefined ? "" : recent.slice(-EXCERPT_CHARS).toWellFormed()
      const keyed = heldSecret && hashKey !== undefined
      const sent = (hash: string) => (keyed ? keyedHash(hashKey, hash) : hash)
      const output = {
        head: start,
        tail,
        omitted_bytes: textBytes - Buffer.byteLength(start) - Buffer.byteLength(tail),
        normalized_sha256: sent(normalized.digest()),
        ...(undecodable && { undecodable }),
        ...(keyed && { keyed }),
      }
      return { sha256: sent(raw.digest("hex")), bytes, output, whole: () => whole && Buffer.concat(whole) + recent }
    },
  }
}
