/** A program in a terminal answers some time after the terminal has taken the keys. */
import * as Effect from "effect/Effect"
import type { BatchResult } from "../../../domain/desktop/steps.ts"
import { isTerminal } from "../../../domain/desktop/terminal.ts"

const QUIET_MS = 150
const MAX_LOOKS = 6

const screensIn = ({ snapshot }: BatchResult) => (snapshot?.elements ?? []).filter(isTerminal).map(({ value }) => value)

/** Looks again until the window's terminals have stopped printing, for about a second at most. */
export const withOutput = Effect.fnUntraced(function* (first: BatchResult, lookAgain: Effect.Effect<BatchResult>) {
  let result = first
  for (let looks = 0; looks < MAX_LOOKS && screensIn(result).length > 0; looks++) {
    const before = screensIn(result).join("\0")
    result = yield* Effect.delay(lookAgain, QUIET_MS)
    if (screensIn(result).join("\0") === before) break
  }
  return result
})
