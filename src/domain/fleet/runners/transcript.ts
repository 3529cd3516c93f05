// Finds the runs of test runners in a command's output. It takes one pass, and a time linear in the text.
import { sha256 } from "../../sha256.ts"
import { withoutEscapes } from "../terminalText.ts"
import { packCases, type TestCase, type TestRun, type Transcript } from "../TestResults.ts"
import { withRelativePaths } from "../verdict/masks.ts"
import { ava } from "./ava.ts"
import { cargoTest } from "./cargoTest.ts"
import { ctest } from "./ctest.ts"
import { flatTap } from "./flatTap.ts"
import { goTest, withoutGoEvents } from "./goTest.ts"
import { jest } from "./jest.ts"
import { mocha } from "./mocha.ts"
import { nodeTest } from "./nodeTest.ts"
import { printedJUnit } from "./printedJUnit.ts"
import { prove } from "./prove.ts"
import { pytest } from "./pytest.ts"
import type { Lines, Reader, Reading } from "./Reader.ts"
import { tape } from "./tape.ts"
import { unittest } from "./unittest.ts"
import { vitest } from "./vitest.ts"
import { withoutPackageLabels } from "./workspaces.ts"
import { scriptsIn, startsOnly, withoutBanners } from "./wrappers.ts"

export const READERS = [
  nodeTest,
  tape,
  vitest,
  jest,
  mocha,
  ava,
  pytest,
  unittest,
  goTest,
  cargoTest,
  ctest,
  prove,
  flatTap,
  printedJUnit,
]

export const readerOf = (runner: string): Reader | undefined => READERS.find((reader) => reader.runner === runner)

/** The most characters of one stream that are searched for test runners. */
export const MAX_TRANSCRIPT_CHARS = 64 * 2 ** 20
const MAX_OTHER_CHARS = 2 ** 21
const MAX_LINE_CHARS = 1000
const MAX_EARLY_LINES = 1000

const anyOf = (patterns: ReadonlyArray<RegExp | undefined>) =>
  patterns.flatMap((pattern) => pattern?.source ?? []).join("|")
export const ANY_END = new RegExp(anyOf(READERS.map(({ ends }) => ends)), "m")
const ANY_LANDMARK = new RegExp(anyOf(READERS.flatMap(({ begins, ends }) => [begins, ends])))

/** A hash stands for the middle of a long line. That bounds what the readers' patterns cost, and keeps two names apart. */
export const bounded = (line: string) =>
  line.length <= MAX_LINE_CHARS
    ? line
    : `${line.slice(0, 600).replace(/\[redacted:\w*$/, "")}…${sha256(line).slice(0, 16)}…${line.slice(-300).replace(/^[\w:]*\]/, "")}`

interface Found extends Reading {
  readonly runner: string
  readonly from: number
  readonly to: number
}

const runsIn = (lines: Lines, stderr: Lines) => {
  const found: Array<Found> = []
  const neverEnds = new Set<Reader>()
  const endsAt = ({ ends, endsBetween }: Reader, place: number) =>
    ends.test(lines[place]!) && (endsBetween?.(lines[place - 1] ?? "", lines[place + 1] ?? "") ?? true)
  /** Runners may share their first line. The one whose totals come first printed it. */
  const firstToEnd = (readers: ReadonlyArray<Reader>, start: number) => {
    const open = readers.filter((reader) => !neverEnds.has(reader))
    for (let end = start; end < lines.length && open.length > 0; end++) {
      const reader = open.find((one) => endsAt(one, end))
      if (reader) return { reader, end }
    }
    for (const reader of open) neverEnds.add(reader)
    return undefined
  }
  const known = new Map<RegExp, boolean>()
  const anywhere = (pattern: RegExp) => {
    if (!known.has(pattern))
      known.set(
        pattern,
        lines.some((line) => pattern.test(line)),
      )
    return known.get(pattern)!
  }
  for (let place = 0, floor = 0; place < lines.length; place++) {
    const line = lines[place]!
    if (!ANY_LANDMARK.test(line)) continue
    const begun = READERS.filter(({ begins }) => begins?.test(line))
    const ended = firstToEnd(begun.length > 0 ? begun : READERS.filter((one) => endsAt(one, place)), place)
    if (ended === undefined) continue
    const { reader, end } = ended
    const start = begun.length > 0 ? place : floor
    const after = (distance: number) => lines[end + distance] ?? ""
    const reading = reader.read({ body: lines.slice(start, end), last: lines[end]!, after, stderr, anywhere })
    floor = end + 1 + (reading?.trailing ?? 0)
    place = floor - 1
    if (reading) found.push({ ...reading, runner: reader.runner, from: start + (reading.before ?? 0), to: floor })
  }
  return found
}

