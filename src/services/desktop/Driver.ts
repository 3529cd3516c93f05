import * as Context from "effect/Context"
import type * as Effect from "effect/Effect"
import type { ConnectionError, ResolveError } from "../../domain/desktop/connectionErrors.ts"
import type { Host, HostChoice, ListedHost } from "../../domain/desktop/Host.ts"
import type { DriverOp, OpError, OpParams, OpResult } from "../../domain/desktop/protocol/ops.ts"

export interface RequestOptions {
  /** The operation's deadline on the machine. Default: `helperTimeoutMs`. Connecting has a limit of its own. */
  readonly timeoutMs?: number | undefined
  /** How long the operation takes on purpose. Its deadline is that much later. */
  readonly waitsMs?: number | undefined
  readonly bytes?: Uint8Array | undefined
  /** It only tidies up after an action, so a watcher is not shown it as one. */
  readonly isTidying?: boolean | undefined
}

export interface Answer<Op extends DriverOp> {
  readonly result: OpResult<Op>
  /** An image or a file; empty for other operations. */
  readonly bytes: Uint8Array
}

export type Request<Ops extends DriverOp> = <Op extends Ops>(
  host: Host,
  op: Op,
  params: OpParams<Op>,
  options?: RequestOptions,
) => Effect.Effect<Answer<Op>, OpError<Op> | ConnectionError>

/**
 * Lists, finds, describes, performs, sends input and captures on a machine's desktop. It holds none of the rules
 * about what is stale, how an action is delivered or whether it worked: those are `Desktop`'s.
 */
export class Driver extends Context.Service<
  Driver,
  {
    /** Connects to no desktop. Asks the person about a per-call `ssh` target, once per conversation. */
    readonly resolve: (choice: HostChoice) => Effect.Effect<Host, ResolveError>
    /** Connects when it must. Interrupting it cancels the operation. A changing operation never runs twice. */
    readonly request: Request<DriverOp>
    /** This machine, when it runs Windows, and the configured SSH machines. */
    readonly hosts: Effect.Effect<ReadonlyArray<ListedHost>>
  }
>()("dsh-farhand/Driver") {}
