import { createHash, type Hash } from "node:crypto"
import { withoutEscapes } from "../terminalText.ts"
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
}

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

/** Takes one stream of a command in constant memory: hashes of all of it, and its text or the two ends of it. */
export const outputCapture = (encoding: string, policy: ComparePolicy = {}) => {
  const decoder = new TextDecoder(encoding)
  const raw = createHash("sha256")
  const normalized = normalizedHash(policy)
  let bytes = 0
  let textBytes = 0
  let undecodable = false
  let head: string | undefined
  let recent = ""

  const keep = (text: string, last: boolean) => {
    normalized.update(text, last)
    textBytes += Buffer.byteLength(text)
    undecodable ||= text.includes("\uFFFD")
    recent += text
    if (recent.length > (head === undefined ? WHOLE_CHARS : 2 * EXCERPT_CHARS)) {
      head ??= recent.slice(0, EXCERPT_CHARS)
      recent = recent.slice(-EXCERPT_CHARS)
    }
    return text
  }

  return {
    /** Returns the text that the chunk completes. */
    write: (chunk: Uint8Array): string => {
      raw.update(chunk)
      bytes += chunk.length
      return keep(decoder.decode(chunk, { stream: true }), false)
    },
    end: (): Captured => {
      keep(decoder.decode(), true)
      const start = (head ?? recent).toWellFormed()
      const tail = head === undefined ? "" : recent.slice(-EXCERPT_CHARS).toWellFormed()
      const omitted_bytes = textBytes - Buffer.byteLength(start) - Buffer.byteLength(tail)
      const output = {
        head: start,
        tail,
        omitted_bytes,
        normalized_sha256: normalized.digest(),
        ...(undecodable && { undecodable }),
      }
      return { sha256: raw.digest("hex"), bytes, output }
    },
  }
}
