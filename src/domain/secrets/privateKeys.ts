/** Finds private keys in PEM, PGP and PuTTY form, also cut short, inside a JSON string, or with a prefix on each line. */
import { matchAt, MAX_SECRET_LENGTH, type Span } from "./Span.ts"

const BEGIN = /-----BEGIN [A-Z\d ]{0,24}PRIVATE KEY(?: BLOCK)?-----|Private-Lines: \d{1,3}/g
const END = /-----END [A-Z\d ]{0,24}PRIVATE KEY(?: BLOCK)?-----$/
/** The next line, or the next word of a key that has been put on one line. */
const NEXT_LINE = /["',+ \t]{0,8}(?:\r?\n|(?:\\{1,4}r)?\\{1,4}n(?:["', +]{1,8}\r?\n)?)((?:[^\r\n\\]|\\\/){0,8192})/y
const NEXT_WORD = / {1,2}(-----END [A-Z\d ]{0,40}-----|[A-Za-z\d+/=]{1,8192})/y
const HEADER = /(?:Proc-Type|DEK-Info|Version|Comment|Charset): /
const MAX_PREFIX = 120
const FULL_LINE = 16
const MAX_SHORT_LINES = 2

interface Key extends Span {
  /** The text ends where the key could go on. */
  readonly isOpen: boolean
}

const isBase64 = (code: number) =>
  (code >= 97 && code <= 122) || (code >= 65 && code <= 90) || (code >= 47 && code <= 57) || code === 43 || code === 61

/** How many characters at the end of the line are base64. */
const base64Length = (line: string) => {
  let start = line.length
  while (isBase64(line.charCodeAt(start - 1)) || line[start - 1] === "\\") start--
  return line.length - start
}

/** A line that only mentions the opening has no body after it, and gives an empty span. */
const keyAt = (text: string, start: number, opening: string): Key => {
  const before = text.slice(Math.max(0, start - MAX_PREFIX), start)
  // A log or a diff puts as much before each line as before the first, give or take a digit.
  const prefix = before.length - before.lastIndexOf("\n") + 1
  let [at, end, shortLines, blankLines] = [start + opening.length, start, 0, 0]
  while (at - start < MAX_SECRET_LENGTH) {
    const step = matchAt(NEXT_LINE, text, at) ?? matchAt(NEXT_WORD, text, at)
    if (step === null) break
    const lineStart = at + step[0].length - step[1]!.length
    at += step[0].length
    const closing = step[1]!.indexOf("-----", step[1]!.indexOf("-----END") + 8) + 5
    if (closing <= prefix + 64 && END.test(step[1]!.slice(0, closing)))
      return { start, end: end > start || shortLines > 0 ? lineStart + closing : start, isOpen: false }
    const line = step[1]!.replace(/["',+ \t]{1,8}$/, (signs) => (/^\++$/.test(signs) ? signs : ""))
    const length = base64Length(line)
    if (end === start && HEADER.test(line.slice(0, prefix + 12))) continue
    if (length === 0 && at === text.length && line === "") return { start, end, isOpen: true }
    if (line.trimStart().length - length > prefix) break
    if (length >= FULL_LINE && shortLines === 0) end = lineStart + line.length
    else if (length === 0 ? ++blankLines > 1 : ++shortLines > MAX_SHORT_LINES) break
  }
  return { start, end, isOpen: false }
}

function* keysIn(text: string) {
  for (let hit = matchAt(BEGIN, text, 0); hit !== null;) {
    const key = keyAt(text, hit.index, hit[0])
    yield key
    hit = matchAt(BEGIN, text, Math.max(key.end, hit.index + hit[0].length))
  }
}

export const privateKeys = (text: string, found: Array<Span>): void => {
  for (const { start, end } of keysIn(text)) if (end > start) found.push({ start, end })
}

/** Whether these whole lines end inside a key, so that a stream must wait for more. */
export const endsInsideKey = (lines: string): boolean => [...keysIn(lines)].some(({ isOpen }) => isOpen)
