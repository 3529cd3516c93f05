import * as Order from "effect/Order"
import { redactArgv, withoutDigests } from "../../secrets/redact.ts"
import type { MachineRow, Outcome, Report } from "../Report.ts"
import { redactVariables } from "../variables.ts"
import { PROTOCOL_VERSION } from "../wire/basics.ts"
import type { RunRecord } from "../wire/run.ts"
import { compare } from "./compare.ts"
import { artifactRows, fieldDifference, fileDifferences } from "./compareFiles.ts"
import { gapsOf } from "./coverage.ts"
import { decide, type Evidence } from "./decide.ts"
import { type Execution, executionsOf, thatRan } from "./executions.ts"
import { failedItems } from "./items.ts"
import { notesOn } from "./notes.ts"
import { groupedOutputs } from "./outputs.ts"
import { settleRetries } from "./retries.ts"

const machineRow = (
  { label, lease, outcome, reasons, retried }: Execution,
  output: number | null,
  failed: ReadonlyArray<string> = [],
): MachineRow => ({
  machine_id: lease.machine_id,
  machine_name: lease.machine_name,
  index: lease.index,
  attempt: lease.attempt,
  lease_state: lease.state,
  outcome,
  status: lease.envelope?.status ?? null,
  refusal_reason: lease.refusal_reason ?? lease.envelope?.refusal_reason ?? null,
  exit_code: lease.envelope?.exit_code ?? null,
  reasons,
  label,
  superseded: lease.superseded ?? false,
  ...(retried && { retried }),
  os: lease.envelope?.platform?.os ?? null,
  duration_ms: lease.envelope?.duration_ms ?? null,
  ...(lease.items && { items: lease.items }),
  ...(failed.length > 0 && { failed_items: failed }),
  changed_paths: lease.envelope?.changed_paths ?? [],
  warnings: lease.envelope?.warnings ?? [],
  output,
})

const reportOn = (run: RunRecord, computedAt: string): Report => {
  const { task } = run
  const tries = executionsOf(run)
  const executions = tries.filter(({ retried }) => !retried)
  const { ran, flaky, gaps: retryGaps } = settleRetries(task, tries)
  const count = (wanted: Outcome) => executions.filter(({ outcome }) => outcome === wanted).length
  const judged = run.finished_at !== null && count("unverifiable") === 0
  const replicas = judged && task.mode === "replicate" ? ran : []
  const deeply = task.compare !== "exit_code" && replicas.length > 1

  const comparison = compare(task, judged ? ran : [])
  const tests = judged ? comparison.tests : undefined
  const artifacts = artifactRows(task, judged ? ran : [])
  const differences = [
    ...fieldDifference("exit_code", replicas, ({ envelope }) => String(envelope.exit_code ?? envelope.status)),
    ...comparison.differences,
    ...(deeply ? fileDifferences(task, artifacts, ran) : []),
  ]
  const gaps = judged ? [...gapsOf(run, ran, comparison.by === "tests"), ...retryGaps] : []
  const evidence: Evidence = { run, executions, ran, gaps, tests, differences, flaky, limit: comparison.limit }
  const decision = decide(evidence)
  const { outputs, placeOf } = groupedOutputs(tries)
  const culprits = new Map(
    thatRan(tries)
      .filter(({ outcome }) => outcome === "failed")
      .map((one) => [one.lease, failedItems(one)]),
  )
  const compared = decision.status === "consistent" || decision.status.startsWith("divergent")
  const steps = [
    count("refused") === 0,
    count("unverifiable") === 0,
    judged ? compared : null,
    compared ? differences.length === 0 : null,
  ]

  return {
    protocol_version: PROTOCOL_VERSION,
    task_id: task.task_id,
    ...decision,
    computed_at: computedAt,
    command_argv: redactArgv(task.command_argv),
    ...(task.env && { env: redactVariables(task.env) }),
    mode: task.mode,
    split: task.split,
    compare: comparison.by,
    synced: task.sync !== undefined,
    index_total: task.index_total,
    halt: task.halt,
    write: task.write,
    created_at: task.created_at,
    created_by: task.created_by ?? null,
    cancelled: run.cancelled,
    expected: { base_commit: task.base_commit, base_tree: task.base_tree, command_hash: task.command_hash },
    machines: tries.map((execution) =>
      machineRow(execution, placeOf.get(execution.lease) ?? null, culprits.get(execution.lease)),
    ),
    absent: run.absent.toSorted((a, b) => Order.String(a.machine_name + a.machine_id, b.machine_name + b.machine_id)),
    steps: ["refusal", "anchors", "execution", "comparison"].map((name, step) => ({
      step,
      name,
      passed: run.finished_at === null ? null : (steps[step] ?? null),
    })),
    // Each slice of a machine finds the same.
    anchor_problems: [
      ...new Map(
        executions.flatMap(({ problems }) => problems).map((one) => [one.machine_name + one.anchor, one]),
      ).values(),
    ],
    missing: gaps.flatMap(({ missing }) => missing),
    differences,
    masks: comparison.masks,
    outputs,
    ...(tests && { tests }),
    ...(judged && flaky.length > 0 && { flaky }),
    artifacts,
    notes: [...comparison.notes, ...notesOn(evidence)],
    counts: {
      refused: count("refused"),
      unverifiable: count("unverifiable"),
      ok: count("ok"),
      failed: count("failed"),
      expired: count("expired"),
      cancelled: count("cancelled"),
      pending: count("pending"),
    },
  }
}

/** It walks the report, because as JSON a large suite is tens of megabytes. */
const holdsDigest = (value: unknown): boolean => {
  if (typeof value === "string") return value.includes("[redacted:")
  if (Array.isArray(value)) return value.some(holdsDigest)
  for (const key in value as object)
    if (holdsDigest(key) || holdsDigest((value as Record<string, unknown>)[key])) return true
  return false
}

/**
 * The verdict on a run, as a pure function of its record. The order of the leases does not matter, and time grows
 * linearly with their number and output. The report holds no secret's digest.
 */
export const judge = (run: RunRecord, computedAt: string): Report => {
  const report = reportOn(run, computedAt)
  return holdsDigest(report) ? JSON.parse(withoutDigests(JSON.stringify(report))) : report
}
