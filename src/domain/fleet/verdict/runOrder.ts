// Which run on one machine goes with which on another, and when a test's place in a run says which test it is.
import * as Order from "effect/Order"
import { readerOf } from "../runners/transcript.ts"
import { type TestCase, type TestRun, totalOf } from "../TestResults.ts"
import { keyOf } from "./testNames.ts"

/** By machine, the runs of one runner. */
export type Runs = ReadonlyArray<ReadonlyArray<TestRun>>

const SHUFFLED = /(?:^|[\s=])--?(?!no-)(?:[a-z]+[.-])?(?:parallel|shuffle|random)|\bunittest[-_]parallel\b/
const STARTS_SEVERAL = [
  /(?:^|[\s/])(?:concurrently|run-p|parallel) /,
  /\b(?:g?make|MAKEFLAGS)\b[^;&|\n]{0,200}[ =](?:-j|--jobs)/,
  /\b(?:tox|npm-run-all|foreach)\b[^;&|\n]{0,200} (?:-[a-zA-Z]{0,4}p[a-zA-Z]{0,4}|p|(?:-|run)-parallel)(?:[\s=]|$)/,
]

/** Whether nothing in `command` lets the runner's tests end in another order each time. */
export const keepsOrder = (runner: string, command: string): boolean =>
  !SHUFFLED.test(command) && !readerOf(runner)?.reorders?.(command)

const allEqual = (values: ReadonlyArray<string>) => values.every((value) => value === values[0])

/** What a run holds, without how it ended. */
const contentOf = ({ files, cases, detail, totals }: TestRun) => {
  const names = files.length > 0 ? files.map(({ file }) => file) : cases.map(({ name }) => name)
  return detail === "totals" ? String(totalOf(totals)) : keyOf(names.toSorted().join("\0"))
}

/**
 * Parts the runs into groups that are compared apart, so that one package cannot make up for another with tests of the
 * same names. Runs that cannot be paired are one group.
 */
export const pairedRuns = (runner: string, machines: Runs, command: string): Array<Runs> => {
  const count = machines[0]!.length
  if (count < 2 || machines.some(({ length }) => length !== count)) return [machines]
  const apart = (all: Runs) => all[0]!.map((_, place) => all.map((runs) => [runs[place]!]))
  if (STARTS_SEVERAL.some((pattern) => pattern.test(command))) return [machines]
  const contents = machines.map((runs) => runs.map((run) => ({ run, content: contentOf(run) })))
  const inTurn = (all: typeof contents) => allEqual(all.map((runs) => runs.map(({ content }) => content).join("\n")))
  if (inTurn(contents) || readerOf(runner)?.runsInTurn) return apart(machines)
  const sorted = contents.map((runs) => runs.toSorted((a, b) => Order.String(a.content, b.content)))
  return apart(inTurn(sorted) ? sorted.map((runs) => runs.map(({ run }) => run)) : machines)
}

/** Tells whether every machine lists a file's tests in the same order. Takes each machine's tests. */
export const listedAlike = (machines: ReadonlyArray<ReadonlyArray<TestCase>>, fileOf: (test: TestCase) => string) => {
  const byFile = machines.map((cases) => Map.groupBy(cases, fileOf))
  const known = new Map<string, boolean>()
  const namesIn = (cases: ReadonlyArray<TestCase> = []) =>
    keyOf(cases.map(({ name }) => name.split(" > ").at(-1)).join("\0"))
  return (file: string): boolean =>
    known.get(file) ?? known.set(file, allEqual(byFile.map((files) => namesIn(files.get(file))))).get(file)!
}
