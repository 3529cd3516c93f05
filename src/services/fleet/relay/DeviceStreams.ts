import * as Context from "effect/Context"
import type * as Effect from "effect/Effect"
import type * as Scope from "effect/Scope"
import type * as Stream from "effect/Stream"
import type { StoredLease } from "../../../domain/fleet/relay/stored.ts"
import type { RelayRefusal } from "../../../domain/fleet/wire/errors.ts"
import type { DeviceEvent } from "../../../domain/fleet/wire/events.ts"
import type { Task } from "../../../domain/fleet/wire/task.ts"
import type { Step } from "./RunStore.ts"

/** The event streams that machines hold open to this process. Nothing sent here is stored. */
export class DeviceStreams extends Context.Service<
  DeviceStreams,
  {
    /** The machine is online once this returns. The stream starts with `ready`. */
    readonly open: (
      machineId: string,
      token: string,
    ) => Effect.Effect<Stream.Stream<DeviceEvent>, RelayRefusal, Scope.Scope>
    /** Tells a lease's machine what its state calls for: the offer, once a stream, or to stop. */
    readonly deliver: (task: Task, lease: StoredLease, cancelled: boolean) => void
    /** Writes a line into the log of a machine's agent. */
    readonly notify: (machineId: string, message: string) => void
    /** Ends the streams, of one machine or of all, whose token no longer holds. */
    readonly recheck: (machineId?: string) => Step
    /** Pings every stream and renews its machine's presence. */
    readonly keepAlive: Step
    readonly count: () => number
  }
>()("dsh-farhand/DeviceStreams") {}
