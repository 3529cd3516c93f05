import * as Result from "effect/Result"
import type { Device } from "./device.ts"
import { osName } from "./requirements.ts"
import type { TaskRequest } from "./task.ts"

type Machine = Pick<Device, "machine_id" | "machine_name" | "platform" | "labels">

const namesOf = (devices: ReadonlyArray<Machine>) =>
  devices
    .slice(0, 20)
    .map((device) => device.machine_name)
    .join(", ") || "none"

/** Finds the one machine of an id or name. The failure is a text for the caller. */
export const machineFinder = <M extends Machine>(devices: ReadonlyArray<M>) => {
  const byId = new Map(devices.map((device) => [device.machine_id, device]))
  const byName = Map.groupBy(devices, (device) => device.machine_name.toLowerCase())
  return (name: string): Result.Result<M, string> => {
    const exact = byId.get(name)
    const [found, ...others] = exact ? [exact] : (byName.get(name.toLowerCase()) ?? [])
    if (!found) return Result.fail(`No paired machine is called ${JSON.stringify(name)}. Paired: ${namesOf(devices)}.`)
    if (others.length === 0) return Result.succeed(found)
    const ids = [found, ...others].map((device) => device.machine_id).join(", ")
    return Result.fail(`Several machines are called ${JSON.stringify(name)}. Use an id: ${ids}.`)
  }
}

type Selecting = Pick<TaskRequest, "select" | "target_machines" | "assignments">

export const namedMachines = ({ select, target_machines, assignments = {} }: Selecting): Array<string> => [
  ...(select?.machines ?? []),
  ...(target_machines ?? []),
  ...Object.keys(assignments),
]

/** The machines that a request wants, online or not, in the order given. */
export const selectMachines = <M extends Machine>(
  devices: ReadonlyArray<M>,
  request: Selecting,
): Result.Result<Array<M>, string> => {
  const { os = [], labels = [] } = request.select ?? {}
  return Result.map(Result.all(namedMachines(request).map(machineFinder(devices))), (found) => {
    const named = new Set(found)
    return devices.filter(
      (device) =>
        (named.size === 0 || named.has(device)) &&
        (os.length === 0 || os.some((name) => osName(name) === osName(device.platform.os))) &&
        labels.every((label) => device.labels?.includes(label)),
    )
  })
}
