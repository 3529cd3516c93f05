import * as Schema from "effect/Schema"
import * as Struct from "effect/Struct"
import { passes, Report, TestSummary, Verdict } from "../../../domain/fleet/Report.ts"
import { evidenceText, failuresApart } from "../../../domain/fleet/reports/brief.ts"
import { historyLines, verdictName } from "../../../domain/fleet/reports/phrases.ts"
import { printable } from "../../../domain/fleet/terminalText.ts"
import { Id } from "../../../domain/fleet/wire/basics.ts"
import { untrusted } from "../../../domain/untrusted.ts"
import { FetchedFile, fetchedLine } from "./artifacts.ts"
import { hintFor } from "./hints.ts"

export const TaskId = Id.annotate({ description: "From w2m_run or w2m_history." })

const FROM_REPORT = [
  "reason",
  "summary",
  "machines",
  "counts",
  "differences",
  "notes",
  "masks",
  "absent",
  "anchor_problems",
  "missing",
  "outputs",
  "artifacts",
  "flaky",
  "failures",
] as const

/** Where a run stands. `ok` is true only for a verdict that passes. */
export const RunOutcome = Schema.Struct({
  ok: Schema.Boolean,
  complete: Schema.Boolean,
  task_id: Schema.String,
  state: Schema.Literals([...Verdict.literals, "pending", "timeout", "refused"]),
  state_known: Schema.Boolean,
  /** Each execution's outcome. */
  states: Schema.Array(Schema.String),
  ...Struct.pick(Report.fields, FROM_REPORT),
  tests: Schema.optionalKey(TestSummary.mapFields(Struct.omit(["runs"]))),
  files: Schema.Array(FetchedFile),
  unknown_fields: Schema.Array(Schema.String),
  /** Connections made: 1 unless the link broke. */
  polls: Schema.Int,
  last_state: Schema.optionalKey(Schema.String),
  last_error: Schema.optionalKey(Schema.String),
  note: Schema.optionalKey(Schema.String),
  hint: Schema.optionalKey(Schema.String),
})
export type RunOutcome = typeof RunOutcome.Type

const withHint = (hint: string | undefined) => (hint === undefined ? {} : { hint })

export const outcomeOf = (report: Report): RunOutcome => ({
  ok: passes(report.status),
  complete: report.status !== "pending",
  task_id: report.task_id,
  state: report.status,
  state_known: true,
  states: report.machines.filter(({ retried }) => !retried).map(({ outcome }) => outcome),
  ...Struct.pick(report, FROM_REPORT),
  ...(report.tests && { tests: Struct.omit(report.tests, ["runs"]) }),
  files: [],
  unknown_fields: [],
  polls: 1,
  ...withHint(hintFor(report)),
})

/** For a run of which there is no report. */
export const bareOutcome = (task_id: string, state: RunOutcome["state"], summary: string): RunOutcome => ({
  ok: false,
  complete: false,
  task_id,
  state,
  state_known: true,
  states: [],
  reason: null,
  summary,
  machines: [],
  counts: { refused: 0, unverifiable: 0, ok: 0, failed: 0, expired: 0, cancelled: 0, pending: 0 },
  differences: [],
  notes: [],
  masks: [],
  absent: [],
  anchor_problems: [],
  missing: [],
  outputs: [],
  artifacts: [],
  files: [],
  unknown_fields: [],
  polls: 0,
})

const SHOWN_FILES = 20

export const headline = ({ state, reason, summary, complete, task_id, last_error, ...rest }: RunOutcome) =>
  printable(
    [
      complete ? `Verdict: ${verdictName({ status: state, reason })}.` : "",
      summary,
      ...historyLines(rest),
      task_id && `Run ${task_id}.`,
      last_error,
    ]
      .filter(Boolean)
      .join(" "),
  )

const fileLines = ({ files }: RunOutcome) => files.slice(0, SHOWN_FILES).map(fetchedLine).map(printable)

const evidence = (outcome: RunOutcome) => [evidenceText(outcome), ...fileLines(outcome)].filter(Boolean).join("\n")

/** For a terminal, where the last lines are read first. `alreadySeen` are the executions whose output came live. */
export const closingEvidence = (outcome: RunOutcome, alreadySeen: ReadonlySet<string>) => {
  const [others, failures] = failuresApart(outcome, alreadySeen)
  return [others, ...fileLines(outcome), failures].filter(Boolean).join("\n")
}

export const renderOutcome = (outcome: RunOutcome) => {
  const body = evidence(outcome)
  return [headline(outcome), body && untrusted(body), outcome.hint].filter(Boolean).join("\n")
}

export const auditOutcome = ({ task_id, state, reason }: RunOutcome) => ({ task_id, state, reason })