export const plain = (text: string) => withoutPackageLabels(withoutEscapes(text).replace(/\r\r?\n/g, "\n"))

/** A test's name may hold these, and `.` in a pattern does not match them. */
const withBreaksSpelled = (text: string) =>
  text.replaceAll("\r", "\\r").replaceAll("\u2028", "\\u2028").replaceAll("\u2029", "\\u2029")

const readable = (text: string, roots: ReadonlyArray<string>) =>
  withBreaksSpelled(withRelativePaths(text, roots)).split("\n").map(bounded)

/** The lines of a stream as the readers get them. */
export const linesRead = (stream: string, roots: ReadonlyArray<string>): Lines =>
  readable(plain(withoutGoEvents(stream)), roots)

const capped = (text: string, limit: number) =>
  text.length > limit ? `(${text.length} characters with the hash ${sha256(text)})` : text

/**
 * The runs in a command's output, or undefined when no runner printed its totals. `roots` are the spellings of the
 * project's folder. With `pack`, a long list of tests is packed for the wire.
 */
export const readTranscript = (
  streams: { readonly stdout: string; readonly stderr: string },
  roots: ReadonlyArray<string>,
  pack = true,
): Transcript | undefined => {
  const texts = [plain(withoutGoEvents(streams.stdout)), plain(streams.stderr)]
  if (!texts.some((text) => ANY_END.test(text))) return undefined
  const [stdout = [], stderr = []] = texts.map((text) => readable(text, roots))
  const [onStdout, onStderr] = [runsIn(stdout, stderr), runsIn(stderr, [])]
  const found = [...onStdout, ...onStderr]
  if (found.length === 0) return undefined

  const printed = texts[0]!.split("\n")
  for (const { from, to } of onStdout) printed.fill("", from, to)
  const runners = new Set(found.map(({ runner }) => runner))
  const textOf = (lines: Lines, limit: number) => capped(withoutBanners(lines, runners).join("\n"), limit)
  const unjudged = onStdout.flatMap((one) => one.unjudged ?? [])
  const packed = (cases: ReadonlyArray<TestCase>) => (pack ? packCases(cases, 100) : { cases })
  return {
    runs: found.flatMap(({ runner, run, totals }): Array<TestRun> => {
      if (run) return [{ runner, ...run, ...packed(run.cases) }]
      return totals.failed > 0 ? [{ runner, detail: "totals", totals, cases: [], files: [] }] : []
    }),
    unaccounted: [...new Set(found.filter(({ run }) => run === undefined).map(({ runner }) => runner))],
    other: textOf(printed, MAX_OTHER_CHARS),
    scripts: scriptsIn(stdout, stderr),
    early_lines: found.flatMap(({ earlyLines = [] }) => earlyLines).slice(0, MAX_EARLY_LINES),
    ...(unjudged.length > 0 && {
      unjudged: unjudged.map(({ name, lines }) => ({ name, text: textOf(lines, MAX_OTHER_CHARS / unjudged.length) })),
    }),
  }
}

/** Whether the command started nothing but test runners, so that all of its output is theirs. */
export const ranOnlyRunners = (argv: ReadonlyArray<string>, { runs, scripts }: Transcript): boolean =>
  startsOnly(
    READERS.filter((reader) => !reader.startsOthers && runs.some(({ runner }) => runner === reader.runner)),
    argv,
    scripts,
  )
