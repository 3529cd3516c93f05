/** A Qt slider that a program sets sends no `actionTriggered`, by which apps tell a person's move from their own. */
import * as Effect from "effect/Effect"
import type { ActionContext } from "./ActionContext.ts"
import { property, read } from "./apps.ts"
import type { Seen } from "./elements.ts"
import { setRange } from "./intoView.ts"
import { pressOn } from "./partedFields.ts"
import type { RealInput } from "./realInput.ts"

/** Sets the value a step short, and takes the last step by a key. */
export const slideByKeys = Effect.fnUntraced(function* (
  context: ActionContext,
  input: RealInput,
  slider: Seen,
  wanted: number,
) {
  const valueOf = (name: string) => read<number>(context.session.reading(), slider.node, property("Value", name))
  const [now = 0, least = 0, most = 0, step] = yield* Effect.all(
    ["CurrentValue", "MinimumValue", "MaximumValue", "MinimumIncrement"].map(valueOf),
  )
  if (wanted === now) return
  const [below, above] = [wanted - (step || 1), wanted + (step || 1)]
  const rises = above > most || (below >= least && wanted > now)
  // A slider may have its keys the other way round.
  for (const key of rises ? ["Up", "Down"] : ["Down", "Up"]) {
    yield* setRange(context, slider, rises ? below : above)
    yield* pressOn(input)(key)
    yield* input.waitForApp
    if ((yield* valueOf("CurrentValue")) === wanted) return
  }
})
