// A time in a program's output is its result, unless the run itself accounts for it: as a reading of the clock while it
// ran, or as time that passed in it. Every pattern is bounded, so it takes linear time.
import type { Envelope } from "../wire/envelope.ts"

const MINUTE = 60_000
const DAY = 24 * 60 * MINUTE
/** The agent and its command read the clock a little apart. */
const SLACK_MS = 50

const CLOCK = String.raw`(\d\d?):([0-5]\d):([0-5]\d)(\.\d{1,9}|,\d{3})?(?:[ \u202f]([AP])M)?`
const MONTH = "(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)"
const DATE = String.raw`\d{4}[-/]\d\d[-/]\d\d|(?:[A-Z][a-z]{2},? )?(?:\d\d? ${MONTH} \d{4}|${MONTH} [ \d]?\d(?: \d{4})?)`
const ZONE = String.raw`(Z| UTC| GMT| (?=[+-]\d{4})|(?=[+-]\d\d:?\d\d))([+-]\d\d:?\d\d)?(?: \([\p{L} ]{1,48}\))?`
const READING = String.raw`(?:(${DATE})[T ])?${CLOCK}(?:${ZONE}| [A-Z]{3,4}(?= \d{4}))?(?:(?<=[A-Z]) (\d{4}))?`
const EPOCH = String.raw`\d{13}|\d{10}(?:\.\d{1,9})?`
const NUMBER = String.raw`\d{1,12}(?:\.\d{1,12})?`
const SPAN = String.raw`(?:\d{1,4}h ?)?(?:\d{1,4}m ?)?${NUMBER}(?:us| ?(?:[nµμm]?s|(?:milli)?sec(?:ond)?s?))`

const unnamed = (pattern: string) => pattern.replace(/(?<!\\)\((?!\?)/g, "(?:")

/** `split` by this gives a line's times at the odd places. */
export const TIME = new RegExp(
  String.raw`(?<![\w.])((?<!\d:)${unnamed(READING)}|${SPAN}|(?<=duration_ms"?:? ?)${NUMBER}|${EPOCH})(?![\p{L}\p{N}_]|[:.]\d)`,
  "u",
)

const [IS_READING, IS_EPOCH] = [READING, EPOCH].map((pattern) => new RegExp(`^(?:${pattern})$`, "u")) as [
  RegExp,
  RegExp,
]

/** How much of a unit a number can have lost by its few digits. */
const lastDigitOf = (number: string) => 10 ** -(number.split(/[.,]/)[1]?.length ?? 0)

/** A time without a zone is in UTC or in the machine's own. An agent that does not tell its zone may be in any. */
const zonesOf = ({ facts, duration_ms }: Envelope) =>
  facts?.utc_offset_min === undefined && (duration_ms ?? 0) < MINUTE
    ? Array.from({ length: 105 }, (_, quarter) => (quarter - 48) * 15)
    : [0, facts?.utc_offset_min ?? 0]

/** Whether the machine's clock showed this time during its run. */
export const isClockReading = (time: string, envelope: Envelope): boolean => {
  const start = Date.parse(envelope.started_at ?? "") - SLACK_MS
  const length = (envelope.duration_ms ?? 0) + 2 * SLACK_MS
  if (IS_EPOCH.test(time)) {
    const unit = /^\d{13}/.test(time) ? 1 : 1000
    return Number(time) * unit > start - lastDigitOf(time) * unit && Number(time) * unit <= start + length
  }
  const [found, date, hours, minutes, seconds, fraction = "", half, zone, offset = "+0000", year] =
    IS_READING.exec(time) ?? []
  if (found === undefined) return false
  const hour = half === undefined ? Number(hours) : (Number(hours) % 12) + (half === "P" ? 12 : 0)
  const ofDay = (hour * 60 + Number(minutes)) * MINUTE + Number(seconds + fraction.replace(",", ".")) * 1000
  const ownYear = date && /\d{4}/.test(date) ? "" : (year ?? new Date(start).getUTCFullYear())
  const day = date && Date.parse(`${date.replaceAll("-", "/")} ${ownYear} UTC`)
  const stated = Number(`${offset[0]}1`) * (Number(offset.slice(1, 3)) * 60 + Number(offset.slice(-2)))
  const cut = lastDigitOf(fraction) * 1000
  return (zone === undefined ? zonesOf(envelope) : [stated]).some((east) => {
    const intoRun = (day || 0) + ofDay - east * MINUTE - (start - cut)
    const since = date === undefined ? ((intoRun % DAY) + DAY) % DAY : intoRun
    return since > 0 && since <= length + cut
  })
}

const UNITS: Record<string, number> = { h: 60 * MINUTE, m: MINUTE, s: 1000, ms: 1, "": 1, mi: 1, ns: 1e-6 }

/** Whether the run lasted as long as this duration, which may have been rounded up. */
const fitsInRun = (duration: string, { duration_ms }: Envelope) => {
  const spelled = duration.replace(/^(\d+):(\d\d):([\d.]+)$/, "$1h$2m$3s")
  const parts = [...spelled.matchAll(/([\d.]+) ?(mi|[nuµμm]?s|[hm]|)/g)].map(([, number = "", unit = ""]) => ({
    number,
    ms: UNITS[unit] ?? 1e-3,
  }))
  const total = parts.reduce((sum, { number, ms }) => sum + Number(number) * ms, 0)
  const last = parts.at(-1)
  return (
    last !== undefined &&
    !spelled.includes(":") &&
    total - (lastDigitOf(last.number) * last.ms) / 2 <= (duration_ms ?? 0)
  )
}

/** What stands before a duration that has elapsed: a word that says so, or a verb in the past and "in". */
const ELAPSED_BEFORE = new RegExp(
  String.raw`(?:${[
    String.raw`(?<![a-z])(?:took|elapsed|spent|waited|time taken|duration_ms|耗时|用时)|\btime(?==)|# time`,
    String.raw`(?:^\W{0,16}|\b(?:total|wall|real|cpu|run|build|test|execution|elapsed)[ _-]?)(?:time|duration)(?: \(real\))?`,
    "^(?:real|user|sys)",
    String.raw`\b(?:[a-z]{2,20}ed|built|done|ran|ready|complete|successful)\b.{0,160} ?\b(?:in|after)`,
  ].join("|")})["':：=\s]{0,16}$`,
  "iu",
)
const STILL_TO_COME =
  /\b(?:will|be|next|due|again|(?:retr|expir|expect|estimat|schedul|delay)[a-z]*)\b.{0,80}\b(?:in|after) $/i

