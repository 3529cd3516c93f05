// What was asked for and has no result: a machine, a slice or item, a report, an artifact.
import { posix } from "node:path"
import * as Glob from "effect/Glob"
import { counted } from "../../counted.ts"
import { replayedPackages } from "../runners/goTest.ts"
import { isSshRun } from "../ssh/runIds.ts"
import type { RunRecord } from "../wire/run.ts"
import { slicesOf, type Task } from "../wire/task.ts"
import { listed } from "../wording.ts"
import type { Ran } from "./executions.ts"
import { itemsWithoutSign } from "./items.ts"
import { testName } from "./testsOf.ts"

export { readsAsPattern } from "./items.ts"

export interface Gap {
  /** For the summary, so it holds nothing that a command printed. */
  readonly sentence: string
  readonly missing: ReadonlyArray<string>
  readonly notes: ReadonlyArray<string>
  /** Work of a split that no machine finished. */
  readonly undone?: boolean
}

export const gap = (missing: ReadonlyArray<string>, sentence: string, notes: ReadonlyArray<string> = []): Array<Gap> =>
  missing.length > 0 ? [{ sentence, missing, notes }] : []

const labelsOf = (executions: ReadonlyArray<Ran>) => executions.map(({ label }) => label)

const FOR_OFFLINE =
  "To ask only for the machines that are there, use --online. To hold the work for one that is asleep, use --wait-for-machines."

const machineGaps = ({ task, absent, unmatched = [] }: RunRecord) => {
  if (task.mode === "split") return []
  const offline = absent
    .filter(({ reason }) => reason === "offline")
    .map(({ machine_name }) => machine_name)
    .toSorted()
  const overSsh = isSshRun(task.task_id)
  return [
    // Over SSH, the run's own notes say what each lacks.
    ...gap(offline, `Offline: ${listed(offline)}.`, overSsh ? [] : [FOR_OFFLINE]),
    ...gap(unmatched, `No ${overSsh ? "SSH host" : "paired machine"} meets ${listed(unmatched)}.`),
  ]
}

const workGaps = (task: Task, ran: ReadonlyArray<Ran>) => {
  if (task.mode !== "split") return []
  const queue = task.split === "queue"
  const wanted = queue ? (task.items ?? []) : slicesOf(task).map((index) => `slice ${index}`)
  const done = ran.flatMap(({ lease }) => (queue ? (lease.items ?? []) : [`slice ${lease.index}`]))
  const balance = new Map<string, number>()
  for (const unit of wanted) balance.set(unit, (balance.get(unit) ?? 0) + 1)
  for (const unit of done) balance.set(unit, (balance.get(unit) ?? 0) - 1)
  const owed = [...balance].filter(([, count]) => count !== 0).map(([unit]) => unit)

  const expectsTests =
    Boolean(task.junit?.length) || ran.some(({ tests, outcome }) => outcome === "ok" && tests.runs.length > 0)
  const unseen = ran
    .filter(({ outcome }) => queue && outcome === "ok")
    .flatMap((one) => itemsWithoutSign(task, one, expectsTests))
  return [
    ...gap(
      owed,
      `${counted(owed.length, queue ? "item" : "slice")} did not get exactly one result: ${listed(owed, 3)}.`,
    ).map((one) => ({ ...one, undone: true })),
    ...gap(unseen, `There is no sign that ${listed(unseen, 3)} ran.`, [
      "A runner leaves out a file that holds no test, that its config excludes, or whose name it reads as a pattern.",
    ]),
  ]
}

/** Agents of the first release do not say which globs matched nothing. */
const unmatchedArtifacts = (task: Task, { envelope: { unmatched, artifacts = [] } }: Ran) =>
  unmatched?.artifacts ??
  (task.artifacts ?? []).filter((pattern) => {
    const anySlice = pattern.replaceAll("\\", "/").replace(/\{(?:index|shard|total|items)\}/g, "**")
    const glob = Glob.make(posix.join(task.cwd_rel, anySlice), { dot: true })
    return !artifacts.some(({ path }) => Glob.match(glob, path))
  })

/** In a split, a glob that names no slice is met by any one of them. */
const globGaps = (
  task: Task,
  passed: ReadonlyArray<Ran>,
  asked: ReadonlyArray<string>,
  unmatched: (one: Ran) => ReadonlyArray<string>,
) =>
  [
    ...Map.groupBy(
      passed.flatMap((one) => unmatched(one).map((glob) => ({ glob, one }))),
      ({ glob }) => glob,
    ),
  ]
    .filter(([glob, where]) => task.mode !== "split" || !asked.includes(glob) || where.length === passed.length)
    .map(([glob, where]) => `${glob} on ${listed(labelsOf(where.map(({ one }) => one)))}`)

const artifactGaps = (task: Task, passed: ReadonlyArray<Ran>) => {
  if (!task.artifacts?.length) return []
  const empty = globGaps(task, passed, task.artifacts, (one) => unmatchedArtifacts(task, one))
  // An agent of the first release leaves out the files that the command did not write again.
  const leftSomeOut = ({ envelope: { warnings = [], unmatched } }: Ran) =>
    warnings.some(
      (code) =>
        code === "TOO_MANY_ARTIFACTS" || code === "ARTIFACT_UNREADABLE" || (code === "STALE_FILES" && !unmatched),
    )
  const short = labelsOf(passed.filter(leftSomeOut))
  return [
    ...gap(empty, `No file matched ${listed(empty, 3)}.`),
    ...gap(
      short.map((label) => `artifacts of ${label}`),
      `Some artifacts of ${listed(short)} were left out.`,
    ),
  ]
}

