import { counted } from "../../counted.ts"
import type { Difference, Outcome, Report, TestSummary } from "../Report.ts"
import type { RunRecord } from "../wire/run.ts"
import { listed } from "../wording.ts"
import type { Execution, Ran } from "./executions.ts"

export interface Evidence {
  readonly run: RunRecord
  readonly executions: ReadonlyArray<Execution>
  readonly ran: ReadonlyArray<Ran>
  readonly missing: ReadonlyArray<string>
  readonly tests: TestSummary | undefined
  readonly testGaps: ReadonlyArray<string>
  readonly differences: ReadonlyArray<Difference>
}

type Decision = Pick<Report, "status" | "reason" | "summary">

export const machineNames = (executions: ReadonlyArray<Execution>) => [
  ...new Set(executions.map(({ lease }) => lease.machine_name)),
]
const labels = (executions: ReadonlyArray<Execution>) => listed(executions.map(({ label }) => label))

/**
 * The table of verdicts: the first row that applies wins. A summary holds only our own words and machine names,
 * never text from a command.
 */
export const decide = ({ run, executions, ran, missing, tests, testGaps, differences }: Evidence): Decision => {
  const verdict = (status: Decision["status"], summary: string): Decision => ({ status, reason: null, summary })
  const partial = (reason: Decision["reason"], summary: string): Decision => ({ status: "partial", reason, summary })
  const split = run.task.mode === "split"
  const unit = run.task.split === "queue" ? "item" : "slice"
  const ended = (wanted: Outcome) => executions.filter(({ outcome }) => outcome === wanted)
  const [passed, failed] = [
    ran.filter(({ outcome }) => outcome === "ok"),
    ran.filter(({ outcome }) => outcome === "failed"),
  ]
  // In a split a machine may drop out, as long as others did its work.
  const complete = ran.length > 0 && (split ? missing.length === 0 : ran.length === executions.length)
  const gap = split ? ` ${counted(missing.length, unit)} did not get exactly one result.` : ""

  if (run.finished_at === null) {
    return verdict("pending", `No verdict yet: waiting for ${listed(machineNames(ended("pending"))) || "the relay"}.`)
  }
  if (ended("unverifiable").length > 0) {
    return verdict(
      "unverifiable",
      `Nothing was compared: the anchors of ${listed(machineNames(ended("unverifiable")))} differ or could not be taken.`,
    )
  }
  if (complete && passed.length === 0) return verdict("failed", `Failed everywhere: ${labels(failed)}.`)
  if (passed.length > 0 && failed.length > 0) {
    return partial("mixed", `Fails on ${labels(failed)}; passes on ${labels(passed)}.${complete ? "" : gap}`)
  }
  if (!complete) {
    const rest =
      failed.length > 0 ? ` Failed on ${labels(failed)}.` : passed.length > 0 ? ` Passed on ${labels(passed)}.` : ""
    const [lost, refused] = [machineNames(ended("expired")), machineNames(ended("refused"))]
    if (run.cancelled) return partial("incomplete", `The run was cancelled.${gap}${rest}`)
    if (lost.length > 0)
      return partial("lost", `Contact with ${listed(lost)} was lost, which is not a test failure.${gap}${rest}`)
    if (refused.length > 0) return partial("refused", `Refused by ${listed(refused)}.${gap}${rest}`)
    return partial("incomplete", `Not everything ran.${gap}${rest}`)
  }
  const offline = run.absent
    .filter(({ reason }) => reason === "offline")
    .map(({ machine_name }) => machine_name)
    .toSorted()
  if (!split && ran.length === 1 && offline.length > 0) {
    return partial(
      "incomplete",
      `Passed on ${labels(ran)}, but nothing could be compared with it. Offline: ${listed(offline)}.`,
    )
  }
  if (testGaps.length > 0)
    return partial("incomplete", "The command passed, but its JUnit files do not show each test once.")

  const where = listed(machineNames(ran))
  if (differences.length === 0) {
    const withTests = tests ? ` (${counted(tests.total, "test result")})` : ""
    const finding = split
      ? `Each of ${counted(run.task.index_total, unit)} passed exactly once, on ${where}`
      : ran.length === 1
        ? `Passed on ${where}, the only machine asked`
        : `Passed alike on ${where}`
    return verdict("consistent", `${finding}${withTests}.`)
  }
  if (differences.every(({ explained }) => explained)) {
    return verdict(
      "divergent-platform",
      `Passed on ${where}; the output differs only as their platforms or toolchains do.`,
    )
  }
  const fields = new Set(
    differences.filter(({ explained }) => !explained).map(({ field }) => field.replace(/^artifact .*/s, "artifacts")),
  )
  return verdict("divergent", `Exited with 0 on ${where}, but they differ in ${listed([...fields])}.`)
}
