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
const NAMED_VALUE =
  /(?:timeout|ttl|interval|delay|limit|expected|received|actual|result|answer|value)["']?(?:: ?| ?= ?)["']?$/i
const DECADE = /^(?:1[89]|20)\d0s$/

/** Words and marks with which a line reports on work that was timed. */
const TIMED_LINE = new RegExp(
  String.raw`(?<![a-z])(?:${[
    "took|takes?|taken|elapsed|duration|run ?time|times?|timing|latency|spent|waited|real|user|sys|uptime",
    "ran|done|finished|completed?|built|compiled|ok|pass(?:ed|ing)?|fail(?:ed|ing)?|skipped|succeeded",
  ].join("|")})(?![a-z])|[✓✔√✗✘✖×❯↓]|耗时|用时|^ *\d+\.\d\ds (?:call|setup|teardown) `,
  "iu",
)
const TIMED_AFTER = /(?:(?<!(?:expir|retry|again|due)\w{0,3} )\b(?:in|after) |[([]| \+)$/i
/** Finer than anyone sets or computes a time. */
const CLOCK_READING = /\.\d+ ?[nuµμm]s$|\.\d{3}/u

const isNamed = (text: string, at: number) => NAMED_VALUE.test(text.slice(Math.max(0, at - 16), at))

export const withoutTimestamps = (text: string, computed: ReadonlySet<string>): string =>
  text.replace(timestamp, (found, at: number) => (computed.has(found) || isNamed(text, at) ? found : "‹time›"))

/** A duration with no sign of having been measured may be the command's result, so it stays. */
const withoutMeasured = (text: string) => {
  let line = { end: -1, timed: false }
  return text.replace(duration, (found, at: number) => {
    if (at > line.end) {
      const next = text.indexOf("\n", at)
      const end = next < 0 ? text.length : next
      line = { end, timed: TIMED_LINE.test(text.slice(text.lastIndexOf("\n", at) + 1, end)) }
    }
    const measured = line.timed || CLOCK_READING.test(found) || TIMED_AFTER.test(text.slice(Math.max(0, at - 16), at))
    return measured && !DECADE.test(found) && !isNamed(text, at) ? "‹duration›" : found
  })
}

/** For telling the reader that two texts differ only in durations that were left alone. */
export const withoutAnyDuration = (text: string): string => text.replace(duration, "‹duration›")

export const withoutDurations = (text: string): string =>
  withoutMeasured(text.replace(occasionalDuration, ""))
    .replace(sharesOfDuration, "")
    .replace(estimate, "")
    .replace(paddedTotal, "= $1 =")

/** More than any time zone can put between a clock's reading and the run. */
const NEAR_MS = 2 * 24 * 3_600_000

/** Time zones differ by whole quarters of an hour. */
const QUARTER_MS = 15 * 60_000
/** A printed time is cut to the second. */
const SLACK_MS = 2000

interface Output {
  readonly text: string
  readonly startedAt: number
  readonly durationMs: number
}

/** The times that no clock showed during the run, each with the part of it that no time zone changes. */
const strayTimes = ({ text, startedAt, durationMs }: Output) =>
  [...text.matchAll(timestamp)].flatMap(([found]) => {
    const far = Math.abs(Date.parse(found.replace(/(?<=\d),(?=\d)/, ".")) - startedAt) > NEAR_MS
    const [, minutes, seconds = ""] = /:(\d\d):(\d\d(?:[.,]\d+)?)/.exec(found) ?? []
    const unshifted = (Number(minutes) % 15) * 60_000 + Number(seconds.replace(",", ".")) * 1000
    const intoRun = (unshifted - ((startedAt - SLACK_MS) % QUARTER_MS) + QUARTER_MS) % QUARTER_MS
    return far || intoRun > durationMs + 2 * SLACK_MS ? [{ found, far, unshifted }] : []
  })

/**
 * The timestamps that are no clock's reading: outside the run, and alike on every machine but for whole quarters of
 * an hour. That is how a time comes out of code that gets time zones wrong.
 */
export const computedTimestamps = (outputs: ReadonlyArray<Output>): Set<string> => {
  const times: ReturnType<typeof strayTimes> = []
  let shared: Set<number> | undefined
  for (const output of outputs) {
    const own = strayTimes(output).filter(({ unshifted }) => shared?.has(unshifted) ?? true)
    shared = new Set(own.map(({ unshifted }) => unshifted))
    if (shared.size === 0) break
    for (const time of own) times.push(time)
  }
  const alike = Map.groupBy(
    times.filter(({ unshifted }) => shared?.has(unshifted)),
    ({ unshifted }) => unshifted,
  )
  // A stopwatch, which also prints as a time of day, shows the same reading on several machines by chance.
  const computed = [...alike.values()].filter((group) =>
    group.some(({ far, found }) => far || found !== group[0]?.found),
  )
  return new Set(computed.flat().map(({ found }) => found))
}
