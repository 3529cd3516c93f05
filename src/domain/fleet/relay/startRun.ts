import * as Result from "effect/Result"
import { toTime } from "../wire/basics.ts"
import type { Absentee, Device } from "../wire/device.ts"
import { refusal, type RelayRefusal } from "../wire/errors.ts"
import { machineFinder, selectMachines } from "../wire/selection.ts"
import type { Task } from "../wire/task.ts"
import { Board } from "./Board.ts"
import { gate } from "./gate.ts"
import { estimate, type Timings } from "./timings.ts"

const nobodyToRunIt = (paired: ReadonlyArray<Device>, wanted: ReadonlyArray<Device>) => {
  if (paired.length === 0) return "No machine is paired. Start `farhand agent` with a pairing code on each machine."
  if (wanted.length === 0) return "No paired machine matches the selection. `farhand devices` lists them."
  const names = wanted
    .slice(0, 20)
    .map((device) => device.machine_name)
    .join(", ")
  return `Every machine for this run is offline: ${names}. Wake one and check that its agent runs.`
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

/** Chooses a task's machines and makes its first leases. A machine that is offline gets none. */
export const startRun = (
  task: Task,
  {
    devices,
    timings,
    now,
    leaseMs,
  }: { devices: ReadonlyArray<Device>; timings: Timings; now: number; leaseMs: number },
): Result.Result<Board, RelayRefusal> => {
  const selected = selectMachines(devices, task)
  if (Result.isFailure(selected)) return Result.fail(refusal("BAD_REQUEST", selected.failure))
  const wanted = new Set(selected.success)
  const approved = task.approved_machines && new Set(task.approved_machines)
  // A machine that came online after the dispatcher looked was neither approved nor packed for.
  const foreseen = (device: Device) =>
    (approved?.has(device.machine_id) ?? true) &&
    (!task.sync || Object.hasOwn(task.sync.packs, device.machine_id) || gate(task, device) !== undefined)
  const present = new Set(selected.success.filter((device) => device.online && foreseen(device)))
  if (present.size === 0) return Result.fail(refusal("NO_ONLINE_DEVICE", nobodyToRunIt(devices, selected.success)))
  if (task.write && task.require_exclusive_write && present.size > 1) {
    const problem = `require_exclusive_write allows one machine and ${present.size} would run it. Name one.`
    return Result.fail(refusal("WRITE_NOT_EXCLUSIVE", problem))
  }

  const absent = devices
    .filter((device) => !present.has(device))
    .map((device): Absentee => ({
      machine_id: device.machine_id,
      machine_name: device.machine_name,
      reason: wanted.has(device) ? "offline" : "not_selected",
    }))
  const gated = [...present].map((device) => ({ device, unmet: gate(task, device) }))
  const { weights, paceOf } = estimate(timings, task.items ?? [])
  const workers = gated
    .filter(({ unmet }) => !unmet)
    .map(({ device: { machine_id, machine_name, slots = 1 } }) => ({
      machine_id,
      machine_name,
      slots,
      pace: paceOf(machine_id),
    }))
  const board = new Board({ task, workers, absent, weights }, leaseMs)

  const shared = task.split === "modulo" || task.split === "queue"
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
  board.fillSlots(now)
  return Result.succeed(board)
}
