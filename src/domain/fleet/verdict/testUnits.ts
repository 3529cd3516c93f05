// Lines up the tests of several machines, at the finest detail that all of them give.
import { counted } from "../../counted.ts"
import { type Counts, NO_TESTS, sumOf, type TestCase, type TestRun, totalOf } from "../TestResults.ts"
import { testName } from "./testsOf.ts"

/** A test, a file or a runner's totals. Tests of one name are counted together, so their order does not matter. */
export interface Unit {
  readonly name: string
  readonly file: string
  /** By machine; undefined where it is missing. */
  readonly counts: Array<Counts | undefined>
  /** By machine, what the runner tells beyond the counts, such as a skipped part. Most units have none. */
  remarks?: Array<Array<string>>
}

/** By machine, the runs of one runner. */
type Runs = ReadonlyArray<ReadonlyArray<TestRun>>

const ONE = {
  passed: { ...NO_TESTS, passed: 1 },
  failed: { ...NO_TESTS, failed: 1 },
  skipped: { ...NO_TESTS, skipped: 1 },
}
const SEPARATOR = " > "

const commonDetail = (runs: ReadonlyArray<TestRun>): TestRun["detail"] =>
  runs.every(({ detail }) => detail === "tests")
    ? "tests"
    : runs.every(({ detail, files, totals }) => detail !== "totals" && (files.length > 0 || totalOf(totals) === 0))
      ? "files"
      : "totals"

/** Windows prints other separators, Node 20 drops a name's line breaks from its JUnit, and Python names an object by its address. */
const keyOf = (text: string) =>
  /[\\\n>]/.test(text) ? text.replace(/\\+/g, "/").replace(/\n|(?<= at 0x)[\da-f]+(?=>)/gi, "") : text

const remarkOn = ({ status, flaky, message }: TestCase) => (status === "failed" || flaky ? undefined : message)

/** Where a file's tests that did not pass stand among the others, as "test 4 skipped". */
const placesIn = (marks: string) =>
  [...marks.matchAll(/s+|x+/g)]
    .map(({ 0: { 0: mark, length }, index }) => {
      const tests = length > 1 ? `tests ${index + 1} to ${index + length}` : `test ${index + 1}`
      return `${tests} ${mark === "s" ? "skipped" : "failing as expected"}`
    })
    .join(", ")

const lineUp = (runner: string, machines: Runs, detail: TestRun["detail"]) => {
  // A test's identity leaves out what some machine cannot vouch for. Node 20 names no file in its JUnit, for one.
  const byFile =
    detail !== "tests" || machines.every((runs) => runs.some(({ cases }) => cases.some(({ file }) => file !== "")))
  const bySuite = !machines.flat().some(({ unsure_suites }) => unsure_suites)
  const units: Array<Unit> = []
  const nowhere = machines.map((): Counts | undefined => undefined)
  const known = new Map<string, Map<string, Unit>>()
  const add = (place: number, file: string, name: string, counts: Counts, remark?: string) => {
    const fileKey = byFile ? keyOf(file) : ""
    const nameKey = keyOf(bySuite ? name : name.split(SEPARATOR).at(-1)!)
    const inFile = known.get(fileKey) ?? known.set(fileKey, new Map()).get(fileKey)!
    let unit = inFile.get(nameKey)
    if (unit === undefined) {
      unit = { file, name, counts: nowhere.slice() }
      inFile.set(nameKey, unit)
      units.push(unit)
    }
    const before = unit.counts[place]
    unit.counts[place] = before ? sumOf([before, counts]) : counts
    if (remark) (unit.remarks ??= machines.map(() => []))[place]!.push(remark)
  }
  const all = machines.flat()
  // Jest gives no counts for a file, so its totals say what its files do not.
  const withTotals =
    detail === "totals" || all.some((run) => run.detail === "files" && sumOf(run.files).passed !== run.totals.passed)
  // What only some of the machines tell cannot be compared.
  const withMarks = detail === "files" && all.every(({ marks }) => marks)
  const withExpected = detail !== "tests" && !withMarks && all.every((run) => run.expected_failures !== undefined)
  for (const [place, runs] of machines.entries()) {
    for (const { cases, files, totals, marks = [], expected_failures = 0 } of runs) {
      if (detail === "tests")
        for (const test of cases) add(place, test.file, test.name, ONE[test.status], remarkOn(test))
      if (detail === "files") for (const { file, ...counts } of files) add(place, file, file, counts)
      if (withMarks) for (const one of marks) add(place, one.file, one.file, NO_TESTS, placesIn(one.marks))
      if (withTotals) add(place, "", runner, totals)
      if (withExpected)
        add(place, "", runner, NO_TESTS, expected_failures > 0 ? counted(expected_failures, "expected failure") : "")
    }
  }
  return units
}

