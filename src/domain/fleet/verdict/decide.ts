import { counted } from "../../counted.ts"
import type { Difference, Flaky, Outcome, Report, TestSummary } from "../Report.ts"
import { replayedPackages } from "../runners/goTest.ts"
import { filesWithoutTests } from "../runners/nodeTest.ts"
import { sumOf, totalOf } from "../TestResults.ts"
import type { RunRecord } from "../wire/run.ts"
import { slicesOf, type Task } from "../wire/task.ts"
import { listed } from "../wording.ts"
import type { Gap } from "./coverage.ts"
import type { Execution, Ran } from "./executions.ts"
import { failedItems, skippedItems } from "./items.ts"

export interface Evidence {
  readonly run: RunRecord
  readonly executions: ReadonlyArray<Execution>
  readonly ran: ReadonlyArray<Ran>
  readonly gaps: ReadonlyArray<Gap>
  readonly tests: TestSummary | undefined
  readonly differences: ReadonlyArray<Difference>
  readonly flaky: ReadonlyArray<Flaky>
  /** What could not be compared, and how to get it compared. */
  readonly limit: string
}

type Decision = Pick<Report, "status" | "reason" | "summary">

export const machineNames = (executions: ReadonlyArray<Execution>) => [
  ...new Set(executions.map(({ lease }) => lease.machine_name)),
]
const labels = (executions: ReadonlyArray<Execution>) => listed(executions.map(({ label }) => label))

/** Where the runner does not say which file of a batch failed, the whole batch is named. */
const failure = (execution: Ran) => {
  const items = failedItems(execution)
  const unsure = items.length > 1 && items === execution.lease.items
  return items.length === 0
    ? execution.label
    : `${unsure ? "the batch of " : ""}${listed(items, 5)} on ${execution.label}`
}

/** Replicas run the same tests, so they are counted for one machine. The parts of a split add up. */
const testCounts = (ran: ReadonlyArray<Ran>, split: boolean) => {
  const own = ran.map(({ tests }) => sumOf(tests.runs.map(({ totals }) => totals)))
  const all = split ? [sumOf(own)] : own
  const range = (numbers: ReadonlyArray<number>) => {
    const [least, most] = [Math.min(...numbers), Math.max(...numbers)]
    return { most, from: least < most ? `${least} to ` : "" }
  }
  const [total, skipped] = [range(all.map(totalOf)), range(all.map((counts) => counts.skipped))]
  const flaky = ran.flatMap((one) => one.tests.runs).flatMap(({ cases }) => cases.filter((test) => test.flaky)).length
  return [
    `${total.from}${counted(total.most, "test result")}${all.length > 1 ? " each" : ""}`,
    ...(skipped.most > 0 ? [`${skipped.from}${skipped.most} skipped`] : []),
    ...(flaky > 0 ? [`${flaky} flaky`] : []),
  ].join(", ")
}

const splitFinding = (task: Task, ran: ReadonlyArray<Ran>) => {
  if (task.split !== "queue") return `Each of ${counted(slicesOf(task).length, "slice")} passed exactly once`
  const [items, skipped] = [counted(task.index_total, "item"), new Set(ran.flatMap(skippedItems)).size]
  return skipped === 0
    ? `Each of ${items} passed exactly once`
    : `Of ${items}, ${task.index_total - skipped} passed exactly once and ${skipped} ${skipped === 1 ? "was" : "were"} skipped`
}

/** The files that count as passed by their exit code alone, and are not known to have left early. */
export const untestedFiles = ({ ran, tests }: Pick<Evidence, "ran" | "tests">): Array<string> => [
  ...new Set(
    (tests ? ran : []).flatMap(({ envelope, tests: { transcript } }) =>
      filesWithoutTests(transcript).filter((file) => !envelope.files_left_early?.includes(file)),
    ),
  ),
]

