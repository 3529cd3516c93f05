import * as Struct from "effect/Struct"
import type { Report } from "../Report.ts"
import { toTime } from "../wire/basics.ts"
import type { Absentee } from "../wire/device.ts"
import type { Lease, RunRecord, RunSummary } from "../wire/run.ts"
import { Offer, type Task } from "../wire/task.ts"
import type { RunPlan } from "./stored.ts"

const OFFERED_KEYS = new Set(Object.keys(Offer.fields))

/** What one machine is told: nothing of other machines, their items or their packs. */
export const offerOf = (task: Task, lease: Lease): Offer => {
  const { sync, items: _all, ...rest } = task
  const told = Object.fromEntries(Object.entries(rest).filter(([key]) => OFFERED_KEYS.has(key))) as typeof rest
  return {
    requirements: {},
    compare_policy: {},
    ...told,
    ...Struct.pick(lease, ["machine_id", "index", "attempt", "dedupe_key"]),
    deadline: toTime(Date.parse(task.created_at) + task.timeout_ms),
    ...(lease.items && { items: lease.items }),
    ...(sync && { sync: { ...sync, packs: sync.packs[lease.machine_id] ?? [] } }),
  }
}

export const absentFrom = ({ absent, workers }: RunPlan, leases: ReadonlyArray<Lease>): Array<Absentee> => {
  const leased = new Set(leases.map((lease) => lease.machine_id))
  const spare = workers.filter((worker) => !leased.has(worker.machine_id))
  return [
    ...absent,
    ...spare.map(({ machine_id, machine_name }) => ({ machine_id, machine_name, reason: "not_needed" as const })),
  ]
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
      "cwd_rel",
      "base_commit",
      "created_at",
      "index_total",
    ]),
    created_by: task.created_by ?? null,
    finished_at,
    cancelled,
    degraded: leases.some((lease) => lease.state === "expired"),
    status: report?.status ?? "pending",
    reason: report?.reason ?? null,
    leases: latest.map((lease) => lease.machine_id),
    lease_states: Object.fromEntries(latest.map((lease) => [lease.machine_id, lease.state])),
    machine_names: latest.map((lease) => lease.machine_name),
  }
}
