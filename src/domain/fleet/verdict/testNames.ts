// Where one machine's output leaves a test's name in doubt, the other machines' output may settle it.
import type { TestCase, TestRun } from "../TestResults.ts"

type Runs = ReadonlyArray<ReadonlyArray<TestRun>>

export const SEPARATOR = " > "

/** Windows prints other separators, Node 20 drops a name's line breaks from its JUnit, and Python names an object by its address. */
export const keyOf = (text: string): string =>
  /[\\\n>]/.test(text) ? text.replace(/\\+/g, "/").replace(/\n|(?<= at 0x)[\da-f]+(?=>)/gi, "") : text

const casesOf = (runs: ReadonlyArray<TestRun>) => runs.flatMap(({ cases }) => cases)
const renamed = (machines: Runs, rename: (test: TestCase, place: number) => string): Runs =>
  machines.map((runs) =>
    runs.map((run) => ({ ...run, cases: run.cases.map((test, place) => ({ ...test, name: rename(test, place) })) })),
  )

/** A runner that times only slow tests cannot show whether `(100ms)` is a time. It is none if a name elsewhere ends so. */
const withTimesInNames = (machines: Runs): Runs => {
  const timed = new Set(
    machines.flatMap(casesOf).flatMap(({ name }) => (/\d ?ms\)?$/.test(name.slice(-5)) ? name : [])),
  )
  if (timed.size === 0) return machines
  const names = machines.map((runs) => new Set(casesOf(runs).map(({ name }) => name)))
  return renamed(machines, ({ name, duration_ms: ms }) => {
    const whole = [` (${ms}ms)`, ` (${ms} ms)`, ` ${ms}ms`].map((time) => name + time).find((one) => timed.has(one))
    return whole === undefined || names.every((own) => own.has(name)) ? name : whole
  })
}

const withoutValues = (line: string) =>
  line
    .split(" ")
    .map((word) => (/[\d/\\]/.test(word) ? "#" : word))
    .join(" ")

/**
 * tape prints a comment as it does a title. Of several such lines in a row, the last that every machine has names the
 * assertions under them, provided that the others are missing somewhere or differ only in numbers and paths.
 */
const withoutComments = (machines: Runs): Runs => {
  const runs = machines.flat()
  const comparable = machines.every(({ length }) => length === 1) && runs.some(({ headings }) => headings?.length)
  if (!comparable || runs.some(({ cases }) => cases.length !== runs[0]!.cases.length)) return machines
  const above = runs.map(({ headings = [] }) => new Map(headings.map(({ place, lines }) => [place, lines])))
  // A title that every machine has, with another value, shows that such lines are titles made from a table.
  const [ours = [], ...theirs] = runs.map(({ cases }) => new Set(cases.map(({ name }) => name)))
  const everywhere = [...ours].filter((name) => theirs.every((names) => names.has(name)))
  const tabled = new Set(everywhere.filter((name) => withoutValues(name) !== name).map(withoutValues))
  const names = runs[0]!.cases.map((_, place) => {
    const rows = runs.map(({ cases }, machine) => new Set(above[machine]!.get(place)).add(cases[place]!.name))
    const isShared = (line: string) => rows.every((row) => row.has(line))
    // By the shared line that they follow, each machine's own lines.
    const own = rows.flatMap((row) => {
      let after = ""
      const lines = [...row].flatMap((line) => {
        if (!isShared(line)) return { after, shape: withoutValues(line) }
        after = line
        return []
      })
      return [...Map.groupBy(lines, (line) => line.after)]
    })
    const onlyComments =
      own.every(([, lines]) => lines.every(({ shape }) => !tabled.has(shape))) &&
      [...Map.groupBy(own, ([after]) => after).values()].every(
        (all) => new Set(all.map(([, lines]) => lines.map(({ shape }) => shape).join("\n"))).size === 1,
      )
    return onlyComments ? [...rows[0]!].findLast(isShared) : undefined
  })
  return renamed(machines, ({ name }, place) => names[place] ?? name)
}

export const withNamesSettled = (machines: Runs): Runs => withoutComments(withTimesInNames(machines))

/**
 * Whether the suites in the names can be compared. A test's printing can hide a suite's title or add one on a machine.
 * That does not explain two machines which each have a title of their own, unless it holds a value.
 */
export const suitesAreSure = (machines: Runs): boolean => {
  if (!machines.flat().some(({ unsure_suites }) => unsure_suites)) return true
  const titles = machines.map(
    (runs) => new Set(casesOf(runs).flatMap(({ name }) => name.split(SEPARATOR).slice(0, -1))),
  )
  const hasOwn = (ours: Set<string>, theirs: Set<string>) =>
    [...ours].some((title) => !theirs.has(title) && withoutValues(title) === title)
  return titles.some((others) => hasOwn(titles[0]!, others) && hasOwn(others, titles[0]!))
}
