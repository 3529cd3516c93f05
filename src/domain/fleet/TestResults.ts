import { gunzipSync, gzipSync } from "node:zlib"
import * as Result from "effect/Result"
import * as Schema from "effect/Schema"

const { optionalKey } = Schema

export const TestStatus = Schema.Literals(["passed", "failed", "skipped"])
export type TestStatus = typeof TestStatus.Type

export const TestCase = Schema.Struct({
  /** Relative to the project, with `/`; empty when the report names no file or class. */
  file: Schema.String,
  /** With its enclosing suites, joined by ` > `. */
  name: Schema.String,
  status: TestStatus,
  duration_ms: Schema.Finite,
  /** Why it failed. Of a test that never failed the run: what its status leaves out, in our words, which is compared. */
  message: optionalKey(Schema.String),
  /** It passed after it had failed. */
  flaky: optionalKey(Schema.Boolean),
})
export type TestCase = typeof TestCase.Type

const Cases = Schema.Array(TestCase)

/** A long list travels in `packed`, as gzipped JSON in base64, and `cases` is then empty. */
const caseList = { cases: Cases, packed: optionalKey(Schema.String) }
type CaseList = Schema.Struct<typeof caseList>["Type"]

/** What the JUnit files of one execution said. */
export const TestResults = Schema.Struct({
  ...caseList,
  /** Files that matched and could not be read. Unreadable is not failed. */
  unreadable: Schema.Array(Schema.Struct({ path: Schema.String, problem: Schema.String })),
})
export type TestResults = typeof TestResults.Type

export const Counts = Schema.Struct({ passed: Schema.Natural, failed: Schema.Natural, skipped: Schema.Natural })
export type Counts = typeof Counts.Type

/** What one start of a test runner printed about its tests. */
export const TestRun = Schema.Struct({
  runner: Schema.String,
  /** What it lists in full. Below `tests`, `cases` holds only the failed and flaky tests that it names. */
  detail: Schema.Literals(["tests", "files", "totals"]),
  totals: Counts,
  ...caseList,
  /** A runner that gives only a file's outcome counts the file as one. */
  files: Schema.Array(Schema.Struct({ file: Schema.String, ...Counts.fields })),
  /** By file, one letter for each test's outcome, unless the output shows that their order varies. */
  marks: optionalKey(Schema.Array(Schema.Struct({ file: Schema.String, marks: Schema.String }))),
  /** What it shuffled its tests with. Equal seeds give one order. */
  seed: optionalKey(Schema.String),
  /** By kind, in our words, what else it says about outcomes, such as "1 to-do". A kind that it cannot tell is left out. */
  told: optionalKey(Schema.Record(Schema.String, Schema.Array(Schema.String))),
  /** The lines right above the name of the test at `place`: titles of its parents, or comments. */
  headings: optionalKey(Schema.Array(Schema.Struct({ place: Schema.Natural, lines: Schema.Array(Schema.String) }))),
  /** How many of the skipped tests ran and failed as expected. */
  expected_failures: optionalKey(Schema.Natural),
  /** The files in which its failures lie, from a runner whose tests name no file and that runs each file apart. */
  failed_in: optionalKey(Schema.Array(Schema.String)),
  /** At most this many files were skipped or filtered out whole, without being named. */
  unnamed_files: optionalKey(Schema.Natural),
  /** Errors outside any test, such as a rejected promise that nothing awaited. */
  errors: optionalKey(Schema.Natural),
  /** What tests printed may have been taken for the name of a suite, so only the last part of a name is sure. */
  unsure_suites: optionalKey(Schema.Boolean),
})
export type TestRun = typeof TestRun.Type

/** A command's output, parted into the runs of test runners and the rest. */
export const Transcript = Schema.Struct({
  runs: Schema.Array(TestRun),
  /** Runners whose output did not add up. */
  unaccounted: Schema.Array(Schema.String),
  /** The stdout before, between and after the runs, less the banners of wrappers. */
  other: Schema.String,
  /** The scripts that a package manager announced. */
  scripts: Schema.Array(Schema.String),
  /** What tests printed before the first result, from a runner that marks such lines. */
  early_lines: Schema.Array(Schema.String),
  /** What each file or package printed that its runner started, found no test in, and passed by its exit code alone. */
  unjudged: optionalKey(Schema.Array(Schema.Struct({ name: Schema.String, text: Schema.String }))),
})
export type Transcript = typeof Transcript.Type

const MAX_PLAIN_CASES = 20_000
const MAX_UNPACKED_BYTES = 256 * 2 ** 20

/** As plain JSON, 150,000 tests are more than a relay takes in one request. */
export const packCases = (cases: ReadonlyArray<TestCase>, mostPlain = MAX_PLAIN_CASES): CaseList =>
  cases.length <= mostPlain ? { cases } : { cases: [], packed: gzipSync(JSON.stringify(cases)).toString("base64") }

const decodeCases = Schema.decodeUnknownSync(Schema.fromJsonString(Cases))

/** Undefined when the packed list is damaged. */
export const unpackCases = ({ cases, packed }: CaseList): ReadonlyArray<TestCase> | undefined =>
  packed === undefined
    ? cases
    : Result.getOrUndefined(
        Result.try(() =>
          decodeCases(gunzipSync(Buffer.from(packed, "base64"), { maxOutputLength: MAX_UNPACKED_BYTES }).toString()),
        ),
      )

export const NO_TESTS: Counts = { passed: 0, failed: 0, skipped: 0 }

export const countsOf = (cases: Iterable<Pick<TestCase, "status">>): Counts => {
  const counts = { ...NO_TESTS }
  for (const { status } of cases) counts[status]++
  return counts
}

export const sumOf = (all: ReadonlyArray<Counts>): Counts =>
  all.reduce(
    (sum, one) => ({
      passed: sum.passed + one.passed,
      failed: sum.failed + one.failed,
      skipped: sum.skipped + one.skipped,
    }),
    NO_TESTS,
  )

export const totalOf = ({ passed, failed, skipped }: Counts): number => passed + failed + skipped

export const sameCounts = (a: Counts, b: Counts): boolean =>
  a.passed === b.passed && a.failed === b.failed && a.skipped === b.skipped

/** The outcome of a group of tests. */
export const statusOf = ({ passed, failed }: Counts): TestStatus =>
  failed > 0 ? "failed" : passed > 0 ? "passed" : "skipped"

/** The runners that say they failed, and those that stopped before their totals, as when a test calls `exit(0)`. */
export const BadEndings = Schema.Struct({ failed: Schema.Array(Schema.String), stopped: Schema.Array(Schema.String) })
export type BadEndings = typeof BadEndings.Type
