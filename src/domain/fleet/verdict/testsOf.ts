// What one execution says about its tests: in the JUnit files that were asked for, or else in its output.
import * as Record from "effect/Record"
import { badEndings } from "../runners/badEndings.ts"
import { withGoFormOf } from "../runners/goTest.ts"
import { nodeTest } from "../runners/nodeTest.ts"
import { ranOnlyRunners, readTranscript } from "../runners/transcript.ts"
import { commandsIn } from "../runners/wrappers.ts"
import {
  type BadEndings,
  countsOf,
  sumOf,
  type TestCase,
  type TestResults,
  type TestRun,
  type Transcript,
  unpackCases,
} from "../TestResults.ts"
import type { Envelope } from "../wire/envelope.ts"
import type { Task } from "../wire/task.ts"
import type { Captured, StreamName } from "./captured.ts"

export interface Tests {
  /** Unpacked, and with a retry that passed merged into the try that failed. */
  readonly runs: ReadonlyArray<TestRun>
  readonly transcript: Transcript | undefined
  /** The output is not all there or does not add up, so it may hold tests that `runs` lacks. */
  readonly unsure: boolean
  /** The runners that stopped before their totals, although the exit code was 0. */
  readonly stopped: ReadonlyArray<string>
  /** The runners that say they failed, although they name no failed test and the exit code was 0. */
  readonly erred: ReadonlyArray<string>
  readonly unreadable: TestResults["unreadable"]
}

export const testName = ({ file, name }: Pick<TestCase, "file" | "name">): string =>
  file === "" || file === name ? name : `${file} > ${name}`

const hasFailed = ({ status }: TestCase) => status === "failed"
const asFlaky = (test: TestCase): TestCase => ({ ...test, status: "passed", flaky: true })

/** Some runners write each try of a test as a test case of its own. */
const withTriesMerged = (cases: ReadonlyArray<TestCase>) => {
  if (!cases.some(hasFailed)) return cases
  return [...Map.groupBy(cases, testName).values()].flatMap((tries) => {
    const retried = tries.length > 1 && tries.at(-1)!.status === "passed" && tries.slice(0, -1).every(hasFailed)
    return retried ? [asFlaky(tries[0]!)] : tries
  })
}

/** Whether `retry` shows each failure of `run` as passing, by its name or else by its file. */
const isRetryOf = (run: TestRun, retry: TestRun) => {
  if (retry.runner !== run.runner || retry.totals.failed > 0 || retry.totals.passed < run.totals.failed) return false
  const failures = run.cases.filter(hasFailed)
  const passed = new Set([
    ...retry.cases.filter(({ status }) => status === "passed").map(testName),
    ...(retry.detail === "files" ? retry.files.filter((file) => file.passed > 0).map(({ file }) => file) : []),
  ])
  return failures.length > 0 && failures.every((test) => passed.has(testName(test)) || passed.has(test.file))
}

const passedOnRetry = <A extends TestRun["totals"]>(counts: A): A => ({
  ...counts,
  passed: counts.passed + counts.failed,
  failed: 0,
})

/** As in `pytest || pytest --last-failed`. */
const withRetriesMerged = (runs: ReadonlyArray<TestRun>) => {
  const merged: Array<TestRun> = []
  for (const run of runs) {
    const failed = merged.at(-1)
    if (failed === undefined || !isRetryOf(failed, run)) merged.push(run)
    else
      merged[merged.length - 1] = {
        ...failed,
        totals: passedOnRetry(failed.totals),
        cases: failed.cases.map((test) => (hasFailed(test) ? asFlaky(test) : test)),
        files: failed.files.map(passedOnRetry),
      }
  }
  return merged
}

/** A file that does not load fails no test. */
export const failureCount = ({ totals, cases, files }: TestRun): number =>
  totals.failed || countsOf(cases).failed || sumOf(files).failed

const ALL_WELL: BadEndings = { stopped: [], failed: [] }

const endingsOf = (task: Task, envelope: Envelope, stdout: Captured, stderr: Captured): BadEndings => {
  const { stopped, failed } =
    stdout.whole && stderr.whole
      ? badEndings(task.command_argv, stdout.text, stderr.text, Boolean(task.junit?.length))
      : (envelope.bad_endings ?? ALL_WELL)
  return { stopped: [...stopped, ...(envelope.files_left_early?.length ? [nodeTest.runner] : [])], failed }
}

export const testsOf = (
  task: Task,
  envelope: Envelope,
  { stdout, stderr }: Record<StreamName, Captured>,
  hide: (text: string) => string,
): Tests => {
  const whole = stdout.whole && stderr.whole
  const passed = envelope.exit_code === 0
  const sent = envelope.transcript && {
    ...envelope.transcript,
    other: hide(envelope.transcript.other),
    unjudged: (envelope.transcript.unjudged ?? []).map(({ name, text }) => ({ name: hide(name), text: hide(text) })),
  }
  const transcript = whole
    ? readTranscript({ stdout: stdout.text, stderr: stderr.text }, envelope.facts?.project_root ?? [], false)
    : sent
  const { stopped, failed } =
    passed && task.compare === undefined ? endingsOf(task, envelope, stdout, stderr) : ALL_WELL
  // Where the failed tests are known they decide, since a later run may have passed them.
  const erred = transcript?.runs.some((run) => failureCount(run) > 0) ? [] : failed
  const hidden = (test: TestCase) => {
    const [name, message] = [hide(test.name), test.message && hide(test.message)]
    return name === test.name && message === test.message ? test : { ...test, name, ...(message && { message }) }
  }

  if (task.junit?.length) {
    const unpacked = unpackCases(envelope.tests ?? { cases: [] })
    const cases = (passed ? withTriesMerged(unpacked ?? []) : (unpacked ?? [])).map(hidden)
    const run: TestRun = { runner: "JUnit", detail: "tests", totals: countsOf(cases), cases, files: [] }
    const unreadable = unpacked ? (envelope.tests?.unreadable ?? []) : [{ path: "*", problem: "it arrived damaged" }]
    return { runs: cases.length > 0 ? [run] : [], transcript, unsure: false, stopped, erred, unreadable }
  }
  const unfiltered = transcript !== undefined && ranOnlyRunners(task.command_argv, transcript)
  const inItsForm = withGoFormOf(unfiltered ? commandsIn(task.command_argv, transcript.scripts) : [])
  const runs = (transcript?.runs ?? []).map(inItsForm).flatMap(({ packed, ...run }) => {
    const cases = unpackCases({ cases: run.cases, ...(packed && { packed }) })
    if (cases === undefined) return []
    if (whole) return [{ ...run, cases }]
    const told = run.told && Record.map(run.told, (remarks) => remarks.map(hide))
    const headings = run.headings?.map(({ place, lines }) => ({ place, lines: lines.map(hide) }))
    return [{ ...run, cases: cases.map(hidden), ...(told && { told }), ...(headings && { headings }) }]
  })
  const unsure = transcript ? transcript.unaccounted.length > 0 || runs.length < transcript.runs.length : !whole
  return { runs: passed ? withRetriesMerged(runs) : runs, transcript, unsure, stopped, erred, unreadable: [] }
}
