import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import { InvalidRun, NoMachine } from "../../../domain/fleet/dispatchErrors.ts"
import { acceptTask } from "../../../domain/fleet/relay/acceptTask.ts"
import type { Device } from "../../../domain/fleet/wire/device.ts"
import { needsWorkTrees } from "../../../domain/fleet/wire/sync.ts"
import type { Task, TaskRequest } from "../../../domain/fleet/wire/task.ts"
import { RelayClient } from "../../../services/fleet/RelayClient.ts"

// These are the relay's own rules, tried here so that nobody is asked about a run that the relay would turn down.

export const taskOf = Effect.fnUntraced(function* (request: TaskRequest) {
  const accepted = Effect.fromResult(acceptTask(request, yield* Clock.currentTimeMillis))
  return yield* Effect.mapError(accepted, (problem) => new InvalidRun({ code: "W2M_BAD_INDEX", problem }))
})

/** The machines that are to take part: those online, and those that the run waits for. */
export const participants = Effect.fnUntraced(function* (task: Task, devices: ReadonlyArray<Device>) {
  const { startRun } = yield* Effect.promise(() => import("../../../domain/fleet/relay/startRun.ts"))
  const { plan } = yield* Effect.fromResult(startRun(task, { devices, timings: [], now: 0, leaseMs: 0 })).pipe(
    Effect.mapError(({ code, message: problem }) =>
      code === "WRITE_NOT_EXCLUSIVE"
        ? new InvalidRun({ code: "W2M_WRITE_SCOPE", problem })
        : new NoMachine({ problem }),
    ),
  )
  const absent = new Set(plan.absent.map(({ machine_id }) => machine_id))
  return devices.filter(({ machine_id }) => !absent.has(machine_id))
})

/** The `RELAY_REVISION` that a task needs, and for what. */
const revisionFor = (task: Task) => {
  if (task.retry || task.rerun_of) return { revision: 4, needs: "retry and rerun" }
  if (task.sync?.repositories?.attributes) return { revision: 4, needs: "submodules" }
  if (task.env) return { revision: 3, needs: "env" }
  return task.wait_for_machines || task.online || needsWorkTrees(task.sync, task.cwd_rel)
    ? { revision: 2, needs: "several setup steps, setup in a subfolder, clean, online and wait_for_machines" }
    : undefined
}

/** An older relay would drop what it does not know, and run something else than was asked. */
export const requireCapableRelay = Effect.fnUntraced(function* (task: Task) {
  const wanted = revisionFor(task)
  if (!wanted) return
  const { health } = yield* (yield* RelayClient).probe
  if (health === null || (health.revision ?? 0) >= wanted.revision) return
  const problem = `this relay is too old for ${wanted.needs}. Upgrade it.`
  return yield* new InvalidRun({ code: "W2M_BAD_MODE", problem })
})
