import type * as Effect from "effect/Effect"
import type { OutputChunk } from "../../../domain/fleet/wire/events.ts"
import type { Offer } from "../../../domain/fleet/wire/task.ts"

/** One lease in progress. */
export interface Job {
  readonly offer: Offer
  /** Set in the environment of all that the job starts. */
  readonly marker: string
  readonly cancelled: Effect.Effect<unknown>
  /** Completes once the relay has said that the lease stands. */
  readonly confirmed: Effect.Effect<unknown>
  readonly onOutput: (chunk: OutputChunk) => void
}
