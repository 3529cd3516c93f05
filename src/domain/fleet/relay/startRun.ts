import * as Result from "effect/Result"
import { isSshRun } from "../ssh/runIds.ts"
import { toTime } from "../wire/basics.ts"
import type { Absentee, Device } from "../wire/device.ts"
import { refusal, type RelayRefusal } from "../wire/errors.ts"
import { machineFinder } from "../wire/selection.ts"
import type { Task } from "../wire/task.ts"
import { listed } from "../wording.ts"
import { Board } from "./Board.ts"
import { chooseMachines, isShared } from "./chooseMachines.ts"
import { gate } from "./gate.ts"
import { ItemQueue } from "./ItemQueue.ts"
import type { Worker } from "./stored.ts"
import { estimate, type Timings } from "./timings.ts"

const nobodyToRunIt = (task: Task, absent: ReadonlyArray<Absentee>) => {
  const names = (...reasons: ReadonlyArray<Absentee["reason"]>) =>
    listed(
      absent.filter(({ reason }) => reasons.includes(reason)).map(({ machine_name }) => machine_name),
      20,
    )
  const [offline, elsewhere] = [names("offline", "offline_not_asked"), names("other_project")]
  if (absent.length === 0) return "No machine is paired. Start `farhand agent` with a pairing code on each machine."
  if (offline) {
    return `Every machine for this run is offline: ${offline}. Wake one and check that its agent runs, or add --wait-for-machines (wait_for_machines).`
  }
  if (isSshRun(task.task_id)) return "None of the SSH hosts matches the selection. Name other hosts, or widen it."
  return elsewhere
    ? `Every machine for this run holds another project: ${elsewhere}. Use --sync (sync) with an agent that has --accept-sync.`
    : "No paired machine matches the selection. `farhand devices` lists them."
}

const assignedIndexes = (task: Task, devices: ReadonlyArray<Device>) => {
  const find = machineFinder(devices)
  const indexes = new Map<Device, ReadonlyArray<number>>()
  for (const [name, assigned] of Object.entries(task.assignments ?? {})) {
    const device = Result.getOrThrow(find(name))
    indexes.set(device, [...(indexes.get(device) ?? []), ...assigned])
  }
  return indexes
}

/** A machine's own items, in the batches that a queue of those alone would make. */
const pinnedBatches = (task: Task, worker: Worker) => {
  const [, items = []] = Object.entries(task.pinned_items ?? {}).find(([id]) => id === worker.machine_id) ?? []
  const queue = new ItemQueue({ task: { ...task, items }, workers: [worker], absent: [], weights: null }, new Set())
  const batches: Array<Array<string>> = []
  while (!queue.isEmpty) batches.push(queue.take({ ...worker, pace: 1 }, { workInFlight: 0, speed: 1, fastestPace: 1 }))
  return batches
}

/** Chooses a task's machines and makes its first leases. A machine that is offline gets none, unless the run waits for it. */
export const startRun = (
  task: Task,
  {
    devices,
    timings,
    took = new Map(),
    now,
    leaseMs,
  }: {
    devices: ReadonlyArray<Device>
    timings: Timings
    took?: ReadonlyMap<string, number>
    now: number
    leaseMs: number
  },
): Result.Result<Board, RelayRefusal> => {
  const choice = chooseMachines(task, devices)
  if (Result.isFailure(choice)) return Result.fail(refusal("BAD_REQUEST", choice.failure))
  const { chosen, absent, unmatched } = choice.success
  if (chosen.length === 0) return Result.fail(refusal("NO_ONLINE_DEVICE", nobodyToRunIt(task, absent)))
  if (task.write && task.require_exclusive_write && chosen.length > 1) {
    const problem = `require_exclusive_write allows one machine and ${chosen.length} would run it. Name one.`
    return Result.fail(refusal("WRITE_NOT_EXCLUSIVE", problem))
  }

  const gated = chosen.map((device) => ({ device, unmet: gate(task, device) }))
  const { weights, paceOf } = estimate(timings, task.items ?? [])
  const workers = gated
    .filter(({ unmet }) => !unmet)
    .map(({ device: { machine_id, machine_name, slots = 1, online } }) => ({
      machine_id,
      machine_name,
      slots,
      pace: paceOf(machine_id),
      ...(!online && { asleep: true }),
      ...(took.has(machine_id) && { last_ms: took.get(machine_id)! }),
    }))
  const board = new Board({ task, workers, absent, unmatched, weights }, leaseMs)

  const shared = isShared(task)
  const assigned = assignedIndexes(task, devices)
  for (const { device, unmet } of gated) {
    const indexes = task.split === "explicit" ? (assigned.get(device) ?? []) : shared && !unmet ? [] : [0]
    const refused = unmet && {
      state: "refused" as const,
      refusal_reason: unmet.code,
      message: unmet.message,
      ended_at: toTime(now),
      ...(shared && workers.length > 0 && { superseded: true }),
    }
    for (const index of indexes) board.offer(device, index, now, refused)
  }
  for (let index = 0; task.split === "modulo" && index < task.index_total; index++) {
    const worker = workers[index % workers.length]
    if (worker) board.offer(worker, index, now)
  }
  for (const worker of task.pinned_items ? workers : []) {
    for (const items of pinnedBatches(task, worker))
      board.offer(worker, board.leases.length, now, { items, pinned: true })
  }
  board.fillSlots(now)
  return Result.succeed(board)
}
