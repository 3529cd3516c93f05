// Evens out what differs between any two machines that print the same thing: colours, line endings and the project's folder.
import { escape as escapeRegExp } from "effect/RegExp"
import { withoutEscapes } from "../terminalText.ts"
import type { ComparePolicy } from "../wire/task.ts"

/** The ways in which programs print a folder: as it is, with `/`, inside JSON, and inside a file URL. */
export const spellings = (folder: string): Array<string> => {
  const path = folder.replace(/[\\/]$/, "")
  if (path.length < 3) return []
  const slashed = path.replaceAll("\\", "/")
  const inUrl = encodeURI(slashed.toWellFormed())
  const afterScheme = /^[a-z]:/i.test(path) ? [`/${slashed}`, `/${inUrl}`] : []
  return [...new Set([path, slashed, path.replaceAll("\\", "\\\\"), inUrl, ...afterScheme])]
}

const NAME_START = String.raw`(?<![\w.])`
const NAME_END = String.raw`(?![\p{L}\p{N}_]|\.\w)`
const ENDS_HERE = new RegExp(`^${NAME_END}`, "u")

const anyName = (names: ReadonlyArray<string>) =>
  `${NAME_START}(?:${names
    .toSorted((a, b) => b.length - a.length)
    .map(escapeRegExp)
    .join("|")})`

/** Matches any of these names as a whole word or path, the longest first. */
export const wholeNames = (names: ReadonlyArray<string>) => anyName(names) + NAME_END

/** Puts `‹root›` for the project's folder. The same word of the text's own gets double brackets. */
export const withoutRoot = (printed: string, roots: ReadonlyArray<string>): string => {
  const text = printed.replaceAll("‹root›", "‹‹root››")
  const onWindows = roots.some((root) => !root.startsWith("/"))
  const haystack = onWindows ? text.toLowerCase() : text
  const names = roots.flatMap(spellings).filter((name) => haystack.includes(onWindows ? name.toLowerCase() : name))
  if (names.length === 0) return text
  // Each machine has a pattern of its own, and one with Unicode classes is slow to compile.
  return text.replace(new RegExp(anyName(names), onWindows ? "gi" : "g"), (name, at: number) =>
    ENDS_HERE.test(text.slice(at + name.length, at + name.length + 2)) ? "‹root›" : name,
  )
}

/** Makes the paths inside the project relative. TAP and pytest double the backslashes of a name. */
export const withRelativePaths = (text: string, roots: ReadonlyArray<string>): string =>
  withoutRoot(text, roots).replace(/(?:file:\/\/)?‹root›(?:\\+|\/)/g, "")

const withEvenLineEndings = (printed: string) => {
  const text = printed.replace(/\r\r?\n/g, "\n")
  let end = text.length
  while (text[end - 1] === "\n") end--
  return text.slice(0, end)
}

/** The texts as a terminal shows them, and the masks that took more out of one text than out of another. */
export const evened = (printed: ReadonlyArray<string>, policy: ComparePolicy = {}) => {
  const steps = [
    ["colour codes", policy.strip_ansi !== false, withoutEscapes],
    [
      "line endings",
      policy.normalize_crlf !== false && policy.strip_trailing_blank_lines !== false,
      withEvenLineEndings,
    ],
  ] as const
  const masks: Array<string> = []
  let texts = printed
  for (const [mask, allowed, step] of steps) {
    const next = allowed ? texts.map((text) => step(text)) : texts
    const taken = new Set(texts.map((text, place) => text.length - next[place]!.length))
    if (taken.size > 1 || new Set(next).size < new Set(texts).size) masks.push(mask)
    texts = next
  }
  return { texts, masks }
}
