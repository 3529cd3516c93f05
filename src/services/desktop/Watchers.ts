import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import type { ConnectionError } from "../../domain/desktop/connectionErrors.ts"
import type { HelperFailed, HelperTimeout } from "../../domain/desktop/errors.ts"
import type { Host } from "../../domain/desktop/Host.ts"
import type { WatchedAction } from "../../domain/desktop/watching.ts"

export interface WatchersShape {
  /** While any machine is stopped, it also fails if this one cannot say which it is. */
  readonly refuseIfStopped: (host: Host) => Effect.Effect<void, ConnectionError | HelperFailed | HelperTimeout>
  /** `action` is called only if somebody watches. */
  readonly tell: (host: Host, action: () => WatchedAction) => Effect.Effect<void>
}

/** Each `farhand watch` that shares this state folder, and the stops that were set there. */
export const Watchers = Context.Reference<WatchersShape>("dsh-farhand/Watchers", {
  defaultValue: () => ({ refuseIfStopped: () => Effect.void, tell: () => Effect.void }),
})
