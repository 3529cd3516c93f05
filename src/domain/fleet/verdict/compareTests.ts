import { counted } from "../../counted.ts"
import { redact } from "../../secrets/redact.ts"
import type { TestSummary } from "../Report.ts"
import type { TestCase } from "../TestResults.ts"
import type { Task } from "../wire/task.ts"
import { listed } from "../wording.ts"
import type { Ran } from "./executions.ts"

const MAX_FINDINGS = 500
const VERBS = { failed: "fails", skipped: "is skipped", absent: "is missing", passed: "passes" }

type Status = keyof typeof VERBS
interface Sighting {
  readonly label: string
  readonly test: TestCase
}

export interface TestComparison {
  readonly summary: TestSummary
  /** Why the tests say less than was asked for. */
  readonly gaps: ReadonlyArray<string>
}

const testName = ({ file, name }: TestCase) => (file === "" || file === name ? name : `${file} > ${name}`)

/** Two tests of one name in one report are told apart by their order. */
const sightingsByTest = (runs: TestSummary["runs"]) => {
  const byTest = new Map<string, Array<Sighting>>()
  for (const { label, cases } of runs) {
    for (const [name, namesakes] of Map.groupBy(cases, testName)) {
      namesakes.forEach((test, place) => {
        const key = place === 0 ? name : `${name} (${place + 1})`
        const sightings = byTest.get(key) ?? []
        if (sightings.push({ label, test }) === 1) byTest.set(key, sightings)
      })
    }
  }
  return byTest
}

const finding = (test: string, sightings: ReadonlyArray<Sighting>, expected: ReadonlyArray<string>) => {
  const statuses = new Map<string, Status>([
    ...expected.map((label) => [label, "absent"] as const),
    ...sightings.map(({ label, test }) => [label, test.status] as const),
  ])
  const labelsOf = (status: Status) => [...statuses].filter((entry) => entry[1] === status).map(([label]) => label)
  const status =
    (["failed", "absent", "skipped"] as const).find((candidate) => labelsOf(candidate).length > 0) ?? "passed"
  const labels = labelsOf(status)
  const where =
    expected.length < 2
      ? listed(labels)
      : labels.length === expected.length
        ? "every machine"
        : `${listed(labels)} only`
  const message = sightings.find((sighting) => sighting.test.message)?.test.message
  return {
    test,
    finding: `${VERBS[status]} on ${where}`,
    statuses: Object.fromEntries(statuses),
    ...(message && { message }),
  }
}

const hasFailed = (sightings: ReadonlyArray<Sighting>) => sightings.some(({ test }) => test.status === "failed")

/** Merges the executions' tests, and finds those that failed or did not end alike on every machine. */
export const compareTests = (task: Task, executions: ReadonlyArray<Ran>): TestComparison => {
  const split = task.mode === "split"
  const runs = executions.map(({ label, envelope: { tests } }) => ({
    label,
    cases: (tests?.cases ?? []).map((test) => (test.message ? { ...test, message: redact(test.message) } : test)),
  }))
  const reporting = runs.filter(({ cases }) => cases.length > 0).map(({ label }) => label)
  const byTest = [...sightingsByTest(runs)]
  const uneven = (sightings: ReadonlyArray<Sighting>) =>
    !split && (sightings.length < reporting.length || new Set(sightings.map(({ test }) => test.status)).size > 1)
  const findings = [
    ...byTest.filter(([, seen]) => hasFailed(seen)),
    ...byTest.filter(([, seen]) => !hasFailed(seen) && uneven(seen)),
  ]
    .slice(0, MAX_FINDINGS)
    .map(([test, sightings]) => finding(test, sightings, split ? [] : reporting))

  // Only a test that names its file can be recognised again.
  const repeated = split ? byTest.filter(([, seen]) => seen.length > 1 && seen[0]?.test.file).map(([test]) => test) : []
  const silent =
    split && reporting.length > 0 ? [] : runs.filter(({ cases }) => cases.length === 0).map(({ label }) => label)
  const unreadable = executions.flatMap(({ label, envelope: { tests } }) =>
    (tests?.unreadable ?? []).map(({ path, problem }) => `${path} of ${label} is unreadable: ${problem}`),
  )
  const gaps = [
    ...unreadable.slice(0, 10),
    ...(silent.length > 0 ? [`no test was reported by ${listed(silent)} in ${listed(task.junit ?? [])}`] : []),
    ...(repeated.length > 0
      ? [`${counted(repeated.length, "test")} ran in more than one slice, such as ${repeated[0]}`]
      : []),
  ]

  const cases = runs.flatMap((run) => run.cases)
  const count = (wanted: Status) => cases.filter(({ status }) => status === wanted).length
  const totals = { total: cases.length, passed: count("passed"), failed: count("failed"), skipped: count("skipped") }
  return { summary: { ...totals, findings, runs }, gaps }
}
