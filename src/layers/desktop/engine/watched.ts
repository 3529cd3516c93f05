import * as Effect from "effect/Effect"
import type * as Exit from "effect/Exit"
import type { ConnectionError } from "../../../domain/desktop/connectionErrors.ts"
import { DriverOps } from "../../../domain/desktop/protocol/ops.ts"
import { type Change, requestAction } from "../../../domain/desktop/watching.ts"
import type { Driver } from "../../../services/desktop/Driver.ts"
import type { WatchersShape } from "../../../services/desktop/Watchers.ts"

/** The driver, but every change is refused while its machine is stopped, and is shown to whoever watches. */
export const watched = (driver: Driver["Service"], watchers: WatchersShape): Driver["Service"] => ({
  ...driver,
  request: (host, op, params, options) => {
    if (!DriverOps[op].changes) return driver.request(host, op, params, options)
    // Every operation can have the errors of a `status`, which the compiler cannot see for a generic one.
    const unlessStopped = watchers.refuseIfStopped(host) as Effect.Effect<void, ConnectionError>
    const sending = Effect.flatMap(unlessStopped, () => driver.request(host, op, params, options))
    // One step may take several of these, so the engine tells of the step.
    if (op === "perform" || options?.isTidying) return sending
    const id = crypto.randomUUID()
    const tell = (exit?: Exit.Exit<unknown, unknown>) =>
      watchers.tell(host, () => requestAction(id, { op, params } as Change, exit))
    return Effect.onExit(Effect.andThen(tell(), sending), tell)
  },
})
