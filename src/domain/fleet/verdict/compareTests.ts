// Compares executions by their tests: one by one where the runner names them, else by files, else by totals.
import { counted } from "../../counted.ts"
import { shortened } from "../../shortened.ts"
import { readerOf } from "../runners/transcript.ts"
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
import { countsText } from "./testRemarks.ts"
import { countsDiffer, isUneven, remarkAt, type Unit, unitsOf } from "./testUnits.ts"

const MAX_FINDINGS = 500

type Finding = TestSummary["findings"][number]

export interface TestComparison {
  readonly summary: TestSummary
  readonly differences: ReadonlyArray<Difference>
  readonly notes: ReadonlyArray<string>
  /** For the verdict's own sentence, when a runner did not name each test: that, and the next step. */
  readonly limit: string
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

const MAX_REMARK_CHARS = 200

const shownName = (unit: Unit) => `${testName(unit)}${unit.run ? ` (in run ${unit.run})` : ""}`

/** The remarks of one machine, less those that all have, if that still tells the machines apart. */
const ownRemarks = ({ remarks = [] }: Unit, place: number) => {
  const sets = remarks.map((own) => new Set(own))
  const own = remarks.map((all) => all.filter((remark) => !sets.every((set) => set.has(remark))))
  return (own.some(({ length }) => length > 0) ? own : remarks)[place]?.join(", ")
}

/** How a unit ended on one machine: by its counts, or by its remarks where the counts are alike. */
const outcomeText = (unit: Unit, place: number) => {
  if (!countsDiffer(unit)) return ownRemarks(unit, place) || "none"
  const own = unit.ownSkips?.[place]
  const aside = own === undefined ? "" : ` (${own} in the totals, which count a skipped class or file, not its tests)`
  return countsText(unit.counts[place]) + aside
}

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
  return { test: shownName(unit), finding, statuses: Object.fromEntries(statuses) }
}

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
      .map((unit) => `${shownName(unit)}: ${shortened(outcomeText(unit, place), MAX_REMARK_CHARS)}`)
      .join("; ") + (shown.length > 3 ? `; and ${shown.length - 3} more` : "")
  const values = Object.fromEntries(executions.map(({ lease }, place) => [lease.machine_id, valueAt(place)]))
  return { field: "tests", values, explained: unexplained.length === 0, diffs: [] }
}

/** Holds only our own words, so a runner that we do not know is not named. */
export const limitOf = (runners: ReadonlyArray<string>, moved = false) => {
  if (runners.length === 0) return ""
  const steps = runners.flatMap((name) => {
    const reader = readerOf(name)
    return reader?.verbose ? `${reader.runner} ${reader.verbose}` : []
  })
  const next = steps.length > 0 ? `run ${listed(steps)}` : "use JUnit files"
  return moved
    ? `The runner names no test and its skips stand at other places, so either other tests were skipped or a plugin or config changes their order: to tell which, ${next}.`
    : `The runner does not name each test, so they were not compared one by one. For that, ${next}.`
}

/** Whether a finding or the verdict rests on how the lines that start with `#` were read. */
const commentNotes = (executions: ReadonlyArray<Ran>) => {
  const lines = executions.map(({ tests }) =>
    tests.runs
      .filter(({ headings }) => headings)
      .flatMap(({ cases, headings = [] }) => [
        ...cases.map(({ name }) => name),
        ...headings.flatMap((one) => one.lines),
      ])
      .join("\n"),
  )
  return new Set(lines).size > 1
    ? [
        "tape prints a t.comment as it does a test's name, and such lines differ. One beside another was left out if only " +
          "its numbers or paths differ; any other counts as a name. What a test prints with console.log is not compared.",
      ]
    : []
}

const commandOf = (task: Task, executions: ReadonlyArray<Ran>) =>
  [
    task.command_argv.join(" "),
    ...Object.entries(task.env ?? {}).map(([name, value]) => `${name}=${value}`),
    ...new Set(executions.flatMap(({ tests }) => tests.transcript?.scripts ?? [])),
  ].join("\n")

/** Merges the executions' tests, and finds those that failed, were flaky or did not end alike on every machine. */
export const compareTests = (task: Task, executions: ReadonlyArray<Ran>): TestComparison => {
  const runs = executions.map(({ label, tests }) => ({ label, cases: tests.runs.flatMap(casesOf) }))
  const reporting = task.mode === "split" ? [] : executions.filter(({ tests }) => tests.runs.length > 0)
  const labels = reporting.map(({ label }) => label)
  const { units, coarse } = unitsOf(
    reporting.length > 1 ? reporting.map(({ tests }) => tests.runs) : [],
    commandOf(task, reporting),
  )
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
    limit: limitOf(
      coarse.map(({ runner }) => runner),
      coarse.some(({ moved }) => moved),
    ),
    differences: uneven.length > 0 ? [differenceOf(uneven, reporting)] : [],
    notes: [
      ...coarse.map(({ runner, detail, moved }) => {
        const { byPackage, hidesSkips } = readerOf(runner) ?? {}
        const hidden = hidesSkips ? "a skipped or missing test" : "that each machine skipped another test"
        return (
          `${runner} printed only ${detail === "files" && byPackage ? "packages" : detail}, so those were compared` +
          (moved ? ", with the places of its skips." : `. That can hide ${hidden}.`)
        )
      }),
      ...commentNotes(reporting),
      ...(flaky.length > 0 ? [`${counted(flaky.length, "flaky test")} passed only after a retry.`] : []),
    ],
  }
}
