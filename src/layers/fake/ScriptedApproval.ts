import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import type { Change } from "../../domain/Change.ts"
import { ApprovalDenied } from "../../domain/errors.ts"
import { ApprovalGate } from "../../services/ApprovalGate.ts"

export type Answer = boolean | ((change: Change) => boolean | Effect.Effect<boolean>)

/** An approval gate that answers as told and keeps the questions in `asked`. */
export const scriptedApproval = (answer: Answer) => {
  const asked: Array<Change> = []
  const ask = Effect.fnUntraced(function* (change: Change) {
    asked.push(change)
    const given = typeof answer === "boolean" ? answer : answer(change)
    const yes = typeof given === "boolean" ? given : yield* given
    if (!yes) return yield* new ApprovalDenied({ reason: "the scripted answer was no." })
  })
  return { asked, layer: Layer.succeed(ApprovalGate, { ask }) }
}
