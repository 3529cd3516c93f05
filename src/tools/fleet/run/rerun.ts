import * as Effect from "effect/Effect"
import { InvalidRun } from "../../../domain/fleet/dispatchErrors.ts"
import { onlyFailures } from "../../../domain/fleet/rerun.ts"
import type { TaskRequest } from "../../../domain/fleet/wire/task.ts"
import { RelayClient } from "../../../services/fleet/RelayClient.ts"

/** The request, for only what did not pass in that run. */
export const failuresOnly = Effect.fnUntraced(function* (request: TaskRequest, taskId: string) {
  const narrowed = onlyFailures(request, yield* (yield* RelayClient).view(taskId))
  return yield* Effect.mapError(
    Effect.fromResult(narrowed),
    (problem) => new InvalidRun({ code: "W2M_BAD_MODE", problem }),
  )
})
