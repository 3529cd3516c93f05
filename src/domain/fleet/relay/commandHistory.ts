// What the relay remembers of one command in one project: what fails, since when, and how long each machine takes.
import { sha256 } from "../../sha256.ts"
import { type Age, isFailure, type MachineRow, type Report } from "../Report.ts"
import { testName } from "../verdict/testsOf.ts"
import type { Task } from "../wire/task.ts"

interface Failure {
  /** Where it failed: a machine's id, a slice's index, or the items that it may lie in. */
  readonly units: ReadonlyArray<string>
  /** A test's name, or else how the command ended. */
  readonly what: string
  readonly isTest: boolean
  readonly age: Age
}

/** The store keeps it as JSON, so a change here must still read what earlier releases wrote. */
export interface CommandHistory {
  /** Every machine that has had a result, with the mean time of its last executions. */
  readonly took: ReadonlyArray<readonly [machineId: string, ms: number]>
  readonly failures: ReadonlyArray<Failure>
  /** There were too many failures to keep, so one that is not listed may still be old. */
  readonly cut?: boolean
}

export const NO_HISTORY: CommandHistory = { took: [], failures: [] }

const MAX_FAILURES = 20_000

/** The packages of a monorepo share their roots, so the folder's name counts too. Slices of another count hold other work. */
export const historyKey = ({ project, command_hash, split, index_total }: Task): string =>
  sha256(
    JSON.stringify([
      [...(project?.roots ?? []).toSorted(), project?.name].join(" "),
      command_hash,
      split === "modulo" || split === "explicit" ? index_total : split,
    ]),
  )

const youngest = (ages: ReadonlyArray<Age | undefined>) =>
  ages.reduce((found, age) => (age && (!found || age.runs < found.runs) ? age : found), undefined)

const withAge = <A>(thing: A, age: Age | undefined): A => (age ? { ...thing, age } : thing)

/** Tells each failure of a verdict as new or old, and gives the history that the next run is held against. */
export const againstHistory = (report: Report, history: CommandHistory): [Report, CommandHistory] => {
  if (report.status === "unverifiable") return [report, history]
  const split = report.mode === "split"
  const unitsOf = (row: MachineRow) => row.items ?? [split ? String(row.index) : row.machine_id]
  const results = report.machines.filter(({ outcome, superseded }) => !superseded && /^(?:ok|failed)$/.test(outcome))
  const casesOn = new Map(report.tests?.runs.map(({ label, cases }) => [label, cases]))
  const before = Map.groupBy(history.failures, ({ what }) => what)
  const took = new Map(history.took)
  const fresh: Age = { new: true, runs: 1, since: report.task_id, since_at: report.created_at }

  const failuresIn = (row: MachineRow) => {
    const units = row.failed_items ?? unitsOf(row)
    const tests = new Set(casesOn.get(row.label)?.flatMap((test) => (test.status === "failed" ? testName(test) : [])))
    const isTest = tests.size > 0
    return (isTest ? [...tests] : [row.reasons[0]?.split(";")[0] ?? ""]).map((what) => {
      // In a split a test runs once, whichever batch holds it.
      const old = before.get(what)?.find((one) => (split && isTest) || one.units.some((unit) => units.includes(unit)))
      const known = old !== undefined || (!history.cut && (split ? took.size > 0 : took.has(row.machine_id)))
      const failure: Failure = {
        units,
        what,
        isTest,
        age: old ? { ...old.age, new: false, runs: old.age.runs + 1 } : fresh,
      }
      return { failure, age: known ? failure.age : undefined }
    })
  }
  const found = new Map(
    results.filter((row) => row.outcome === "failed" && !row.retried).map((row) => [row, failuresIn(row)]),
  )
  const all = [...found.values()].flat()

  // A try that ended before its tests, as in setup, says nothing of those that failed before it.
  const untested = new Set([...found].flatMap(([row, [first]]) => (first?.failure.isTest ? [] : unitsOf(row))))
  const tried = new Set(results.flatMap(unitsOf))
  const kept = history.failures
    .map((one) => ({
      ...one,
      units: one.units.filter((unit) => !tried.has(unit) || (one.isTest && untested.has(unit))),
    }))
    .filter(({ units }) => units.length > 0)
  const failures = [...all.map(({ failure }) => failure), ...kept]
  for (const [machineId, rows] of Map.groupBy(results, ({ machine_id }) => machine_id)) {
    const ms = rows.reduce((total, { duration_ms }) => total + (duration_ms ?? 0), 0) / rows.length
    // A failure often ends early.
    if (!took.has(machineId) || rows.every(({ outcome }) => outcome === "ok")) took.set(machineId, Math.round(ms))
  }
  const next = {
    took: [...took],
    failures: failures.slice(0, MAX_FAILURES),
    ...(failures.length > MAX_FAILURES && { cut: true }),
  }

  // A test that fails on several machines is one failure.
  const distinct = Map.groupBy(all, ({ failure }) => (failure.isTest ? failure.what : failure))
  const ageOf = (some: typeof all = []) => youngest(some.map(({ age }) => age))
  const ages = [...distinct.values()].flatMap((some) => ageOf(some) ?? [])
  if (ages.length === 0) return [report, next]
  const { tests } = report
  const findings = tests?.findings.map((one) =>
    withAge(one, isFailure(one) ? ageOf(distinct.get(one.test)) : undefined),
  )
  const newOnes = ages.filter((age) => age.new).length
  const told: Report = {
    ...report,
    machines: report.machines.map((row) => withAge(row, ageOf(found.get(row)))),
    ...(tests && findings && { tests: { ...tests, findings } }),
    failures: { new: newOnes, old: ages.length - newOnes },
  }
  return [told, next]
}
