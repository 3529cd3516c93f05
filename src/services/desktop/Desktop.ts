import * as Context from "effect/Context"
import type * as Effect from "effect/Effect"
import type { ConnectionError, ResolveError } from "../../domain/desktop/connectionErrors.ts"
import type { Host, HostChoice, ListedHost } from "../../domain/desktop/Host.ts"
import type { HelperOp, OpError, OpParams, OpResult } from "../../domain/desktop/protocol/ops.ts"

export interface RequestOptions {
  /** The operation's deadline on Windows. Default: `helperTimeoutMs`. Connecting has a limit of its own. */
  readonly timeoutMs?: number | undefined
  readonly bytes?: Uint8Array | undefined
}

export interface Answer<Op extends HelperOp> {
  readonly result: OpResult<Op>
  /** An image or a file; empty for other operations. */
  readonly bytes: Uint8Array
}

/** Carries requests to the helper on a Windows machine, over whichever channel reaches it. It approves no operation. */
export class Desktop extends Context.Service<
  Desktop,
  {
    /** Connects to no desktop. Asks the person about a per-call `ssh` target, once per conversation. */
    readonly resolve: (choice: HostChoice) => Effect.Effect<Host, ResolveError>
    /** Connects when it must. Interrupting it cancels the operation. A changing operation never runs twice. */
    readonly request: <Op extends HelperOp>(
      host: Host,
      op: Op,
      params: OpParams<Op>,
      options?: RequestOptions,
    ) => Effect.Effect<Answer<Op>, OpError<Op> | ConnectionError>
    /** This machine, when it runs Windows, and the configured SSH machines. */
    readonly hosts: Effect.Effect<ReadonlyArray<ListedHost>>
  }
>()("dsh-farhand/Desktop") {}
