import * as Context from "effect/Context"
import type * as Effect from "effect/Effect"
import type * as Stream from "effect/Stream"
import type { AgentStopped } from "../../../domain/fleet/agent/errors.ts"
import type { LinkFailure } from "../../../domain/fleet/LinkFailure.ts"
import type { Profile } from "../../../domain/fleet/wire/device.ts"
import type { Envelope } from "../../../domain/fleet/wire/envelope.ts"
import type { DeviceEvent } from "../../../domain/fleet/wire/events.ts"
import type { Heartbeat, LiveOutput } from "../../../domain/fleet/wire/messages.ts"

type Call<A = void> = Effect.Effect<A, LinkFailure>
/** It pairs first if need be. */
type PairedCall<A> = Effect.Effect<A, LinkFailure | AgentStopped>

/** The agent's side of the wire. It only dials out, and the device's token goes to `url` alone. */
export class RelayLink extends Context.Service<
  RelayLink,
  {
    /** To show: without the certificate that an address may carry. */
    readonly url: string
    /** Known once `hello` has succeeded. */
    readonly machineId: () => string
    /** Gives the relay's heartbeat interval, or undefined for a W2M relay, which has no such route. */
    readonly hello: (profile: Profile) => PairedCall<number | undefined>
    /** Ends only by failing. */
    readonly listen: (onEvent: (event: DeviceEvent) => void) => PairedCall<never>
    /** Whether the relay still wants the lease. */
    readonly heartbeat: (heartbeat: Heartbeat) => Call<boolean>
    readonly sendOutput: (output: LiveOutput) => Call
    readonly sendResult: (envelope: Envelope) => Call
    /** These two ride out a short outage. */
    readonly upload: (sha256: string, taskId: string, file: string) => Call
    readonly download: (sha256: string, file: string) => Call
    /** The frames that callers send to this machine's desktop, and the way back. */
    readonly desktopRequests: Stream.Stream<Uint8Array, LinkFailure>
    readonly desktopReply: (id: number, frame: Uint8Array) => Call
  }
>()("dsh-farhand/RelayLink") {}
