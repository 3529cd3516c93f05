// Finds times of day and durations in a program's output. Every pattern is bounded, so it takes linear time, and stops
// at word boundaries, so it takes no neighbour with it.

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

// Jest adds a guess once it has timed a run; pytest pads its last line to a width, and adds a clock after a minute.
const estimate = /(?<=^Time: {1,16}‹duration›), estimated ‹duration›$/gm
const paddedTotal = /^={1,200} (.{1,200} in ‹duration›)(?: \(‹time›\))? ={1,200}$/gm

/** What follows one of these names was set or computed. Without `:` or `=` the word may just end a test's title. */
const NAMED_VALUE = /(?:timeout|ttl|interval|delay|limit|expected|received|actual|result|answer|value)["']?(?:: ?| ?= ?)["']?$/i
const DECADE = /^(?:1[89]|20)\d0s$/

const unlessComputed = (placeholder: string, isData: (found: string) => boolean) => (found: string, at: number, text: string) =>
  isData(found) || NAMED_VALUE.test(text.slice(Math.max(0, at - 16), at)) ? found : placeholder

export const withoutTimestamps = (text: string, computed: ReadonlySet<string>): string =>
  text.replace(timestamp, unlessComputed("‹time›", (found) => computed.has(found)))

export const withoutDurations = (text: string): string =>
  text
    .replace(occasionalDuration, "")
    .replace(duration, unlessComputed("‹duration›", (found) => DECADE.test(found)))
    .replace(sharesOfDuration, "")
    .replace(estimate, "")
    .replace(paddedTotal, "= $1 =")

/** More than any time zone can put between a clock's reading and the run. */
const NEAR_MS = 2 * 24 * 3_600_000

/** The dates far from `startedAt`, each with the part of its time that no time zone changes. */
const farDates = (text: string, startedAt: number) =>
  [...text.matchAll(timestamp)].flatMap(([found]) => {
    if (!(Math.abs(Date.parse(found.replace(/(?<=\d),(?=\d)/, ".")) - startedAt) > NEAR_MS)) return []
    const [, minutes, seconds] = /:(\d\d):(\d\d(?:[.,]\d+)?)/.exec(found) ?? []
    return [{ found, unshifted: `${Number(minutes) % 15}:${seconds}` }]
  })

/**
 * The timestamps that are no clock's reading: far from the run, and alike on every machine but for whole quarters of
 * an hour. That is how a date comes out of code that gets time zones wrong.
 */
export const computedTimestamps = (outputs: ReadonlyArray<{ readonly text: string; readonly startedAt: number }>): Set<string> => {
  const dates: Array<{ found: string; unshifted: string }> = []
  let shared: Set<string> | undefined
  for (const { text, startedAt } of outputs) {
    const own = farDates(text, startedAt).filter(({ unshifted }) => shared?.has(unshifted) ?? true)
    shared = new Set(own.map(({ unshifted }) => unshifted))
    if (shared.size === 0) break
    for (const date of own) dates.push(date)
  }
  return new Set(dates.filter(({ unshifted }) => shared?.has(unshifted)).map(({ found }) => found))
}