/** The tests in a suite or a file that was skipped as a whole are not listed. They count as skipped, not as missing. */
const fillInSkips = (units: ReadonlyArray<Unit>, machines: Runs, detail: TestRun["detail"]) => {
  const most = ({ counts }: Unit) => counts.reduce((size, one) => Math.max(size, one ? totalOf(one) : 0), 0)
  const unnamed = machines.map((runs) => runs.reduce((sum, run) => sum + (run.unnamed_files ?? 0), 0))
  const fewestUnnamed = Math.min(...unnamed)
  const uneven = units.filter(({ counts }) => detail === "totals" || counts.includes(undefined))
  const sizes = uneven.map(most)
  const totals = machines.map((runs) => sumOf(runs.map((run) => run.totals)))
  const mostTests = Math.max(...totals.map(totalOf))
  for (const [place, runs] of machines.entries()) {
    const short = uneven.flatMap((unit, index) => {
      const lacking = sizes[index]! - totalOf(unit.counts[place] ?? NO_TESTS)
      return lacking > 0 && (detail === "totals" || !unit.counts[place]) ? [{ unit, lacking }] : []
    })
    if (short.length === 0) continue
    const skipped = runs.flatMap(({ cases }) => cases.filter(({ status }) => status === "skipped"))
    const parents = new Set(skipped.map(testName))
    // pytest's JUnit gives a module that skips itself as a test of that name.
    const modules = new Set(skipped.filter(({ file }) => file === "").map(({ name }) => name.split(SEPARATOR).at(-1)))
    const present = new Set(units.filter(({ counts }) => counts[place]).map(({ file }) => file))
    const absentFiles = new Set(
      short.map(({ unit }) => unit.file).filter((file) => detail === "totals" || !present.has(file)),
    )
    const filesSkipped = absentFiles.size <= unnamed[place]! - fewestUnnamed
    // Some versions of Vitest count a skipped test and do not list it.
    const skipsUnlisted =
      detail === "tests" &&
      totalOf(totals[place]!) === mostTests &&
      short.reduce((sum, { lacking }) => sum + lacking, 0) <= totals[place]!.skipped - skipped.length
    for (const { unit, lacking } of short) {
      const parts = testName(unit).split(SEPARATOR)
      const inSkipped =
        skipsUnlisted ||
        (filesSkipped && absentFiles.has(unit.file)) ||
        modules.has(unit.file) ||
        parts.some((_, end) => end > 0 && parents.has(parts.slice(0, end).join(SEPARATOR)))
      if (inSkipped) unit.counts[place] = sumOf([unit.counts[place] ?? NO_TESTS, { ...NO_TESTS, skipped: lacking }])
    }
  }
}

/** Takes each machine's runs. `coarse` are the runners that could not be compared test by test. */
export const unitsOf = (machines: Runs) => {
  const byRunner = [...new Set(machines.flat().map(({ runner }) => runner))].map((runner) => {
    const own = machines.map((runs) => runs.filter((run) => run.runner === runner))
    const detail = commonDetail(own.flat())
    const units = lineUp(runner, own, detail)
    fillInSkips(units, own, detail)
    return { runner, detail, units }
  })
  return { units: byRunner.flatMap(({ units }) => units), coarse: byRunner.filter(({ detail }) => detail !== "tests") }
}
