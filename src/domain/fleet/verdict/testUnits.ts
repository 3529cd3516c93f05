// Lines up the tests of several machines, at the finest detail that all of them give.
import { TEST_FILE } from "../runners/nodeTest.ts"
import { ifAny } from "../runners/Reader.ts"
import { readerOf } from "../runners/transcript.ts"
import {
  type Counts,
  countsOf,
  NO_TESTS,
  sameCounts,
  statusOf,
  sumOf,
  type TestCase,
  type TestRun,
  totalOf,
} from "../TestResults.ts"
import { keepsOrder, listedAlike, marksMoved, pairedRuns, type Runs } from "./runOrder.ts"
import { keyOf, SEPARATOR, suitesAreSure, withNamesSettled } from "./testNames.ts"
import { placesIn, remarkOn, summariesOf } from "./testRemarks.ts"
import { testName } from "./testsOf.ts"

/** A test, a file or a runner's totals. Tests of one name are counted together. */
export interface Unit {
  readonly name: string
  readonly file: string
  /** By machine; undefined where it is missing. */
  readonly counts: Array<Counts | undefined>
  /** By machine, what the runner tells beyond the counts, such as a skipped part. Most units have none. */
  remarks?: Array<Array<string>>
  /** By machine, the skips in a runner's totals, where `counts` also has the tests inside what it skipped whole. */
  ownSkips?: Array<number>
  /** Which of its runner's runs it is in, counted from 1, if another has a unit of this name. */
  run?: number
}

const ONE = {
  passed: { ...NO_TESTS, passed: 1 },
  failed: { ...NO_TESTS, failed: 1 },
  skipped: { ...NO_TESTS, skipped: 1 },
}

const commonDetail = (runs: ReadonlyArray<TestRun>): TestRun["detail"] =>
  runs.every(({ detail }) => detail === "tests")
    ? "tests"
    : runs.every(({ detail, files, totals }) => detail !== "totals" && (files.length > 0 || totalOf(totals) === 0))
      ? "files"
      : "totals"

export const remarkAt = ({ remarks }: Unit, place: number): string =>
  keyOf(remarks?.[place]!.toSorted().join(", ") ?? "")

export const countsDiffer = ({ counts }: Unit): boolean =>
  counts.some((one) => !sameCounts(one ?? NO_TESTS, counts[0] ?? NO_TESTS))

/** A test that passes nowhere is left to the totals: some versions of a runner count a skip and do not list it. */
export const isUneven = (unit: Unit): boolean =>
  (countsDiffer(unit) && unit.counts.some((one) => one !== undefined && statusOf(one) !== "skipped")) ||
  (unit.remarks?.some((_, place) => remarkAt(unit, place) !== remarkAt(unit, 0)) ?? false)

const lineUp = (runner: string, machines: Runs, detail: TestRun["detail"], inOrder: boolean) => {
  // A test's identity leaves out what some machine cannot vouch for. Node 20 names no file in its JUnit, for one.
  const byFile =
    detail !== "tests" || machines.every((runs) => runs.some(({ cases }) => cases.some(({ file }) => file !== "")))
  const bySuite = suitesAreSure(machines)
  const fileOf = ({ file }: Pick<TestCase, "file">) => (byFile ? keyOf(file) : "")
  const units: Array<Unit> = []
  const nowhere = machines.map((): Counts | undefined => undefined)
  const known = new Map<string, Map<string, Unit>>()
  const add = (place: number, file: string, name: string, counts: Counts, remarks: Array<string> = []) => {
    const fileKey = fileOf({ file })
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
    for (const remark of remarks) (unit.remarks ??= machines.map(() => []))[place]!.push(remark)
    return unit
  }
  const all = machines.flat()
  // Jest gives no counts for a file, so its totals say what its files do not.
  const withTotals =
    detail === "totals" || all.some((run) => run.detail === "files" && sumOf(run.files).passed !== run.totals.passed)
  // What only some of the machines tell cannot be compared.
  const withMarks = inOrder && all.every((run) => run.marks && run.detail === detail)
  const withExpected = detail !== "tests" && !withMarks && all.every((run) => run.expected_failures !== undefined)
  const unitOf = machines.map((): Array<Unit> => [])
  for (const [place, runs] of machines.entries()) {
    for (const { cases, files, totals, marks = [], expected_failures = 0 } of runs) {
      for (const test of detail === "tests" ? cases : []) {
        const remark = remarkOn(test)
        const unit = add(place, test.file, test.name, ONE[test.status], remark ? [remark] : [])
        unitOf[place]!.push(unit)
      }
      if (detail === "files") for (const { file, ...counts } of files) add(place, file, file, counts)
      if (withMarks) for (const one of marks) add(place, one.file, one.file || runner, NO_TESTS, placesIn(one.marks))
      if (withTotals) add(place, "", runner, totals)
      if (withExpected) add(place, "", runner, NO_TESTS, ifAny(expected_failures, "expected failure"))
    }
  }
  // Tests that share a name and did not all end alike are told apart by their places.
  const isMixed = ({ counts }: Unit) => counts.some((one) => one && one.passed > 0 && one.skipped > 0)
  const paired = machines.every(({ length }) => length < 2)
  const mixed = new Set(inOrder && paired && detail === "tests" ? units.filter(isMixed) : [])
  const tests = mixed.size > 0 ? machines.map((runs) => runs.flatMap(({ cases }) => cases)) : []
  const alike = listedAlike(tests, fileOf)
  for (const [place, own] of tests.entries()) {
    for (const [unit, namesakes] of Map.groupBy(own, (_, at) => unitOf[place]![at]!)) {
      if (!mixed.has(unit) || !alike(fileOf(unit))) continue
      const marks = namesakes.map(({ status }) => (status === "skipped" ? "s" : ".")).join("")
      add(place, unit.file, unit.name, NO_TESTS, placesIn(marks, "occurrence"))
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
      if (inSkipped && detail === "totals") (unit.ownSkips ??= [])[place] = unit.counts[place]?.skipped ?? 0
      if (inSkipped) unit.counts[place] = sumOf([unit.counts[place] ?? NO_TESTS, { ...NO_TESTS, skipped: lacking }])
    }
  }
}

