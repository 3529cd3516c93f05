// Which run on one machine goes with which on another, and when a test's place in a run says which test it is.
import * as Order from "effect/Order"
import { programName } from "../agent/programs.ts"
import type { Reader } from "../runners/Reader.ts"
import { readerOf } from "../runners/transcript.ts"
import { type TestCase, type TestRun, totalOf } from "../TestResults.ts"
import { keyOf } from "./testNames.ts"

/** By machine, the runs of one runner. */
export type Runs = ReadonlyArray<ReadonlyArray<TestRun>>

const flag = (names: string) =>
  new RegExp(String.raw`(?:^|[\s=])--?(?!no-)(?:[a-z]+[.-])?(?:${names})(?![\w.-]*=(?:false|off)\b)`)
const PARALLEL = flag("parallel(?!-mode)")
const SHUFFLED = flag("shuffle|random|p ?(?:pytest_)?random")
const SAME_SHUFFLE = /(?:seed|shuffle)[= ]\d+(?!\S)|--randomly-dont-reorganize/
const STARTS_SEVERAL = [
  /(?:^|[\s/])(?:concurrently|run-p|parallel) /,
  /\b(?:g?make|MAKEFLAGS)\b[^;&|\n]{0,200}[ =](?:-j|--jobs)/,
  /\b(?:tox|npm-run-all|foreach)\b[^;&|\n]{0,200} (?:-[a-zA-Z]{0,4}p[a-zA-Z]{0,4}|p|(?:-|run)-parallel)(?:[\s=]|$)/,
]

const allEqual = (values: ReadonlyArray<string>) => values.every((value) => value === values[0])

const MAX_WORDS = 200

/**
 * The part of `command` that can reach the runner: its own arguments, and variables. So the flag in
 * `coverage run --parallel -m pytest` is not pytest's. Behind a script of unknown content, all of it may.
 */
const givenTo = ({ command: starts }: Reader, command: string) => {
  const steps = command.split(/[;&|\n]/).map((step) => step.trim().split(" "))
  const own = steps.flatMap((words) => {
    const startsAt = (word: string, at: number) =>
      starts.test([programName(word), ...words.slice(at + 1, at + 3)].join(" "))
    const start = words.slice(0, MAX_WORDS).findIndex(startsAt)
    return start < 0 ? [] : words.slice(start).join(" ")
  })
  const variables = steps.flatMap((words) => (words.some((word) => /^[A-Z_]+=/.test(word)) ? words.join(" ") : []))
  return own.length > 0 ? [...own, ...variables].join("\n") : command
}

/** Whether nothing in `command` or in the runs shows that the tests ended in another order on each machine. */
export const keepsOrder = (runner: string, machines: Runs, command: string): boolean => {
  const reader = readerOf(runner)
  const given = reader ? givenTo(reader, command) : command
  const shuffled = SHUFFLED.test(given) && !SAME_SHUFFLE.test(given)
  const seeds = machines.map((runs) => runs.map(({ seed }) => seed).join(""))
  return allEqual(seeds) && !shuffled && !PARALLEL.test(given) && !reader?.reorders?.(given)
}

/** Whether two machines have the same marks at other places. Another order does that, and so do other skipped tests. */
export const marksMoved = (machines: Runs): boolean => {
  const spelled = (runs: Runs[number], spell: (marks: string) => string) =>
    runs
      .flatMap(({ marks = [] }) => marks.map((one) => `${one.file} ${spell(one.marks)}`))
      .toSorted()
      .join("\n")
  const peers = Map.groupBy(machines, (runs) => spelled(runs, (marks) => [...marks].toSorted().join("")))
  return [...peers.values()].some((all) => !allEqual(all.map((runs) => spelled(runs, (marks) => marks))))
}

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
