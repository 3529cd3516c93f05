// What of a finished run did not pass, and the request that runs only that.
import * as Result from "effect/Result"
import * as Struct from "effect/Struct"
import { hasMarker } from "../secrets/redact.ts"
import { passes, type Report } from "./Report.ts"
import { executionsOf, type Ran } from "./verdict/executions.ts"
import { unprovenItems } from "./verdict/items.ts"
import { settleRetries } from "./verdict/retries.ts"
import type { RunRecord, RunView } from "./wire/run.ts"
import { slicesOf, type TaskRequest } from "./wire/task.ts"

type Narrowed = Result.Result<TaskRequest, string>

/** A pass leaves its work open if the verdict misses something of it, such as a report. */
const settledBy = ({ missing }: Report) => {
  const gaps = missing.join("\n")
  return ({ outcome, label }: Ran) => outcome === "ok" && !gaps.includes(label)
}

/** The machines that the caller has chosen anew. */
const namedAnew = ({ select }: TaskRequest, { task }: RunRecord) =>
  select?.machines?.join("\n") === task.select?.machines?.join("\n") ? [] : (select?.machines ?? [])

const byMachine = <A>(work: ReadonlyArray<readonly [machineId: string, unit: A]>) =>
  Object.fromEntries([...Map.groupBy(work, ([id]) => id)].map(([id, own]) => [id, own.map(([, unit]) => unit)]))

/** A difference shows only between machines, so all that were compared run again. */
const openMachines = (run: RunRecord, report: Report, ran: ReadonlyArray<Ran>) => {
  const comparesAgain = report.status === "divergent" || report.status === "unverifiable"
  const done = new Set(comparesAgain ? [] : ran.filter(settledBy(report)).map(({ lease }) => lease.machine_id))
  const asked = [...run.leases, ...run.absent.filter(({ reason }) => reason === "offline")]
  return [...new Set(asked.map(({ machine_id }) => machine_id))].filter((id) => !done.has(id))
}

const forMachines = (request: TaskRequest, run: RunRecord, report: Report, ran: ReadonlyArray<Ran>): Narrowed => {
  const machines = namedAnew(request, run).length > 0 ? [] : openMachines(run, report, ran)
  return Result.succeed(machines.length === 0 ? request : { ...request, select: { ...request.select, machines } })
}

const forSlices = (request: TaskRequest, run: RunRecord, report: Report, ran: ReadonlyArray<Ran>): Narrowed => {
  const done = new Set(ran.filter(settledBy(report)).map(({ lease }) => lease.index))
  const open = slicesOf(run.task).filter((index) => !done.has(index))
  const lastOn = new Map(run.leases.map(({ index, machine_id }) => [index, machine_id]))
  const named = namedAnew(request, run)
  const placed = (open.length > 0 ? open : slicesOf(run.task)).map(
    (index, place) => [named[place % named.length] ?? lastOn.get(index), index] as const,
  )
  const assigned = placed.filter((one): one is readonly [string, number] => one[0] !== undefined)
  return assigned.length < placed.length
    ? Result.fail("some of its slices never had a machine. Name the machines to run them on.")
    : Result.succeed({ ...request, index_total: run.task.index_total, assignments: byMachine(assigned) })
}

const forItems = (request: TaskRequest, run: RunRecord, report: Report, ran: ReadonlyArray<Ran>): Narrowed => {
  const { task } = run
  const failed = ran
    .filter(({ outcome }) => outcome === "failed")
    .flatMap((batch) => unprovenItems(task, batch).map((item) => [batch.lease.machine_id, item] as const))
  const isSettled = settledBy(report)
  const done = new Set(
    ran.flatMap((one) => (one.outcome === "failed" || isSettled(one) ? (one.lease.items ?? []) : [])),
  )
  for (const item of [...failed.map(([, item]) => item), ...report.missing]) done.delete(item)
  const open = (task.items ?? []).filter((item) => !done.has(item))
  const items = open.length > 0 ? open : (task.items ?? [])
  if (items.some(hasMarker)) return Result.fail("an item held a secret, which the relay does not keep. Name the items.")
  const pinned = failed.length > 0 && namedAnew(request, run).length === 0
  return Result.succeed({ ...request, items, ...(pinned && { pinned_items: byMachine(failed) }) })
}

/**
 * Narrows a request to the machines, slices or items that did not pass in an earlier run. What failed goes to the
 * machine where it failed, unless the request names other machines. The failure is a text for the caller.
 */
export const onlyFailures = (asked: TaskRequest, { run, aggregate: report }: RunView): Narrowed => {
  const { task } = run
  const narrowed = (): Narrowed => {
    if (report === null) return Result.fail("it has no verdict yet. Wait for that first.")
    if (passes(report.status)) return Result.fail("it passed, so nothing is left to run again.")
    if (asked.mode !== task.mode || Boolean(asked.items) !== (task.split === "queue"))
      return Result.fail("it shared out its work in another way. Give its mode and items again.")
    const request = { ...Struct.omit(asked, ["assignments"]), rerun_of: task.task_id }
    const ran = report.status === "unverifiable" ? [] : settleRetries(task, executionsOf(run)).ran
    return (task.split === "queue" ? forItems : task.split ? forSlices : forMachines)(request, run, report, ran)
  }
  return Result.mapError(narrowed(), (problem) => `run ${task.task_id} cannot be repeated: ${problem}`)
}
