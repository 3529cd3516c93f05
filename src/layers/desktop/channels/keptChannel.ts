import * as Clock from "effect/Clock"
import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as Exit from "effect/Exit"
import * as RcRef from "effect/RcRef"
import * as Scope from "effect/Scope"
import type { LinkError } from "../../../domain/desktop/connectionErrors.ts"
import { Caller } from "../../../services/Caller.ts"
import type { Channel } from "./Channel.ts"

/** Less than the helper's own idle time, so that a channel is never used just as its helper leaves. */
const IDLE = "10 minutes"

export interface KeptChannel extends Channel {
  /** Work forked here ends with the channel. */
  readonly scope: Scope.Scope
  readonly close: Effect.Effect<void>
}

/** Keeps one channel to one machine, and opens another when it has broken or idled. Callers share a try and its error. */
export const keptChannel = (open: Effect.Effect<Channel, LinkError, Scope.Scope>, parent: Scope.Scope) => {
  let kept: RcRef.RcRef<KeptChannel, LinkError> | undefined
  let latest: KeptChannel | undefined
  let opener: unknown

  const acquire = Effect.gen(function* () {
    opener = yield* Caller
    const scope = yield* Scope.fork(yield* Effect.scope)
    const channel = yield* Scope.provide(open, scope)
    const isOpen = () => scope.state._tag !== "Closed" && channel.isOpen()
    const exchange: Channel["exchange"] = (id, frame) =>
      Effect.scoped(
        // The reference keeps the channel from idling while the reply is awaited.
        Effect.suspend(() => (kept && isOpen() ? Effect.ignore(RcRef.get(kept)) : Effect.void)).pipe(
          Effect.andThen(channel.exchange(id, frame)),
        ),
      )
    return (latest = { ...channel, scope, isOpen, exchange, close: Scope.close(scope, Exit.void) })
  })

  /** Made without the first caller's services: opening can put a question to whoever calls at that time. */
  const make = Effect.updateContext(RcRef.make({ acquire, idleTimeToLive: IDLE }), (context: Context.Context<never>) =>
    Context.add(Context.pick(Clock.Clock)(context), Scope.Scope, parent),
  )

  return Effect.gen(function* () {
    if (latest?.isOpen()) return latest
    const made = kept ?? (yield* make)
    const ref = (kept ??= made)
    if (latest) yield* ((latest = undefined), RcRef.invalidate(ref))
    const caller = yield* Caller
    return yield* Effect.retry(Effect.scoped(RcRef.get(ref)), {
      // One person's no, or cancelled question, is not the answer of another who waited behind it.
      while: ({ _tag }) => _tag.startsWith("Approval") && opener !== caller,
    })
  })
}
