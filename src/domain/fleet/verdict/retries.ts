// What runs again after a failure, and which try then counts. A retry never leaves its machine.
import { undeclaredWrites } from "../agent/command.ts"
import type { Flaky } from "../Report.ts"
import { sumOf, type TestCase, type TestRun } from "../TestResults.ts"
import type { Envelope } from "../wire/envelope.ts"
import type { Lease } from "../wire/run.ts"
import type { Task } from "../wire/task.ts"
import { listed } from "../wording.ts"
import { type Gap, gap } from "./coverage.ts"
import { type Execution, executionsOf, type Ran, thatRan } from "./executions.ts"
import { failedItems, isItem, unprovenItems } from "./items.ts"
import { testName } from "./testsOf.ts"

/** The next try of a lease. In a queue it has the items that are still in doubt. */
export type Retry = Pick<Lease, "items">

const MAX_NAMED_TESTS = 100

const hasRetriesLeft = (task: Task, { retry = 0 }: Lease) => retry < (task.retry ?? 0)

/** The files that a try changed and that its retry would find so. Only a replicated sync puts them back. */
const leftBehind = (task: Task, { changed_paths = [] }: Envelope) =>
  task.mode === "split" ? undeclaredWrites({ ...task, write: false }, changed_paths) : task.sync ? [] : changed_paths

/** Undefined when this result stands: it passed, it is no result of the command, or it has had its retries. */
export const retryAfter = (
  task: Task,
  lease: Lease,
  envelope: Envelope,
  validation_errors: ReadonlyArray<string>,
): Retry | undefined => {
  if (!hasRetriesLeft(task, lease)) return undefined
  const [ran] = thatRan(executionsOf({ task, leases: [{ ...lease, state: "done", envelope, validation_errors }] }))
  if (ran?.outcome !== "failed" || leftBehind(task, envelope).length > 0) return undefined
  return lease.items ? { items: unprovenItems(task, ran) } : {}
}

const totalsOf = ({ tests }: Ran) => sumOf(tests.runs.map(({ totals }) => totals))
const casesOf = ({ tests }: Ran) => tests.runs.flatMap(({ cases }) => cases)
const filesOf = ({ tests }: Ran) => new Map(tests.runs.flatMap(({ files }) => files).map((one) => [one.file, one]))
const failuresOf = (one: Ran) => casesOf(one).filter(({ status }) => status === "failed")
const hasSameWork = (a: Ran, b: Ran) => a.lease.items?.length === b.lease.items?.length

/** Tells whether a failure of `earlier` passed in `later`: by its name, or else by the counts that must include it. */
const passedLater = (earlier: Ran, later: Ran) => {
  const byName = Map.groupBy(casesOf(later), testName)
  const [before, after, filesBefore, filesAfter] = [
    totalsOf(earlier),
    totalsOf(later),
    filesOf(earlier),
    filesOf(later),
  ]
  const same = hasSameWork(earlier, later)
  const listsAll = later.tests.runs.every(({ detail }) => detail === "tests")
  return (test: TestCase): boolean => {
    const named = byName.get(testName(test))
    if (named) return named.every(({ status }) => status === "passed")
    // A file that did not load has no test of its own name.
    if (test.name === test.file || isItem(earlier.lease.items ?? [], test.name)) return after.passed > 0
    const [was, is] = same ? [before, after] : listsAll ? [] : [filesBefore.get(test.file), filesAfter.get(test.file)]
    return was !== undefined && is !== undefined && is.passed >= was.passed + was.failed
  }
}

/** A runner may keep to what failed last time, as `pytest --lf` does, and never reach the tests that it gave up on. */
const ranFewer = (earlier: Ran, last: Ran) => {
  const { passed, failed } = totalsOf(earlier)
  return hasSameWork(earlier, last) && totalsOf(last).passed < passed + (failuresOf(earlier).length > 0 ? 0 : failed)
}

const withRuns = (one: Ran, change: (run: TestRun) => TestRun): Ran => ({
  ...one,
  tests: { ...one.tests, runs: one.tests.runs.map(change) },
})

/** A failed batch still counts for the items that were not run again. */
const passedPart = (batch: Ran, { lease: retry }: Ran): Array<Ran> => {
  const items = batch.lease.items?.filter((item) => !retry.items?.includes(item)) ?? []
  const passed = withRuns(batch, ({ failed_in: _, ...run }) => ({
    ...run,
    totals: { ...run.totals, failed: 0 },
    cases: run.cases.filter(({ status }) => status !== "failed"),
    files: run.files.filter(({ failed }) => failed === 0),
  }))
  return items.length > 0 ? [{ ...passed, outcome: "ok", reasons: [], lease: { ...batch.lease, items } }] : []
}

