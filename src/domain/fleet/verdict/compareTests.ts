// Compares executions by their tests: one by one where the runner names them, else by files, else by totals.
import { counted } from "../../counted.ts"
import { shortened } from "../../shortened.ts"
import type { Difference, TestSummary } from "../Report.ts"
import {
  type Counts,
  NO_TESTS,
  sameCounts,
  statusOf,
  sumOf,
  type TestCase,
  type TestRun,
  totalOf,
} from "../TestResults.ts"
import { osName } from "../wire/requirements.ts"
import type { Task } from "../wire/task.ts"
import { listed } from "../wording.ts"
import type { Ran } from "./executions.ts"
import { testName } from "./testsOf.ts"
import { type Unit, unitsOf } from "./testUnits.ts"

const MAX_FINDINGS = 500

type Finding = TestSummary["findings"][number]

export interface TestComparison {
  readonly summary: TestSummary
  readonly differences: ReadonlyArray<Difference>
  readonly notes: ReadonlyArray<string>
}

const asCase = (file: string, name: string, counts: Counts): TestCase => ({
  file,
  name,
  status: statusOf(counts),
  duration_ms: 0,
})

/** A run's tests. Where it does not name them all, each file or its totals stand for the rest. */
const casesOf = ({ runner, detail, cases, files, totals }: TestRun): ReadonlyArray<TestCase> => {
  const failedFiles = new Set(cases.filter(({ status }) => status === "failed").map(({ file }) => file))
  if (detail === "tests" && (failedFiles.size > 0 || totals.failed === 0)) return cases
  const rest = files.length > 0 ? files.map((one) => asCase(one.file, one.file, one)) : [asCase("", runner, totals)]
  return [...cases, ...rest.filter(({ status }) => status !== "failed" || failedFiles.size === 0)]
}

const countsText = (counts: Counts | undefined) => {
  if (counts === undefined) return "absent"
  if (totalOf(counts) === 1) return statusOf(counts)
  const parts = (["passed", "failed", "skipped"] as const).filter((status) => counts[status] > 0)
  return parts.map((status) => `${counts[status]} ${status}`).join(", ") || "no tests"
}

const MAX_REMARK_CHARS = 200

const remarkAt = ({ remarks }: Unit, place: number) => remarks?.[place]!.toSorted().join(", ") ?? ""

const countsDiffer = ({ counts }: Unit) => counts.some((one) => !sameCounts(one ?? NO_TESTS, counts[0] ?? NO_TESTS))

/** How a unit ended on one machine: by its counts, or by its remarks where the counts are alike. */
const outcomeText = (unit: Unit, place: number) =>
  countsDiffer(unit) ? countsText(unit.counts[place]) : remarkAt(unit, place) || "none"

/** `everyone` is 0 in a split, where a test runs once. */
const where = (labels: ReadonlyArray<string>, everyone: number) =>
  everyone < 2 ? listed(labels) : labels.length === everyone ? "every machine" : `${listed(labels)} only`

/** A message stands alone only when every machine gave that very one. */
const messageOf = (seen: ReadonlyArray<{ label: string; test: TestCase }>) => {
  const groups = [...Map.groupBy(seen, ({ test }) => test.message)]
  if (groups.length === 1) return groups[0]![0]
  return groups
    .filter(([message]) => message)
    .slice(0, 3)
    .map(([message, from]) => `(${listed([...new Set(from.map(({ label }) => label))], 3)}) ${message}`)
    .join("; ")
}

const namedFindings = (
  runs: TestSummary["runs"],
  everyone: number,
  units: ReadonlyArray<Unit>,
  labels: ReadonlyArray<string>,
) => {
  const sightings = runs.flatMap(({ label, cases }) =>
    cases.filter(({ status, flaky }) => status === "failed" || flaky).map((test) => ({ label, test })),
  )
  const known = new Map(sightings.length > 0 ? units.map((unit) => [testName(unit), unit.counts]) : [])
  const findings = (flaky: boolean, verb: string, rest = "") =>
    [
      ...Map.groupBy(
        sightings.filter(({ test }) => (test.status !== "failed") === flaky),
        ({ test }) => testName(test),
      ),
    ]
      .slice(0, MAX_FINDINGS)
      .map(([test, seen]): Finding => {
        const elsewhere = known.get(test)?.map((counts, place) => [labels[place], counts ? statusOf(counts) : "absent"])
        const message = messageOf(seen)
        return {
          test,
          finding: `${verb} on ${where([...new Set(seen.map(({ label }) => label))], everyone)}${rest}`,
          statuses: Object.fromEntries([...(elsewhere ?? []), ...seen.map((one) => [one.label, one.test.status])]),
          ...(message && { message }),
        }
      })
  return { failed: findings(false, "fails"), flaky: findings(true, "is flaky", ", and passed after a retry") }
}