/** Node 20 counts the tests that these leave out as skipped, and later releases do not count them. */
const FILTERED = /--test-(?:name-pattern|skip-pattern|only)\b/

/**
 * Later releases also list a file in which the filter chose no test, as one test that passed. That is no test that Node
 * 20 lacks, as long as it shows a skipped test of its own for each such file.
 */
const withoutEmptiedFiles = (units: ReadonlyArray<Unit>, machines: Runs) => {
  const files = units.filter(({ name, counts }) => TEST_FILE.test(name) && counts.includes(undefined))
  const leftOut = units.filter((unit) => countsDiffer(unit) && !isUneven(unit))
  const accounted = machines.every(
    (_, place) =>
      files.filter(({ counts }) => !counts[place]).length <=
      leftOut.reduce((sum, { counts }) => sum + (counts[place]?.skipped ?? 0), 0),
  )
  const emptied = new Set(accounted ? files : [])
  return units.filter((unit) => !emptied.has(unit))
}

/** The last check: machines that no unit tells apart must also say the same of the run as a whole. */
const summaryUnit = (runner: string, units: ReadonlyArray<Unit>, machines: Runs, command: string): Array<Unit> => {
  const totals = machines.map((runs) => sumOf(runs.map((run) => run.totals)))
  if (totals.some(({ failed }) => failed > 0) || machines.some(({ length }) => length === 0)) return []
  const filtered = FILTERED.test(command)
  const listsSkips = machines
    .flat()
    .every(({ detail, cases, totals }) => detail === "tests" && countsOf(cases).skipped >= totals.skipped)
  const neverRan = listsSkips && !filtered ? units.filter((one) => countsDiffer(one) && !isUneven(one)) : []
  const unit = {
    name: readerOf(runner)?.byPackage ? (machines[0]![0]!.files[0]?.file ?? runner) : runner,
    file: "",
    counts: machines.map(() => totals[0]),
    remarks: summariesOf(machines, filtered).map((summary, place) => [
      ...summary,
      ...neverRan.flatMap((one) => (one.counts[place] ? `${testName(one)} skipped` : [])),
    ]),
  }
  const uneven = units.filter(isUneven)
  const peers = Map.groupBy(machines.keys(), (place) =>
    JSON.stringify(uneven.map((one) => [one.counts[place], remarkAt(one, place)])),
  )
  const differ = (places: Array<number>) => places.some((place) => remarkAt(unit, place) !== remarkAt(unit, places[0]!))
  return [...peers.values()].some(differ) ? [unit] : []
}

/**
 * Takes each machine's runs, and all that is known of how they were started. `coarse` are the runners that could not be
 * compared test by test, and `moved` says that a difference lies in the places of their marks.
 */
export const unitsOf = (machines: Runs, command: string) => {
  const byRunner = [...new Set(machines.flat().map(({ runner }) => runner))].map((runner) => {
    const own = machines.map((runs) => runs.filter((run) => run.runner === runner))
    const numbers = new Map(own[0]!.map((run, place) => [run, place + 1]))
    const groups = pairedRuns(runner, own, command).map((paired) => {
      const runs = withNamesSettled(paired)
      const detail = commonDetail(runs.flat())
      const inOrder = keepsOrder(runner, runs, command)
      const linedUp = lineUp(runner, runs, detail, inOrder)
      const units = FILTERED.test(command) ? withoutEmptiedFiles(linedUp, runs) : linedUp
      fillInSkips(units, runs, detail)
      const run = numbers.get(paired[0]![0]!)!
      const moved = inOrder && marksMoved(runs) && units.some(isUneven)
      return { detail, run, moved, units: [...units, ...summaryUnit(runner, units, runs, command)] }
    })
    const placed = groups.length > 1 ? groups.flatMap(({ units, run }) => units.map((unit) => ({ unit, run }))) : []
    for (const namesakes of Map.groupBy(placed, ({ unit }) => testName(unit)).values())
      if (namesakes.length > 1) for (const { unit, run } of namesakes) unit.run = run
    const detail = (["totals", "files"] as const).find((one) => groups.some((group) => group.detail === one))
    return { runner, detail, moved: groups.some(({ moved }) => moved), units: groups.flatMap(({ units }) => units) }
  })
  return { units: byRunner.flatMap(({ units }) => units), coarse: byRunner.filter(({ detail }) => detail) }
}
