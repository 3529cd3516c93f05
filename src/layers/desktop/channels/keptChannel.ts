import * as Effect from "effect/Effect"
import * as Exit from "effect/Exit"
import * as Scope from "effect/Scope"
import * as Semaphore from "effect/Semaphore"
import type { LinkError } from "../../../domain/desktop/connectionErrors.ts"
import type { Channel } from "./Channel.ts"

/** Less than the helper's own idle time, so that a channel is never used just as its helper leaves. */
const IDLE_MINUTES = 10

export interface KeptChannel extends Channel {
  /** Work forked here ends with the channel. */
  readonly scope: Scope.Scope
  readonly close: Effect.Effect<void>
}

/**
 * Keeps one channel to one machine, and opens another when it has broken or idled. It opens in the caller's own
 * fiber, because opening can put a question to that caller. Nothing of a failed try is kept.
 */
export const keptChannel = (open: Effect.Effect<Channel, LinkError, Scope.Scope>, parent: Scope.Scope) => {
  const turn = Semaphore.makeUnsafe(1)
  let current: KeptChannel | undefined
  let lastFailure: LinkError | undefined

  const keep = Effect.fnUntraced(function* (channel: Channel, scope: Scope.Closeable) {
    let closed = false
    let busy = 0
    let idleMinutes = 0
    const close = Effect.suspend(() => {
      closed = true
      return Scope.close(scope, Exit.void)
    })
    const idle = Effect.repeat(Effect.sleep("1 minute"), {
      until: () => busy === 0 && (++idleMinutes >= IDLE_MINUTES || !channel.isOpen()),
    })
    yield* Effect.forkIn(Effect.andThen(idle, Effect.forkIn(close, parent)), scope)
    const kept: KeptChannel = {
      ...channel,
      scope,
      close,
      isOpen: () => !closed && channel.isOpen(),
      exchange: (id, frame) =>
        Effect.suspend(() => {
          busy++
          idleMinutes = 0
          return Effect.ensuring(
            channel.exchange(id, frame),
            Effect.sync(() => busy--),
          )
        }),
    }
    return kept
  })

  const reopen = Effect.fnUntraced(function* (failureBefore: LinkError | undefined) {
    if (current?.isOpen()) return current
    // Callers that queued behind a failed try share its error, or each would wait out a timeout of its own.
    if (lastFailure !== undefined && lastFailure !== failureBefore) return yield* Effect.fail(lastFailure)
    if (current) yield* current.close
    const scope = yield* Scope.fork(parent)
    const channel = yield* open.pipe(
      Scope.provide(scope),
      Effect.tapError((error) =>
        Effect.sync(() => (lastFailure = error._tag.startsWith("Approval") ? undefined : error)),
      ),
      Effect.onError(() => Scope.close(scope, Exit.void)),
    )
    lastFailure = undefined
    return (current = yield* keep(channel, scope))
  })

  return Effect.suspend(() => (current?.isOpen() ? Effect.succeed(current) : turn.withPermits(1)(reopen(lastFailure))))
}
