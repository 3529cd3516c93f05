import type { Envelope } from "../wire/envelope.ts"
import { platformComparer, platformKey } from "./platformText.ts"
import { isClockReading, isElapsed, TIME, withoutTestTime } from "./times.ts"

/** One line as it was printed, and with the project's folder masked. */
export interface Line {
  readonly text: string
  readonly rooted: string
}

/** Differences of these kinds are evened out. Any other kind is one that the machines explain, and is shown. */
export const EVENED = ["project root", "timestamps", "process ids"]

// Node starts each of its warnings so.
const PID = /(?<=^\(node:)\d{1,10}(?=\) )/
const withoutPid = (line: string) => (line.startsWith("(node:") ? line.replace(PID, "0") : line)

/** A line without its times, so that lines in any order can be paired up. */
export const timeless = (line: Line, envelope: Envelope): string =>
  withoutTestTime(withoutPid(line.rooted), envelope)
    .split(TIME)
    .filter((_, place) => place % 2 === 0)
    .join("\0")

/** Compares the lines of two machines. */
export const lineComparer = (first: Envelope, second: Envelope) => {
  const platforms = platformKey(first) === platformKey(second) ? undefined : platformComparer(first, second)

  const explain = (printedLeft: string, printedRight: string, kinds: Set<string>) => {
    const [anyLeft, anyRight] = [withoutPid(printedLeft), withoutPid(printedRight)]
    if (PID.exec(printedLeft)?.[0] !== PID.exec(printedRight)?.[0]) kinds.add("process ids")
    const [left, right] = [withoutTestTime(anyLeft, first), withoutTestTime(anyRight, second)]
    if (anyLeft.slice(left.length) !== anyRight.slice(right.length)) kinds.add("durations")

    const [ours, theirs] = [left.split(TIME), right.split(TIME)]
    if (ours.length !== theirs.length) return undefined
    let [at, theirAt, ourRest, theirRest] = [0, 0, "", ""]
    for (const [place, part] of ours.entries()) {
      const other = theirs[place]!
      if (place % 2 === 0) [ourRest, theirRest] = [`${ourRest}\0${part}`, `${theirRest}\0${other}`]
      else if (part !== other) {
        if (isClockReading(part, first) && isClockReading(other, second)) kinds.add("timestamps")
        else if (isElapsed(part, left, at, first) && isElapsed(other, right, theirAt, second)) kinds.add("durations")
        else return undefined
      }
      ;[at, theirAt] = [at + part.length, theirAt + other.length]
    }
    return ourRest === theirRest || platforms?.explains(ourRest, theirRest, kinds) ? kinds : undefined
  }

  return {
    /** Equal for two lines that may explain each other. */
    skeleton: (line: Line, envelope: Envelope) =>
      platforms?.skeleton(timeless(line, envelope)) ?? timeless(line, envelope),
    /** The kinds of difference between two lines; undefined when the machines do not account for all of it. */
    kindsBetween: (left: Line, right: Line): ReadonlySet<string> | undefined => {
      if (left.text === right.text) return new Set()
      const masked = left.rooted !== left.text || right.rooted !== right.text
      // A path that every machine prints alike can be one machine's root, and masking it then makes a difference.
      return (
        (masked ? explain(left.rooted, right.rooted, new Set(["project root"])) : undefined) ??
        explain(left.text, right.text, new Set())
      )
    },
  }
}
