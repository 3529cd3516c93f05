/** A program that outlives its only window is about to end, or to open the next one, as after a login. */
import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import type { BatchResult } from "../../../domain/desktop/steps.ts"
import { pacing } from "./requests.ts"

const PATIENCE_MS = 1000

const showsNothing = ({ closed, process, opened }: BatchResult) => closed && process !== null && opened.length === 0

/** Looks again until it has done either. With no window, it cannot be asked whether it is still at work. */
export const withSuccessor = Effect.fnUntraced(function* (first: BatchResult, lookAgain: Effect.Effect<BatchResult>) {
  const end = (yield* Clock.currentTimeMillis) + PATIENCE_MS
  const pause = yield* pacing
  let result = first
  while (showsNothing(result) && (yield* Clock.currentTimeMillis) < end) {
    const next = yield* Effect.andThen(pause, lookAgain)
    // A look that failed does not unsay that the window has closed.
    if (!next.closed) break
    result = next
  }
  return result
})
