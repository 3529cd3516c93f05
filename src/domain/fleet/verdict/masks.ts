// A mask evens out one kind of text that differs between two runs of the same thing, in linear time.
import { withoutEscapes } from "../terminalText.ts"
import { withoutDurations, withoutTimestamps } from "./times.ts"

export const MASKS = ["colour codes", "line endings", "project root", "timestamps", "durations", "process ids"] as const
export type Mask = (typeof MASKS)[number]

const escapeRegExp = (text: string) => text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&")

/** The ways in which programs print a folder: as it is, with `/`, inside JSON, and inside a file URL. */
export const spellings = (folder: string): Array<string> => {
  const path = folder.replace(/[\\/]$/, "")
  if (path.length < 3) return []
  const slashed = path.replaceAll("\\", "/")
  const inUrl = encodeURI(slashed.toWellFormed())
  const afterScheme = /^[a-z]:/i.test(path) ? [`/${slashed}`, `/${inUrl}`] : []
  return [...new Set([path, slashed, path.replaceAll("\\", "\\\\"), inUrl, ...afterScheme])]
}

/** Matches any of these names as a whole word or path, the longest first. */
export const wholeNames = (names: ReadonlyArray<string>) =>
  `(?<![\\w.])(?:${names
    .toSorted((a, b) => b.length - a.length)
    .map(escapeRegExp)
    .join("|")})(?![\\p{L}\\p{N}_]|\\.\\w)`

const withoutLastNewlines = (text: string) => {
  let end = text.length
  while (text[end - 1] === "\n") end--
  return text.slice(0, end)
}

export const withoutRoot = (text: string, roots: ReadonlyArray<string>) => {
  const onWindows = roots.some((root) => !root.startsWith("/"))
  const haystack = onWindows ? text.toLowerCase() : text
  const names = roots.flatMap(spellings).filter((name) => haystack.includes(onWindows ? name.toLowerCase() : name))
  return names.length === 0 ? text : text.replace(new RegExp(wholeNames(names), onWindows ? "giu" : "gu"), "‹root›")
}

const steps: Record<Mask, (text: string, roots: ReadonlyArray<string>, computed: ReadonlySet<string>) => string> = {
  "colour codes": withoutEscapes,
  "line endings": (text) => withoutLastNewlines(text.replace(/\r\r?\n/g, "\n")),
  "project root": withoutRoot,
  timestamps: (text, _, computed) => withoutTimestamps(text, computed),
  durations: withoutDurations,
  // Node starts each of its warnings so.
  "process ids": (text) => text.replace(/\(node:\d{1,10}\) /g, "(node:‹pid›) "),
}

/** Applies `masks` in order, and says which of them found anything. `computed` are timestamps to leave alone. */
export const masked = (
  text: string,
  roots: ReadonlyArray<string>,
  masks: ReadonlyArray<Mask>,
  computed = new Set<string>(),
) => {
  const used: Array<Mask> = []
  // Doubled, so that a program that prints a placeholder does not equal one whose text was masked.
  let result = text.replaceAll("‹", "‹‹")
  for (const mask of masks) {
    const next = steps[mask](result, roots, computed)
    if (next !== result) used.push(mask)
    result = next
  }
  return { text: result, used }
}

/** After `withoutRoot`: makes the paths inside the project relative. */
export const relativeTo = (line: string): string => line.replace(/(?:file:\/\/)?‹root›[\\/]/g, "")
