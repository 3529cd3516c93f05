import * as Effect from "effect/Effect"
import { InvalidRun, NoMachine } from "../../../domain/fleet/dispatchErrors.ts"
import { acceptTask } from "../../../domain/fleet/relay/acceptTask.ts"
import { startRun } from "../../../domain/fleet/relay/startRun.ts"
import type { Device } from "../../../domain/fleet/wire/device.ts"
import type { Task, TaskRequest } from "../../../domain/fleet/wire/task.ts"

// Both are the relay's own rules, tried here so that nobody is asked about a run that the relay would turn down.

export const taskOf = (request: TaskRequest, now: number) =>
  Effect.mapError(
    Effect.fromResult(acceptTask(request, now)),
    (problem) => new InvalidRun({ code: "W2M_BAD_INDEX", problem }),
  )

/** The machines that are wanted and online. */
export const participants = Effect.fnUntraced(function* (task: Task, devices: ReadonlyArray<Device>) {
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
