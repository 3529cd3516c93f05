import * as Result from "effect/Result"
import { type Absentee, areOtherProjects, type Device, Feature } from "../wire/device.ts"
import { osName } from "../wire/requirements.ts"
import { namedMachines, selectMachines } from "../wire/selection.ts"
import type { Task } from "../wire/task.ts"
import { gate, hasFeature } from "./gate.ts"

export interface Choice {
  /** They get the run's offers: at once, or when they wake. */
  readonly chosen: ReadonlyArray<Device>
  readonly absent: ReadonlyArray<Absentee>
  readonly unmatched: ReadonlyArray<string>
}

const canServe = (task: Task, device: Device) =>
  (task.sync !== undefined && hasFeature(device, Feature.sync)) || !areOtherProjects(task.project, device.project)

/** A machine that came online after the dispatcher looked was neither approved nor packed for. */
const wasForeseen = (task: Task, device: Device) =>
  (task.approved_machines?.includes(device.machine_id) ?? true) &&
  (!task.sync || Object.hasOwn(task.sync.packs, device.machine_id) || gate(task, device) !== undefined)

/** Any machine can take any part of such a split. */
export const isShared = ({ split }: Task) => split === "modulo" || split === "queue"

/** Which machines a run asks for, and why each of the others has no part in it. The failure is a text for the caller. */
export const chooseMachines = (task: Task, devices: ReadonlyArray<Device>): Result.Result<Choice, string> =>
  Result.map(selectMachines(devices, task), (selection) => {
    const selected = new Set(selection)
    // A machine that the caller named is never left out for its project.
    const asked = namedMachines(task).length > 0 ? selection : selection.filter((device) => canServe(task, device))
    const foreseen = asked.filter((device) => wasForeseen(task, device))
    const online = foreseen.filter((device) => device.online)
    const waits = task.wait_for_machines && !(isShared(task) && online.some((device) => !gate(task, device)))
    const chosen = waits ? foreseen : online

    const [wanted, taking] = [new Set(asked), new Set(chosen)]
    const reasonFor = (device: Device): Absentee["reason"] => {
      if (wanted.has(device)) return task.online ? "offline_not_asked" : "offline"
      return selected.has(device) ? "other_project" : "not_selected"
    }
    const absent = devices
      .filter((device) => !taking.has(device))
      .map((device) => ({
        machine_id: device.machine_id,
        machine_name: device.machine_name,
        reason: reasonFor(device),
      }))

    const found = new Set(asked.map((device) => osName(device.platform.os)))
    const systems = task.mode === "replicate" && !task.online ? new Set(task.select?.os?.map(osName)) : []
    return { chosen, absent, unmatched: [...systems].filter((os) => !found.has(os)).map((os) => `os ${os}`) }
  })
