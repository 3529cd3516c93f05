// Quotes where the text of a test run differs although it is not compared: coverage, warnings, what tests print, stderr.
import { counted } from "../../counted.ts"
import { withoutDigests } from "../../secrets/redact.ts"
import { withoutOwnLines } from "../runners/ownLines.ts"
import type { Lines } from "../runners/Reader.ts"
import { linesRead } from "../runners/transcript.ts"
import type { StreamName } from "./captured.ts"
import type { Ran } from "./executions.ts"
import { TIME } from "./times.ts"

const QUOTED_CHARS = 160
const QUOTED_PAIRS = 3
const NOT_COMPARED = {
  stdout: "A runner's output is compared by its tests, not by coverage, warnings or other printed text.",
  stderr: "Beside a test runner, stderr is not compared.",
}
/** A word that starts at a root or a drive. */
const ABSOLUTE_PATH = /(?<![\w.:/\\])(?:file:\/\/\/?)?(?:[A-Za-z]:[\\/]|\/(?=[\w.]))[^\s"'():]*/g

/** Equal for lines that differ only in their times, paths, process ids, TAP numbers and padding. */
const keyOf = (line: string) =>
  line
    .trim()
    // Go puts this for a time.
    .replace("\t(cached)", "\t0.001s")
    .replace(/^ok \d+ /, "ok ")
    .replace(/^\(node:\d+\)/, "(node)")
    .replace(/\s+/g, " ")
    .replace(/([-=_])\1+/g, "$1$1")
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

/** Equal for lines that differ only in numbers, and in words with a digit, as ports and hashes are. */
const wordsOf = (line: string) =>
  keyOf(line)
    .split(/[^\p{L}\d]+/u)
    .filter((word) => /^\D+$/.test(word))
    .join(" ")

/** Each line that only one text has, with its likeliest counterpart in the other. */
const pairsOf = (ours: Lines, theirs: Lines) => {
  const [left, right] = [surplus(ours, theirs, String), surplus(theirs, ours, String)]
  const [a, b] = [[...new Set(surplus(left, right, keyOf))], [...new Set(surplus(right, left, keyOf))]]
  const unpaired = Map.groupBy(b.toReversed(), wordsOf)
  const paired = a.map((line) => [line, unpaired.get(wordsOf(line))?.pop()] as const)
  const inNumbers = paired.filter(([, other]) => other !== undefined)
  const taken = new Set(inNumbers.map(([, other]) => other))
  const onlyA = paired.flatMap(([line, other]) => (other === undefined ? [line] : []))
  const onlyB = b.filter((line) => !taken.has(line))
  const length = Math.max(onlyA.length, onlyB.length)
  return { inWords: Array.from({ length }, (_, place) => [onlyA[place], onlyB[place]] as const), inNumbers }
}

const quoted = (line: string | undefined) => {
  if (line === undefined) return "no such line"
  const text = withoutDigests(line.trim()).replace(/\s+/g, " ")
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
  const found = others.map((other) => ({ label: other.label, ...pairsOf(ours, linesOf(other)) }))
  const pairs = (["inWords", "inNumbers"] as const).flatMap((kind) =>
    found.flatMap((one) => one[kind].map((pair) => ({ label: one.label, pair }))),
  )
  const more = pairs.length - QUOTED_PAIRS
  const end = `${more > 0 ? ` It differs in ${counted(more, "more line")}.` : ""} ${NOT_COMPARED[stream]}`
  // A note for each pair, since a long note is cut in its middle.
  return pairs
    .slice(0, QUOTED_PAIRS)
    .map(
      ({ label, pair }, place, { length }) =>
        `In ${stream}, ${first.label} has ${quoted(pair[0])} and ${label} has ${quoted(pair[1])}.${place === length - 1 ? end : ""}`,
    )
}

/** Notes on each of these streams that differs in more than times, order, paths, progress and the runners' own lines. */
export const uncomparedNotes = (executions: ReadonlyArray<Ran>, streams: ReadonlyArray<StreamName>): Array<string> =>
  streams.flatMap((stream) => noteOn(executions, stream))
