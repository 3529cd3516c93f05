import * as Effect from "effect/Effect"
import { InvalidRun } from "../../../domain/fleet/dispatchErrors.ts"
import type { TaskRequest } from "../../../domain/fleet/wire/task.ts"
import { RelayClient } from "../../../services/fleet/RelayClient.ts"

/** The request, for only what did not pass in that run. */
export const failuresOnly = Effect.fnUntraced(function* (request: TaskRequest, taskId: string) {
  // It brings every runner's reader along, and each start of DSH loads the tools.
  const { onlyFailures } = yield* Effect.promise(() => import("../../../domain/fleet/rerun.ts"))
  const narrowed = onlyFailures(request, yield* (yield* RelayClient).view(taskId))
  return yield* Effect.mapError(
    Effect.fromResult(narrowed),
    (problem) => new InvalidRun({ code: "W2M_BAD_MODE", problem }),
  )
})
