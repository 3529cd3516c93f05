import * as Struct from "effect/Struct"
import type { Report } from "../Report.ts"
import { findingsOf } from "../reports/runPhrases.ts"
import { redactVariables } from "../variables.ts"
import { toTime } from "../wire/basics.ts"
import type { Absentee } from "../wire/device.ts"
import type { Envelope } from "../wire/envelope.ts"
import type { Lease, LeaseRecord, RunRecord, RunSummary } from "../wire/run.ts"
import { Offer, type Task } from "../wire/task.ts"
import { shownVariables } from "../wording.ts"
import { isUnanswered, publicLease, type RunPlan, type StoredLease } from "./stored.ts"

const OFFERED_KEYS = new Set(Object.keys(Offer.fields))

/** What one machine is told: nothing of other machines, their items or their packs. */
export const offerOf = (task: Task, lease: Lease): Offer => {
  const { sync, items: _all, ...rest } = task
  const { secret_items = {} } = task
  const asGiven = (item: string) => (Object.hasOwn(secret_items, item) ? secret_items[item]! : item)
  const told = Object.fromEntries(Object.entries(rest).filter(([key]) => OFFERED_KEYS.has(key))) as typeof rest
  return {
    requirements: {},
    compare_policy: {},
    ...told,
    ...Struct.pick(lease, ["machine_id", "index", "attempt", "dedupe_key"]),
    deadline: toTime(Date.parse(task.created_at) + task.timeout_ms),
    ...(lease.items && { items: lease.items.map(asGiven) }),
    ...(sync && { sync: { ...sync, packs: sync.packs[lease.machine_id] ?? [] } }),
  }
}

export interface LeaseRow {
  readonly lease: StoredLease
  readonly envelope: Envelope | null
}

const leaseRecord = ({ lease: stored, envelope }: LeaseRow): LeaseRecord => {
  const lease = { ...publicLease(stored), validation_errors: stored.validation_errors ?? [] }
  return stored.reported_late && envelope
    ? { ...lease, envelope: null, late_envelope: envelope }
    : { ...lease, envelope }
}

/** What the judge is given. A machine that the run waited for in vain is absent, not lost: nothing ran there. */
export const recordOf = (
  { task, absent, workers, unmatched = [] }: RunPlan,
  rows: ReadonlyArray<LeaseRow>,
  state: Pick<RunRecord, "cancelled" | "finished_at">,
): RunRecord => {
  const leases = rows.filter(({ lease }) => !(lease.state === "expired" && isUnanswered(lease))).map(leaseRecord)
  const leased = new Set(leases.map((lease) => lease.machine_id))
  const idle = workers
    .filter((worker) => !leased.has(worker.machine_id))
    .map(({ machine_id, machine_name, asleep }): Absentee => ({
      machine_id,
      machine_name,
      reason: asleep ? "offline" : "not_needed",
    }))
  return { task, leases, absent: [...absent, ...idle], ...(unmatched.length > 0 && { unmatched }), ...state }
}

type Summarized = Pick<RunRecord, "task" | "cancelled" | "finished_at"> & { readonly leases: ReadonlyArray<Lease> }

export const summarize = ({ task, leases, cancelled, finished_at }: Summarized, report: Report | null): RunSummary => {
  const latest = [...new Map(leases.map((lease) => [lease.machine_id, lease])).values()]
  return {
    ...Struct.pick(task, [
      "task_id",
      "mode",
      "split",
      "command_argv",
      "project",
      "cwd_rel",
      "base_commit",
      "created_at",
      "index_total",
    ]),
    ...(task.env && { env: redactVariables(task.env) }),
    created_by: task.created_by ?? null,
    finished_at,
    cancelled,
    degraded: leases.some((lease) => lease.state === "expired"),
    status: report?.status ?? "pending",
    reason: report?.reason ?? null,
    ...(report?.failures && { failures: report.failures }),
    ...(report?.flaky && { flaky: report.flaky.length }),
    leases: latest.map((lease) => lease.machine_id),
    lease_states: Object.fromEntries(latest.map((lease) => [lease.machine_id, lease.state])),
    machine_names: latest.map((lease) => lease.machine_name),
  }
}

/** Every word of the search, in any case, must be part of the run's project, command, variables, id, verdict, findings, machines, folder or commit. */
export const matchesSearch = (search: string) => {
  const words = search.toLowerCase().split(/\s+/)
  return (run: RunSummary): boolean => {
    const { command_argv, task_id, status, reason, machine_names, cwd_rel, base_commit, created_by } = run
    const text = [command_argv, task_id, status, reason, machine_names, cwd_rel, base_commit, created_by]
      .concat(run.project?.name ?? [], shownVariables(run.env), findingsOf(run))
      .flat()
      .join(" ")
      .toLowerCase()
    return words.every((word) => text.includes(word))
  }
}
