import * as Order from "effect/Order"
import { redact } from "../../secrets/redact.ts"
import type { Difference, MachineRow, Outcome, Report, TestSummary } from "../Report.ts"
import { shortened } from "../../shortened.ts"
import { PROTOCOL_VERSION } from "../wire/basics.ts"
import type { RunRecord } from "../wire/run.ts"
import { listed, withoutSecrets } from "../wording.ts"
import { captured, STREAMS } from "./captured.ts"
import { artifactRows, fieldDifference, fileDifferences } from "./compareFiles.ts"
import { compareOutput, type OutputComparison } from "./compareOutput.ts"
import { compareTests } from "./compareTests.ts"
import { withoutOneResult } from "./coverage.ts"
import { decide, type Evidence } from "./decide.ts"
import { type Execution, executionsOf, type Ran, thatRan } from "./executions.ts"
import { notesOn } from "./notes.ts"

/** Characters of output in a report: for all groups together, and the least and the most for one stream. */
const OUTPUT_BUDGET = { all: 1_000_000, least: 500, most: 64_000 }

/** Executions whose output counts as the same share a group; where output is not compared, that takes equal bytes. */
const groupedOutputs = (executions: ReadonlyArray<Ran>, comparisons: ReadonlyArray<OutputComparison>) => {
  const groups = [
    ...Map.groupBy(executions, (execution) => {
      const { outcome, envelope } = execution
      const hashes = [envelope.stdout_sha256, envelope.stderr_sha256]
      return JSON.stringify([
        outcome,
        comparisons.length > 0 ? comparisons.map(({ keyOf }) => keyOf(execution)) : hashes,
      ])
    }).values(),
  ]
  const limit = Math.max(
    OUTPUT_BUDGET.least,
    Math.min(OUTPUT_BUDGET.most, Math.floor(OUTPUT_BUDGET.all / groups.length)),
  )
  const outputs = groups.map((members) => {
    const [stdout = "", stderr = ""] = STREAMS.map(
      (stream) => members[0] && shortened(redact(captured(members[0].envelope, stream).shown), limit),
    )
    return { labels: members.map(({ label }) => label), stdout, stderr }
  })
  return { outputs, placeOf: new Map(groups.flatMap((members, place) => members.map(({ lease }) => [lease, place]))) }
}

const machineRow = ({ label, lease, outcome, reasons }: Execution, output: number | null): MachineRow => ({
  machine_id: lease.machine_id,
  machine_name: lease.machine_name,
  index: lease.index,
  attempt: lease.attempt,
  lease_state: lease.state,
  outcome,
  status: lease.envelope?.status ?? null,
  refusal_reason: lease.refusal_reason ?? lease.envelope?.refusal_reason ?? null,
  exit_code: lease.envelope?.exit_code ?? null,
  reasons: reasons.map(redact),
  label,
  superseded: lease.superseded ?? false,
  os: lease.envelope?.platform?.os ?? null,
  duration_ms: lease.envelope?.duration_ms ?? null,
  ...(lease.items && { items: lease.items }),
  changed_paths: lease.envelope?.changed_paths ?? [],
  warnings: lease.envelope?.warnings ?? [],
  output,
})

const testDifferences = (tests: TestSummary | undefined, executions: ReadonlyArray<Ran>): Array<Difference> => {
  const uneven = tests?.findings.filter(({ statuses }) => new Set(Object.values(statuses)).size > 1) ?? []
  const states = ({ label }: Ran) => uneven.map(({ test, statuses }) => `${test}: ${statuses[label] ?? "absent"}`)
  return fieldDifference(
    "tests",
    executions,
    (one) => listed(states(one), 3),
    (one) => states(one).join(),
  )
}

/**
 * The verdict on a run, as a pure function of its record. The order of the leases does not matter, and
 * time grows linearly with their number and output.
 */
export const judge = (run: RunRecord, computedAt: string): Report => {
  const { task } = run
  const executions = executionsOf(run)
  const ran = thatRan(executions)
  const count = (wanted: Outcome) => executions.filter(({ outcome }) => outcome === wanted).length
  const judged = run.finished_at !== null && count("unverifiable") === 0
  const replicas = judged && task.mode === "replicate" ? ran : []
  const deeply = task.compare !== "exit_code" && replicas.length > 1

  const tests = judged && task.junit?.length ? compareTests(task, ran) : undefined
  const artifacts = artifactRows(task, judged ? ran : [])
  const comparisons = deeply && !task.junit?.length ? STREAMS.map((stream) => compareOutput(task, stream, ran)) : []
  const differences = [
    ...fieldDifference("exit_code", replicas, ({ envelope }) => String(envelope.exit_code ?? envelope.status)),
    ...comparisons.flatMap(({ difference }) => difference ?? []),
    ...(deeply ? [...testDifferences(tests?.summary, ran), ...fileDifferences(task, artifacts, ran)] : []),
  ]
  const missing = judged ? withoutOneResult(task, ran) : []
  const evidence: Evidence = {
    run,
    executions,
    ran,
    missing,
    tests: tests?.summary,
    testGaps: tests?.gaps ?? [],
    differences,
  }
  const decision = decide(evidence)
  const { outputs, placeOf } = groupedOutputs(ran, comparisons)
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
    command_argv: withoutSecrets(task.command_argv),
    mode: task.mode,
    split: task.split,
    compare: task.junit?.length && task.compare !== "exit_code" ? "tests" : (task.compare ?? "text"),
    synced: task.sync !== undefined,
    index_total: task.index_total,
    halt: task.halt,
    write: task.write,
    created_at: task.created_at,
    created_by: task.created_by ?? null,
    cancelled: run.cancelled,
    expected: { base_commit: task.base_commit, base_tree: task.base_tree, command_hash: task.command_hash },
    machines: executions.map((execution) => machineRow(execution, placeOf.get(execution.lease) ?? null)),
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
    missing,
    differences,
    masks: [...new Set(comparisons.flatMap(({ masks }) => masks))],
    outputs,
    ...(tests && { tests: tests.summary }),
    artifacts,
    notes: [...comparisons.flatMap(({ note }) => note ?? []), ...notesOn(evidence)],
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