const unevenFinding = (unit: Unit, labels: ReadonlyArray<string>): Finding => {
  const { counts } = unit
  const outcomes = labels.map((_, place) => outcomeText(unit, place))
  const having = (wanted: string) => labels.filter((_, place) => outcomes[place] === wanted)
  const values = [...new Set(outcomes)].toSorted((a, b) => Number(a === "none") - Number(b === "none"))
  const finding = values.includes("absent")
    ? `is missing on ${where(having("absent"), labels.length)}`
    : values.every((value) => value === "passed" || value === "skipped")
      ? `is skipped on ${where(having("skipped"), labels.length)}`
      : `has ${values.map((value) => `${shortened(value, MAX_REMARK_CHARS)} on ${listed(having(value))}`).join("; ")}`
  const statuses = labels.map((label, place) => [label, counts[place] ? statusOf(counts[place]) : "absent"])
  return { test: testName(unit), finding, statuses: Object.fromEntries(statuses) }
}

/** A test that passes nowhere is no difference: some versions of a runner list what they filter out, and some do not. */
const isUneven = (unit: Unit) =>
  (countsDiffer(unit) && unit.counts.some((one) => one !== undefined && statusOf(one) !== "skipped")) ||
  (unit.remarks?.some((_, place) => remarkAt(unit, place) !== remarkAt(unit, 0)) ?? false)

/** Each machine has the same tests, and those of one operating system skip the same ones. */
const skippedBySystem = (unit: Unit, systems: ReadonlyArray<string>) =>
  unit.counts.every((one = NO_TESTS, place) => {
    const peer = systems.indexOf(systems[place]!)
    return (
      one.failed === 0 &&
      totalOf(one) === totalOf(unit.counts[0] ?? NO_TESTS) &&
      sameCounts(one, unit.counts[peer] ?? NO_TESTS) &&
      remarkAt(unit, place) === remarkAt(unit, peer)
    )
  })

const differenceOf = (uneven: ReadonlyArray<Unit>, executions: ReadonlyArray<Ran>): Difference => {
  const systems = executions.map(({ envelope }) => osName(envelope.platform?.os ?? ""))
  const unexplained = uneven.filter((unit) => !skippedBySystem(unit, systems))
  const shown = unexplained.length > 0 ? unexplained : uneven
  const valueAt = (place: number) =>
    shown
      .slice(0, 3)
      .map((unit) => `${testName(unit)}: ${shortened(outcomeText(unit, place), MAX_REMARK_CHARS)}`)
      .join("; ") + (shown.length > 3 ? `; and ${shown.length - 3} more` : "")
  const values = Object.fromEntries(executions.map(({ lease }, place) => [lease.machine_id, valueAt(place)]))
  return { field: "tests", values, explained: unexplained.length === 0, diffs: [] }
}

/** Merges the executions' tests, and finds those that failed, were flaky or did not end alike on every machine. */
export const compareTests = (task: Task, executions: ReadonlyArray<Ran>): TestComparison => {
  const runs = executions.map(({ label, tests }) => ({ label, cases: tests.runs.flatMap(casesOf) }))
  const reporting = task.mode === "split" ? [] : executions.filter(({ tests }) => tests.runs.length > 0)
  const labels = reporting.map(({ label }) => label)
  const { units, coarse } = unitsOf(reporting.length > 1 ? reporting.map(({ tests }) => tests.runs) : [])
  const uneven = units.filter(isUneven)
  const { failed, flaky } = namedFindings(runs, labels.length, units, labels)
  const others = uneven
    .filter(({ counts }) => counts.every((one) => !one?.failed))
    .slice(0, MAX_FINDINGS)
    .map((unit) => unevenFinding(unit, labels))

  const totals = sumOf(executions.flatMap(({ tests }) => tests.runs.map((run) => run.totals)))
  return {
    summary: {
      total: totalOf(totals),
      ...totals,
      findings: [...failed, ...others, ...flaky].slice(0, MAX_FINDINGS),
      runs,
    },
    differences: uneven.length > 0 ? [differenceOf(uneven, reporting)] : [],
    notes: [
      ...coarse.map(
        ({ runner, detail }) =>
          `${runner} printed only ${detail === "files" ? (runner === "go test" ? "packages" : "files") : "totals"}, so those were compared. ` +
          "Its verbose form or JUnit files would be compared test by test.",
      ),
      ...(flaky.length > 0 ? [`${counted(flaky.length, "flaky test")} passed only after a retry.`] : []),
    ],
  }
}