/** The table of verdicts: the first row that applies wins. */
const firstRow = (evidence: Evidence): Decision => {
  const { run, executions, ran, gaps, tests, differences } = evidence
  const verdict = (status: Decision["status"], summary: string): Decision => ({ status, reason: null, summary })
  const partial = (reason: Decision["reason"], summary: string): Decision => ({ status: "partial", reason, summary })
  const split = run.task.mode === "split"
  const ended = (wanted: Outcome) => executions.filter(({ outcome }) => outcome === wanted)
  const [passed, failed] = [
    ran.filter(({ outcome }) => outcome === "ok"),
    ran.filter(({ outcome }) => outcome === "failed"),
  ]

  if (run.finished_at === null) {
    return verdict("pending", `No verdict yet: waiting for ${listed(machineNames(ended("pending"))) || "the relay"}.`)
  }
  if (ended("unverifiable").length > 0) {
    return verdict(
      "unverifiable",
      `Nothing was compared: the anchors of ${listed(machineNames(ended("unverifiable")))} differ or could not be taken.`,
    )
  }

  // In a split a machine may drop out, as long as others did its work.
  const droppedOut = ran.length === 0 || (split ? gaps.some(({ undone }) => undone) : ran.length < executions.length)
  const [lost, refused] = [machineNames(ended("expired")), machineNames(ended("refused"))]
  const [reason, cause]: [Decision["reason"], string] = !droppedOut
    ? ["incomplete", ""]
    : run.cancelled
      ? ["incomplete", "The run was cancelled."]
      : lost.length > 0
        ? ["lost", `Contact with ${listed(lost)} was lost, which is not a test failure.`]
        : refused.length > 0
          ? ["refused", `Refused by ${listed(refused)}.`]
          : ["incomplete", "Not everything ran."]
  const lacks = [cause, ...gaps.map(({ sentence }) => sentence)].filter(Boolean)

  // A slice or an item runs once, so one that fails has failed wherever it ran.
  if (failed.length > 0 && split) {
    const what =
      run.task.split === "queue" ? `Failed: ${listed(failed.map(failure), 5)}.` : `Failed on ${labels(failed)}.`
    return verdict("failed", [what, ...lacks].join(" "))
  }
  if (failed.length > 0 && passed.length === 0) {
    return verdict(
      "failed",
      [`Failed ${lacks.length > 0 ? "wherever it ran" : "everywhere"}: ${labels(failed)}.`, ...lacks].join(" "),
    )
  }
  if (failed.length > 0) {
    return partial("mixed", [`Fails on ${labels(failed)}; passes on ${labels(passed)}.`, ...lacks].join(" "))
  }
  const where = listed(machineNames(ran))
  if (lacks.length > 0) {
    const unproven = ran.some(
      ({ output, tests: { stopped, runs } }) =>
        stopped.length + replayedPackages(output.stdout.text).length > 0 ||
        (tests && runs.every(({ totals }) => totals.passed === 0)),
    )
    return partial(
      reason,
      [...lacks, ...(where ? [`${unproven ? "Exited with 0" : "Passed"} on ${where}.`] : [])].join(" "),
    )
  }

  const withTests = tests ? ` (${testCounts(ran, split)})` : ""
  // Equal counts can hide that each machine skipped another test, so the verdict itself says how far it goes.
  const untested = untestedFiles(evidence).length
  const limit =
    (untested > 0 ? ` ${counted(untested, "file")} reported no test and passed by exit code alone.` : "") +
    (evidence.limit && ` ${evidence.limit}`)
  if (differences.length === 0) {
    const finding = split
      ? `${splitFinding(run.task, ran)}, on ${where}`
      : ran.length === 1
        ? `Passed on ${where}, the only machine asked`
        : `Passed alike on ${where}`
    return verdict("consistent", `${finding}${withTests}.${limit}`)
  }
  if (differences.every(({ explained }) => explained)) {
    return verdict(
      "divergent-platform",
      `Passed on ${where}${withTests}; they differ only as their platforms, toolchains or speeds do.${limit}`,
    )
  }
  const fields = new Set(
    differences.filter(({ explained }) => !explained).map(({ field }) => field.replace(/^artifact .*/s, "artifacts")),
  )
  const differ = `Exited with 0 on ${where}, but they differ in ${listed([...fields])}.`
  return verdict("divergent", fields.has("tests") ? differ + limit : differ)
}

const flakyName = ({ label, items }: Flaky) => (items ? `${listed(items, 5)} on ${label}` : label)

/** A summary holds only our own words and what the caller named, never text from a command. */
export const decide = (evidence: Evidence): Decision => {
  const decision = firstRow(evidence)
  const { flaky, run } = evidence
  const more = [
    ...(flaky.length > 0 && decision.status !== "unverifiable" && decision.status !== "pending"
      ? [`Flaky, passing only on a retry: ${listed(flaky.map(flakyName), 5)}.`]
      : []),
    ...(run.task.rerun_of ? [`This repeated only what did not pass in run ${run.task.rerun_of}.`] : []),
  ]
  return { ...decision, summary: [decision.summary, ...more].join(" ") }
}
