// Which items of a queue's batch ran, and which failed, as far as the runner's own report shows.
import { posix } from "node:path"
import * as Glob from "effect/Glob"
import * as Result from "effect/Result"
import { ranOnlyRunners } from "../runners/transcript.ts"
import { countsOf, type TestRun, totalOf } from "../TestResults.ts"
import type { Task } from "../wire/task.ts"
import type { Ran } from "./executions.ts"

/** Whether a runner that takes a path for a glob or a regular expression may miss the file of this name. */
export const readsAsPattern = (item: string): boolean => /[*?[\]{}()|^$+\\]|^[!#-]/.test(item)

/** An item may also name a test or a line in its file. */
const pathOf = (item: string) => posix.normalize(item.replaceAll("\\", "/").replace(/::.*|:\d+$/, ""))

/** A path and its ends: `a/b.js` and `b.js`. Jest puts a project's name and a space in front. */
const endsOf = (path: string) => [path, ...[...path.matchAll(/[/ ]/g)].map(({ index }) => path.slice(index + 1))]

/** The items that these files stand for. A runner's paths may start in another folder than the items' do. */
const itemsNamed = (items: ReadonlyArray<string>, files: ReadonlySet<string>) => {
  const paths = new Set(items.map(pathOf))
  const unclaimed = new Set<string>()
  const named = new Set<string>()
  for (const file of files) {
    const path = endsOf(file).find((end) => paths.has(end))
    if (path === undefined) unclaimed.add(file)
    else named.add(path)
  }
  return items.filter((item) => named.has(pathOf(item)) || endsOf(pathOf(item)).some((end) => unclaimed.has(end)))
}

const filesOf = (runs: ReadonlyArray<TestRun>) =>
  new Set(
    runs.flatMap(({ detail, cases, files }) =>
      [...files, ...(detail === "tests" ? cases : [])].map(({ file }) => file),
    ),
  )

/** Whether the item, read as a glob, would run another item in its place. */
const standsForAnother = (item: string, all: ReadonlyArray<string>) =>
  Result.match(
    Result.try(() => Glob.make(item, { dot: true })),
    {
      onFailure: () => false,
      onSuccess: (glob) => !Glob.match(glob, item) && all.some((other) => Glob.match(glob, other)),
    },
  )

/** The items of a batch that passed which show no sign of having run. `expectsTests` when other batches report some. */
export const itemsWithoutSign = (
  task: Task,
  { lease, envelope, tests }: Ran,
  expectsTests: boolean,
): ReadonlyArray<string> => {
  const { items = [] } = lease
  const doubted = new Set(envelope.items_not_run)
  if (tests.runs.length === 0) return expectsTests && !tests.unsure ? items : items.filter((item) => doubted.has(item))
  const unnamed = tests.runs.reduce((sum, run) => sum + (run.unnamed_files ?? 0), 0)
  const files = filesOf(tests.runs)
  if (unnamed === 0 && tests.runs.every(({ totals, files }) => totalOf(totals) === 0 && files.length === 0))
    return items

  const named = new Set(itemsNamed(items, files))
  const kinds = new Set([...files].map((file) => posix.extname(file)).filter(Boolean))
  const listsFiles = !tests.unsure && tests.runs.every(({ detail }) => detail !== "totals")
  const shouldBeNamed = (item: string) => listsFiles && kinds.has(posix.extname(pathOf(item)))
  const left = items.filter((item) => !named.has(item))
  const notNamed = new Set(left.filter(shouldBeNamed))
  const mayBeMissed = (item: string) =>
    !envelope.items_quoted && readsAsPattern(item) && (items.length > 1 || standsForAnother(item, task.items ?? []))
  return left.filter((item) => doubted.has(item) || (notNamed.has(item) ? notNamed.size > unnamed : mayBeMissed(item)))
}

const failedFiles = (runs: ReadonlyArray<TestRun>) =>
  new Set(
    runs.flatMap(({ cases, files, failed_in }) => [
      ...(failed_in ?? cases.filter(({ status }) => status === "failed").map(({ file }) => file)),
      ...files.filter(({ failed }) => failed > 0).map(({ file }) => file),
    ]),
  )

/** The items of a batch that failed: those whose files did, or else all of them. */
export const failedItems = ({ lease: { items = [] }, tests }: Ran): ReadonlyArray<string> => {
  const named = itemsNamed(items, failedFiles(tests.runs))
  return named.length > 0 ? named : items
}

/** Whether one of the items is the file of this name. */
export const isItem = (items: ReadonlyArray<string>, file: string): boolean =>
  itemsNamed(items, new Set([file])).length > 0

const GAVE_UP = /\bbail\b|stopping after \d+ failure|\bInterrupt/

/** Whether the runner went through the whole batch, and only its failing tests made the command fail. */
const ranToItsEnd = (task: Task, { envelope, output, tests: { transcript, runs, unsure, unreadable } }: Ran) =>
  envelope.status === "nonzero_exit" &&
  !unsure &&
  unreadable.length === 0 &&
  transcript !== undefined &&
  ranOnlyRunners(task.command_argv, transcript) &&
  ![...runs, ...transcript.runs].some(({ errors }) => errors) &&
  !GAVE_UP.test(`${task.command_argv.join(" ")}\n${output.stdout.text}`)

/** Vitest reports the tests that it gave up on as skipped, and a JUnit file may be Vitest's. */
const passedFiles = ({ runner, files, cases }: TestRun) =>
  (files.length > 0
    ? files
    : [...Map.groupBy(cases, ({ file }) => file)].map(([file, tests]) => ({ file, ...countsOf(tests) }))
  )
    .filter(({ passed, skipped }) => passed > 0 && (skipped === 0 || (runner !== "Vitest" && runner !== "JUnit")))
    .map(({ file }) => file)

/** A test that one file defines and another runs too has one location, so a failure with a namesake may lie in either. */
const locatesFailures = ({ failed_in, cases }: TestRun) => {
  const failed = new Set(cases.filter(({ status }) => status === "failed").map(({ name }) => name))
  return failed_in !== undefined && !cases.some(({ name, status }) => status !== "failed" && failed.has(name))
}

/** The items of a failed batch, less those that its runner shows to have passed. */
export const unprovenItems = (task: Task, batch: Ran): ReadonlyArray<string> => {
  const [{ items = [] }, { runs }] = [batch.lease, batch.tests]
  const failed = failedFiles(runs)
  if (failed.size === 0 || !ranToItsEnd(task, batch) || ![...failed].every((file) => isItem(items, file))) return items
  const passed = new Set(runs.every(locatesFailures) ? items : itemsNamed(items, new Set(runs.flatMap(passedFiles))))
  const doubted = new Set([...itemsNamed(items, failed), ...itemsWithoutSign(task, batch, true)])
  return items.filter((item) => doubted.has(item) || !passed.has(item))
}

const testedFiles = (runs: ReadonlyArray<TestRun>) =>
  new Set(
    runs
      .flatMap(({ files, cases }) => [
        ...files.filter(({ passed, failed }) => passed + failed > 0),
        ...cases.filter(({ status }) => status !== "skipped"),
      ])
      .map(({ file }) => file),
  )

/** The items of a batch that skipped themselves as a whole. */
export const skippedItems = ({ lease: { items = [] }, tests }: Ran): ReadonlyArray<string> => {
  const { runs } = tests
  const hasUnnamed = runs.some(({ unnamed_files }) => unnamed_files)
  if (items.length === 0 || !(hasUnnamed || runs.some(({ totals }) => totals.skipped > 0))) return []
  if (runs.every(({ totals }) => totals.passed + totals.failed === 0)) return items
  const named = new Set(itemsNamed(items, filesOf(runs)))
  const tested = new Set(itemsNamed(items, testedFiles(runs)))
  return items.filter((item) => (named.has(item) ? !tested.has(item) : hasUnnamed && named.size > 0))
}
