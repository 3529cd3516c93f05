// Quotes where the text of a test run differs although it is not compared: what tests print, and all of stderr.
import { withoutDigests } from "../../secrets/redact.ts"
import { withoutOwnLines } from "../runners/ownLines.ts"
import type { Lines } from "../runners/Reader.ts"
import { linesRead } from "../runners/transcript.ts"
import type { StreamName } from "./captured.ts"
import type { Ran } from "./executions.ts"
import { TIME } from "./times.ts"

const QUOTED_CHARS = 160
/** A word that starts at a root or a drive. */
const ABSOLUTE_PATH = /(?<![\w.:/\\])(?:file:\/\/\/?)?(?:[A-Za-z]:[\\/]|\/(?=[\w.]))[^\s"'():]*/g

/** Equal for lines that differ only in their times and paths. */
const keyOf = (line: string) =>
  line
    .trim()
    .replace(ABSOLUTE_PATH, "\0")
    .replace(/\\+/g, "/")
    .split(TIME)
    .filter((_, place) => place % 2 === 0)
    .join("\0")

/** The lines that the other text lacks, in whatever order it has them. */
const surplus = (lines: Lines, others: Lines, key: (line: string) => string) => {
  const left = Map.groupBy(others, key)
  return lines.filter((line) => left.get(key(line))?.pop() === undefined)
}

/** The first line that only one text has, and its likeliest counterpart in the other. */
const firstPair = (ours: Lines, theirs: Lines) => {
  const [left, right] = [surplus(ours, theirs, String), surplus(theirs, ours, String)]
  const [[first], candidates] = [surplus(left, right, keyOf), surplus(right, left, keyOf)]
  const shape = (line = "") => keyOf(line).replace(/\d+/g, "0")
  const wanted = shape(first)
  const second = candidates.find((line) => shape(line) === wanted) ?? candidates[0]
  return first === undefined && second === undefined ? undefined : [first, second]
}

const quoted = (line: string | undefined) => {
  if (line === undefined) return "no such line"
  const text = withoutDigests(line.trim())
  return `"${text.length > QUOTED_CHARS ? `${text.slice(0, QUOTED_CHARS).toWellFormed()}…` : text}"`
}

const noteOn = (executions: ReadonlyArray<Ran>, stream: StreamName) => {
  const whole = executions.filter(({ output }) => output[stream].whole)
  const [first, ...others] = [...Map.groupBy(whole, ({ output }) => output[stream].text).values()].map(([one]) => one!)
  if (first === undefined || others.length === 0) return []
  const runners = new Set(executions.flatMap(({ tests }) => tests.runs.map(({ runner }) => runner)))
  const linesOf = ({ output, envelope }: Ran) =>
    withoutOwnLines(linesRead(output[stream].text, envelope.facts?.project_root ?? []), runners)
  const ours = linesOf(first)
  for (const other of others) {
    const pair = firstPair(ours, linesOf(other))
    if (pair)
      return [
        `In ${stream}, ${first.label} has ${quoted(pair[0])} and ${other.label} has ${quoted(pair[1])}. ` +
          `${stream === "stderr" ? "Beside a test runner, stderr is" : "What tests print is"} not compared.`,
      ]
  }
  return []
}

/** A note for each of these streams that differs in more than times, order, paths and the runners' own lines. */
export const uncomparedNotes = (executions: ReadonlyArray<Ran>, streams: ReadonlyArray<StreamName>): Array<string> =>
  streams.flatMap((stream) => noteOn(executions, stream))
