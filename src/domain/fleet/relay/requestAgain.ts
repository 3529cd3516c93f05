import * as Result from "effect/Result"
import * as Struct from "effect/Struct"
import { hasMarker } from "../../secrets/redact.ts"
import { stepsOf } from "../setup.ts"
import type { Device } from "../wire/device.ts"
import { announcedBy } from "../wire/sync.ts"
import type { Task, TaskRequest } from "../wire/task.ts"
import { listed } from "../wording.ts"

const BY_HAND = "Start it with `farhand run`."

/** The request that repeats a stored run on the same files, or why the relay no longer can. */
export const requestAgain = (task: Task, devices: ReadonlyArray<Device>): Result.Result<TaskRequest, string> => {
  const { sync, base_tree } = task
  if (
    [task.command_argv, task.items ?? [], Object.values(task.env ?? {}), ...stepsOf(sync?.setup)].flat().some(hasMarker)
  ) {
    return Result.fail(`This run's command held a secret, which the relay does not keep. ${BY_HAND}`)
  }
  const request = Struct.omit(task, [
    "task_id",
    "created_at",
    "split",
    "secret_key",
    "secret_items",
    "approved_machines",
  ])
  if (!sync) return Result.succeed(request)
  // The packs are gone, so only machines that still hold the files can run them.
  const served = devices.filter(({ machine_id }) => Object.hasOwn(sync.packs, machine_id))
  const lacking = served.filter(
    (device) => !(sync.work_tree && announcedBy(device, sync.work_tree).includes(base_tree ?? "")),
  )
  if (lacking.length > 0) {
    const names = listed(lacking.map(({ machine_name }) => machine_name))
    return Result.fail(`This run's files are no longer on ${names}. ${BY_HAND}`)
  }
  const packs = Object.fromEntries(served.map(({ machine_id }) => [machine_id, []]))
  return Result.succeed({ ...request, sync: { ...sync, packs } })
}
