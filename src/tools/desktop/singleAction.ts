import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import type { Action } from "../../domain/desktop/actions.ts"
import { NotApplied, UnknownOutcome } from "../../domain/desktop/errors.ts"
import type { BasedOn } from "../../domain/desktop/Observation.ts"
import { lines, renderStateAfter, renderOutcome } from "../../domain/desktop/rendering.ts"
import { StateAfter, Outcome } from "../../domain/desktop/results.ts"
import { planActions } from "./planActions.ts"

const ActionResult = Schema.Struct({ ...Outcome.fields, ...StateAfter.fields })
type ActionResult = typeof ActionResult.Type

/** The part of their declaration that all tools of one action share. */
export const actionResult = {
  output: ActionResult,
  render: (result: ActionResult) => lines(renderOutcome(result), renderStateAfter(result)),
  audit: ({ observationId, windowId, delivered, confirmed, process }: ActionResult) => ({
    observationId,
    windowId,
    delivered,
    confirmed,
    processBefore: process.before.pid,
    processAfter: process.after?.pid ?? null,
  }),
}

/** A batch of one, whose step's failure is the call's. */
export const planAction = (input: { readonly basedOn: BasedOn; readonly hardware?: boolean }, action: Action) =>
  Effect.map(
    planActions({ basedOn: input.basedOn, hardware: input.hardware, actions: [action] }),
    ({ change, run }) => ({
      change,
      run: Effect.gen(function* () {
        const {
          outcomes: [outcome],
          after,
        } = yield* run
        if (outcome === undefined) return yield* new UnknownOutcome({ detail: "the engine reported no step" })
        if (outcome.ok) return { ...outcome, ...(yield* after) }
        const { error, restored } = outcome
        return yield* Effect.fail(
          restored && error._tag === "NotApplied"
            ? new NotApplied({ detail: `${error.detail}; the old value was put back` })
            : error,
        )
      }),
    }),
  )