/** Marks each flaky test once, with the message of its failure. A runner that lists no passes gets it added. */
const withFlaky = (last: Ran, flaky: ReadonlyMap<string, TestCase>) => {
  const unmarked = new Map(flaky)
  const asFlaky = (test: TestCase): TestCase => {
    const { message } = unmarked.get(testName(test))!
    unmarked.delete(testName(test))
    return { ...test, status: "passed", flaky: true, ...(message && { message }) }
  }
  const marked = withRuns(last, (run) => ({
    ...run,
    cases: run.cases.map((test) => (unmarked.has(testName(test)) ? asFlaky(test) : test)),
  }))
  return withRuns(marked, (run) =>
    run.detail === "tests" ? run : { ...run, cases: [...run.cases, ...[...unmarked.values()].map(asFlaky)] },
  )
}

export interface Settled {
  /** What counts: the last try of each execution that came to an end, and what passed of the batches before it. */
  readonly ran: ReadonlyArray<Ran>
  readonly flaky: ReadonlyArray<Flaky>
  readonly gaps: ReadonlyArray<Gap>
}

const settle = (task: Task, tries: ReadonlyArray<Ran>): Settled => {
  const [earlier, last] = [tries.slice(0, -1), tries.at(-1)!]
  if (earlier.length === 0) return { ran: tries, flaky: [], gaps: [] }
  const passed = last.outcome === "ok"
  const failures = earlier.flatMap((one, place) => {
    const witnesses = tries.slice(place + 1).map((later) => passedLater(one, later))
    return failuresOf(one).map((test) => ({ test, recovered: witnesses.some((saw) => saw(test)) }))
  })
  const failing = new Set(failuresOf(last).map(testName))
  const shownPassing = new Set(passed ? [] : casesOf(last).map(testName))
  const recovered = new Map(
    failures
      .map(({ test, recovered }) => [testName(test), test, recovered] as const)
      .filter(([name, , recovered]) => recovered && !failing.has(name) && (passed || shownPassing.has(name)))
      .map(([name, test]) => [name, test]),
  )
  const unseen = [...new Set(failures.filter(({ recovered }) => !recovered).map(({ test }) => testName(test)))]
  const byTests = task.compare === undefined || Boolean(task.junit?.length)
  const doubted = passed && byTests && (unseen.length > 0 || earlier.some((one) => ranFewer(one, last)))

  const stillFailing = new Set(passed ? [] : unprovenItems(task, last))
  const items = [...new Set(earlier.flatMap(failedItems))].filter((item) => !stillFailing.has(item))
  const flaky = { label: last.label, tries: tries.length, tests: [...recovered.keys()].slice(0, MAX_NAMED_TESTS) }
  return {
    ran: [...earlier.flatMap((one, place) => passedPart(one, tries[place + 1]!)), withFlaky(last, recovered)],
    flaky: !doubted && (passed || items.length > 0) ? [{ ...flaky, ...(items.length > 0 && { items }) }] : [],
    gaps: gap(
      doubted ? [`the retry of ${last.label}`] : [],
      `The retry on ${last.label} exited with 0, but does not show every test of the failed try passing.`,
      unseen.length > 0 ? [`Failed on ${last.label}, and then skipped or missing: ${listed(unseen, 20)}.`] : [],
    ),
  }
}

/** Takes the executions in the order that `executionsOf` gives them. */
export const settleRetries = (task: Task, executions: ReadonlyArray<Execution>): Settled => {
  const ran = thatRan(executions)
  if (!task.retry) return { ran, flaky: [], gaps: [] }
  const all = [...Map.groupBy(ran, ({ lease }) => `${lease.machine_id} ${lease.index}`).values()].map((tries) =>
    settle(task, tries),
  )
  return {
    ran: all.flatMap((one) => one.ran),
    flaky: all.flatMap((one) => one.flaky),
    gaps: all.flatMap((one) => one.gaps),
  }
}

/** Why a failure that had retries left got none. */
export const retryNotes = (task: Task, ran: ReadonlyArray<Ran>): Array<string> => {
  const kept = ran.filter(({ outcome, lease }) => outcome === "failed" && hasRetriesLeft(task, lease))
  const changed = kept.filter(({ envelope }) => leftBehind(task, envelope).length > 0)
  const paths = [...new Set(changed.flatMap(({ envelope }) => leftBehind(task, envelope)))]
  return changed.length === 0
    ? []
    : [
        `Not retried on ${listed(changed.map(({ label }) => label))}: the command changed ${listed(paths)}, ` +
          "so a retry would run on other files. If they are only its output, add them to .gitignore.",
      ]
}