/** Whether the line reports `duration`, which starts at `at`, as time that passed, and the run lasted that long. */
export const isElapsed = (duration: string, line: string, at: number, envelope: Envelope): boolean => {
  const before = line.slice(Math.max(0, at - 200), at)
  const reported =
    (ELAPSED_BEFORE.test(before) && !STILL_TO_COME.test(before)) || line.startsWith(" elapsed", at + duration.length)
  return reported && fitsInRun(duration, envelope)
}

const TEST_RESULT =
  /^\s{0,64}(?:[✓✔√✗✘✖×❯▶﹣] |--- [A-Z]{4}: |ok {2}\t|PASS |Passed |\(pass\) |\d+ passing |\d+\/\d+ Test )/
const TEST_TIME = new RegExp(
  String.raw`(?: [([](${SPAN})[)\]]|(?:\t|(?<! ) {2,16}|(?<=\)| > .{1,200}) )(${SPAN}))$`,
  "u",
)
const BREAKDOWN = new RegExp(
  String.raw`(?<=^ *(?:Duration|Time:) +${SPAN})(?: \((?:[a-z]{1,16} (?:${SPAN}|\d{1,3}%)(?:, )?){1,12}\)|, estimated ${SPAN})$`,
  "u",
)

/** Without the time that a runner adds to a test's result, often only to a slow one, and its breakdown of the total. */
export const withoutTestTime = (line: string, envelope: Envelope): string => {
  if (/^ *(?:Duration|Time:) /.test(line)) return line.slice(0, 300).replace(BREAKDOWN, "") + line.slice(300)
  const found = TEST_RESULT.test(line) ? TEST_TIME.exec(line) : null
  return found && fitsInRun(found[1] ?? found[2]!, envelope) ? line.slice(0, found.index) : line
}
