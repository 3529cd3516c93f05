// A mask evens out one kind of text that differs between two runs of the same thing. Every pattern is bounded
// or anchored so that it takes linear time, and stops at word boundaries so that it takes no neighbour with it.
import { withoutEscapes } from "../terminalText.ts"

export const MASKS = ["colour codes", "line endings", "project root", "timestamps", "durations"] as const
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
  `(?<![\\w.])(?:${names.toSorted((a, b) => b.length - a.length).map(escapeRegExp).join("|")})(?![\\p{L}\\p{N}_]|\\.\\w)`

const START = String.raw`(?<![\w.])`
const NUMBER = String.raw`\d{1,12}(?:\.\d{1,12})?`
const CLOCK = String.raw`(?:[01]?\d|2[0-3]):[0-5]\d:[0-5]\d(?:\.\d{1,9})?`
const WEEKDAY = "(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun)"
const MONTH = "(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)"
const OFFSET = String.raw`[+-](?:0\d|1[0-4]):?(?:00|30|45)`

const timestamp = new RegExp(
  String.raw`${START}(?:${[
    // Python's logging; anywhere else, what follows a comma is the next value.
    String.raw`\d{4}-[01]\d-[0-3]\d \d\d:\d\d:\d\d,\d{3}(?=\]| +[-|[A-Z])`,
    String.raw`\d{4}[-/][01]\d[-/][0-3]\d[T ]${CLOCK}(?:Z| ?${OFFSET})?`,
    String.raw`${WEEKDAY}, \d\d? ${MONTH} \d{4} ${CLOCK} (?:GMT|${OFFSET})`,
    String.raw`${WEEKDAY} ${MONTH} \d\d \d{4} ${CLOCK} GMT${OFFSET}(?: \([\p{L} ]{1,48}\))?`,
    String.raw`${WEEKDAY} ${MONTH} [ \d]\d ${CLOCK}(?: [A-Z]{3,4})? \d{4}`,
    String.raw`(?<!\w:)${CLOCK}(?: [AP]M)?`,
  ].join("|")})(?!\w|[:.]\w)`,
  "gu",
)

const SPAN = String.raw`(?:\d{1,4}h ?)?(?:\d{1,4}m ?)?${NUMBER}(?:us| ?(?:[nµμm]?s|(?:milli)?sec(?:ond)?s?))(?![\p{L}\p{N}_]|[-'/]\p{L})`
const duration = new RegExp(String.raw`${START}${SPAN}|(?<=\bduration_ms"?:? ?)${NUMBER}(?!\w)`, "gu")
// Mocha and Jest add a time to slow tests only, and Vitest says how its total was spent.
const occasionalDuration = new RegExp(String.raw` \((?:${SPAN}|(?:[a-z]{1,16} ${SPAN}(?:, )?){2,12})\)$`, "gmu")
const sharesOfDuration = /(?<=Duration {1,4}‹duration›) \((?:[a-z]{1,16} \d{1,3}%(?:, )?){1,12}\)$/gm

const withoutLastNewlines = (text: string) => {
  let end = text.length
  while (text[end - 1] === "\n") end--
  return text.slice(0, end)
}

const withoutRoot = (text: string, roots: ReadonlyArray<string>) => {
  const onWindows = roots.some((root) => !root.startsWith("/"))
  const haystack = onWindows ? text.toLowerCase() : text
  const names = roots.flatMap(spellings).filter((name) => haystack.includes(onWindows ? name.toLowerCase() : name))
  return names.length === 0 ? text : text.replace(new RegExp(wholeNames(names), onWindows ? "giu" : "gu"), "‹root›")
}

const steps: Record<Mask, (text: string, roots: ReadonlyArray<string>) => string> = {
  "colour codes": withoutEscapes,
  "line endings": (text) => withoutLastNewlines(text.replace(/\r\r?\n/g, "\n")),
  "project root": withoutRoot,
  timestamps: (text) => text.replace(timestamp, "‹time›"),
  durations: (text) => text.replace(occasionalDuration, "").replace(duration, "‹duration›").replace(sharesOfDuration, ""),
}

/** Applies `masks` in order, and says which of them found anything. */
export const masked = (text: string, roots: ReadonlyArray<string>, masks: ReadonlyArray<Mask>) => {
  const used: Array<Mask> = []
  // Doubled, so that a program that prints a placeholder does not equal one whose text was masked.
  let result = text.replaceAll("‹", "‹‹")
  for (const mask of masks) {
    const next = steps[mask](result, roots)
    if (next !== result) used.push(mask)
    result = next
  }
  return { text: result, used }
}
