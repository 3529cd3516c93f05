import * as Clock from "effect/Clock"
import * as Context from "effect/Context"
import * as Effect from "effect/Effect"

export interface ApprovalWaitsShape {
  /** Notes how long a question of the current conversation stays open, however it ends. */
  readonly during: <A, E>(asking: Effect.Effect<A, E>) => Effect.Effect<A, E>
  /** Gives the present age of what was seen at some time, without those waits. */
  readonly ages: Effect.Effect<(seenAt: number) => number>
}

/**
 * The time that people spent deciding, which ages no observation and no label. The Layers that keep those provide it,
 * so read it in a method, never while building a Layer.
 */
export const ApprovalWaits = Context.Reference<ApprovalWaitsShape>("dsh-farhand/ApprovalWaits", {
  defaultValue: () => ({
    during: (asking) => asking,
    ages: Effect.map(Clock.currentTimeMillis, (now) => (seenAt) => now - seenAt),
  }),
})
