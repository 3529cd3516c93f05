import { counted } from "../../counted.ts"
import { type Counts, NO_TESTS, type TestCase, type TestRun, type TestStatus } from "../TestResults.ts"

export type Lines = ReadonlyArray<string>

/** The part of one stream in which a run lies. */
export interface Passage {
  /** From the line that `begins` matched, or else from the end of the run before, up to the line that `ends` matched. */
  readonly body: Lines
  readonly last: string
  /** The line at this distance after `last`; empty past the end. */
  readonly after: (distance: number) => string
  /** The whole of stderr, when the run is on stdout. */
  readonly stderr: Lines
  /** Whether any line of the run's stream fits, in the run or outside it. */
  readonly anywhere: (pattern: RegExp) => boolean
}

export interface Reading {
  /** How many lines at the start of `body` came before the run. */
  readonly before?: number
  /** How many lines after `last` still belong to the run. */
  readonly trailing?: number
  /** Undefined when what the runner listed does not add up to its totals. */
  readonly run: Omit<TestRun, "runner" | "packed"> | undefined
  /** What it says of the whole run. A failure there counts even when there is no `run`. */
  readonly totals: Counts
  readonly earlyLines?: Lines
  /** The files or packages that reported no test and passed by their exit code alone, with what they printed. */
  readonly unjudged?: ReadonlyArray<{ readonly name: string; readonly lines: Lines }>
}

/** Reads the text of one test runner. Lines come without colours, and with paths relative to the project. */
export interface Reader {
  readonly runner: string
  /** Matches a command line that starts this runner. */
  readonly command: RegExp
  /** Its first line, in the forms that have one. Nothing between that and `ends` is taken for another runner's. */
  readonly begins?: RegExp
  /** The line of its totals. */
  readonly ends: RegExp
  /** Tells that line by its neighbours, where other runners print one like it. */
  readonly endsBetween?: (before: string, after: string) => boolean
  /** Unless it names each test, it shows no sign of a skipped one. */
  readonly hidesSkips?: boolean
  /** How to start it so that it names each test. */
  readonly verbose?: string
  /** Whether this command lets its tests end in another order each time, by other flags than the usual ones. */
  readonly reorders?: (command: string) => boolean
  /** The lines that it prints itself in a run that passes. Any other line that differs is quoted in a note. */
  readonly ownLines: ReadonlyArray<RegExp>
  /** Each run is one package, which stands in `files`. */
  readonly byPackage?: boolean
  /** One start makes several runs, always in the same order. */
  readonly runsInTurn?: boolean
  /** Between its runs it starts programs of which it reports nothing, so the stdout there is never its own. */
  readonly startsOthers?: boolean
  /** Undefined when the passage is not this runner's after all. */
  readonly read: (passage: Passage) => Reading | undefined
  /**
   * Whether all of a command's output shows a run that stopped midway. `ran` when the command names this runner, or the
   * output holds totals of its form.
   */
  readonly stoppedEarly?: (text: string, ran: boolean) => boolean
  /** What it prints while tests run. After the last totals in a stream, that is a run which stopped midway. */
  readonly midway?: RegExp
  /** The lines by which it says that a run failed. They count where no test failed, or `tail` left too little to read. */
  readonly failure?: RegExp
  /** Its tests share its Node process, so an error that one of them leaves behind crashes it after its totals. */
  readonly crashesWithTests?: boolean
}

/** What stands for the middle of a line that was too long. */
export const CUT = /…[0-9a-f]{16}…/

/** Whether more lines fit `first` than `last`. Both need the flag `g`. */
export const leftOpen = (text: string, first: RegExp, last: RegExp): boolean => {
  const opened = text.match(first)?.length ?? 0
  return opened > 0 && opened > (text.match(last)?.length ?? 0)
}

export const testCase = (file: string, name: string, status: TestStatus, more: Partial<TestCase> = {}): TestCase => ({
  file: file.replaceAll("\\", "/"),
  name: name === file ? name.replaceAll("\\", "/") : name,
  status,
  duration_ms: 0,
  ...more,
})

/** Jest and AVA join titles with `›`, for which AVA 3 prints `»` on Windows. */
export const withPlainJoins = (title: string): string => title.replace(/ [›»] /g, " > ")

/** An `xfail`, or a "to do" that fails. It counts as skipped, but is not the same as a test that never ran. */
export const EXPECTED_FAILURE = { message: "an expected failure" } as const

/** For a test that did not fail, and whose parts the runner lists. Takes how many there are of each kind. */
export const withParts = (parts: Record<string, number>): { message?: string } => {
  const kinds = Object.entries(parts).flatMap(([kind, count]) => ifAny(count, kind))
  return kinds.length > 0 ? { message: kinds.join(" and ") } : {}
}

/** For a run's `told`. */
export const ifAny = (count: number, noun: string): Array<string> => (count > 0 ? [counted(count, noun)] : [])

/** A snapshot that was written or left over was not checked. Takes the runner's lines on them. */
export const snapshotsIn = (text: string): Array<string> =>
  ["passed", "written", "updated", "obsolete"].flatMap((word) => ifAny(numberBefore(text, word), `${word} snapshot`))

/** For a runner that says in one line that it found no test. */
export const NOTHING_FOUND = {
  totals: NO_TESTS,
  run: { detail: "tests", totals: NO_TESTS, cases: [], files: [] },
} as const

export const fileCounts = (file: string, counts: Partial<Counts>) => ({
  file: file.replaceAll("\\", "/"),
  ...NO_TESTS,
  ...counts,
})

/** The sum of the numbers that stand before these words, as in "2 passed, 1 xpassed". */
export const numberBefore = (text: string, words: string): number =>
  [...text.matchAll(new RegExp(String.raw`\b(\d{1,9}) (?:${words})\b`, "g"))].reduce(
    (sum, [, number]) => sum + Number(number),
    0,
  )

/** How many lines after the totals fit `pattern`, blank ones between them included. */
export const trailingLines = ({ after }: Passage, pattern: RegExp): number => {
  let count = 0
  for (let distance = 1; distance <= count + 4; distance++) {
    if (pattern.test(after(distance))) count = distance
    else if (after(distance) !== "") break
  }
  return count
}

export const linesAfter = ({ after }: Passage, length: number): Lines =>
  Array.from({ length }, (_, at) => after(at + 1))

/** The first line with text at or soon after `place`, as the message of a failure. */
export const messageAt = (lines: Lines, place: number): { message?: string } => {
  const message = lines.slice(place, place + 4).find((line) => line.trim() !== "")
  return message === undefined ? {} : { message: message.trim() }
}

export const indentOf = (line: string): number => line.length - line.trimStart().length

/** The place of the first line that fits `pattern`, or the end. */
export const firstPlace = (lines: Lines, pattern: RegExp): number => {
  const place = lines.findIndex((line) => pattern.test(line))
  return place < 0 ? lines.length : place
}