const reportGaps = (task: Task, passed: ReadonlyArray<Ran>) => {
  const { junit = [] } = task
  if (junit.length === 0) return []
  const split = task.mode === "split"
  const unwritten = globGaps(task, passed, junit, ({ envelope }) => envelope.unmatched?.junit ?? [])
  const anyReports = passed.some(({ tests }) => tests.runs.length > 0)
  // A slice may have no test to run, but it must still write its report.
  const silent = labelsOf(
    passed.filter(
      ({ tests, envelope }) =>
        tests.runs.length === 0 && (!split || !anyReports || (envelope.unmatched?.junit.length ?? 0) >= junit.length),
    ),
  )
  const damaged = passed.filter(({ tests }) => tests.unreadable.length > 0)
  const problems = damaged.flatMap(({ label, tests }) =>
    tests.unreadable.map(({ path, problem }) => `JUnit: ${path} of ${label} is unreadable: ${problem}.`),
  )
  // Only a test that names its file can be recognised again. In a queue, Vitest runs every file whose path holds an item.
  const sliced = split && task.split !== "queue"
  const names = passed.flatMap(({ tests }) =>
    sliced
      ? [...new Set(tests.runs.flatMap(({ cases }) => cases.filter(({ file }) => file !== "").map(testName)))]
      : [],
  )
  const repeated = [...Map.groupBy(names, (name) => name)].filter(([, seen]) => seen.length > 1).map(([name]) => name)
  const reportsOf = (labels: ReadonlyArray<string>) => labels.map((label) => `the JUnit files of ${label}`)
  const absent =
    unwritten.length > 0
      ? gap(unwritten, `The command wrote no ${listed(unwritten, 3)}.`)
      : gap(reportsOf(silent), `The JUnit files of ${listed(silent)} show no test.`)
  return [
    ...(damaged.length > 0
      ? gap(
          reportsOf(labelsOf(damaged)),
          `A JUnit file of ${listed(labelsOf(damaged))} is unreadable.`,
          problems.slice(0, 10),
        )
      : absent),
    ...gap(repeated.slice(0, 20), `${counted(repeated.length, "test")} ran in more than one slice.`),
  ]
}

const idleMachines = (task: Task, passed: ReadonlyArray<Ran>) => {
  const passedAny = ({ tests }: Ran) => tests.runs.some(({ totals }) => totals.passed > 0)
  // A runner that stopped midway may have passed many, and is a gap of its own.
  const isIdle = (one: Ran) => !passedAny(one) && one.tests.stopped.length === 0
  const idle = task.mode === "replicate" && passed.some(passedAny) ? labelsOf(passed.filter(isIdle)) : []
  return gap(
    idle.map((label) => `the tests of ${label}`),
    `No test passed on ${listed(idle)}, while some did elsewhere.`,
  )
}

const stoppedRuns = (passed: ReadonlyArray<Ran>) => {
  const stopped = passed.filter(({ tests }) => tests.stopped.length > 0)
  const runners = listed([...new Set(stopped.flatMap(({ tests }) => tests.stopped))])
  return gap(
    stopped.map(
      ({ label, lease }) => `the rest of the tests of ${label}${lease.items ? ` (${listed(lease.items)})` : ""}`,
    ),
    `${runners} stopped midway on ${listed(labelsOf(stopped))}.`,
    [
      ...stopped.flatMap(({ label, envelope: { files_left_early: files = [] } }) =>
        files.length > 0 ? `On ${label}, tests have no result that are declared in ${listed(files, 20)}.` : [],
      ),
      "A test that ends the process with exit code 0 does that, and the tests after it never run.",
    ],
  )
}

const replayedRuns = (passed: ReadonlyArray<Ran>) => {
  const replayed = passed
    .map(({ label, output }) => ({ label, packages: replayedPackages(output.stdout.text) }))
    .filter(({ packages }) => packages.length > 0)
  return gap(
    replayed.map(({ label, packages }) => `the tests of ${listed(packages, 5)} on ${label}`),
    `go test replayed cached results on ${listed(replayed.map(({ label }) => label))}, so those tests did not run.`,
    ["Pass -count=1 to go test. An up-to-date agent needs no flag, unless the command sets or drops GODEBUG."],
  )
}

/** Reports and artifacts are asked of the executions that passed. `byTests` when their tests are what is compared. */
export const gapsOf = (run: RunRecord, ran: ReadonlyArray<Ran>, byTests: boolean): Array<Gap> => {
  const { task } = run
  const passed = ran.filter(({ outcome }) => outcome === "ok")
  const reports = reportGaps(task, passed)
  return [
    ...machineGaps(run),
    ...workGaps(task, ran),
    ...stoppedRuns(passed),
    ...replayedRuns(passed),
    ...reports,
    ...(byTests && reports.length === 0 ? idleMachines(task, passed) : []),
    ...artifactGaps(task, passed),
  ]
}
