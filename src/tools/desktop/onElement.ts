import * as Effect from "effect/Effect"
import type { BasedOn } from "../../domain/desktop/Observation.ts"
import { type ElementChoice, requireElement } from "../../domain/desktop/targets.ts"
import { Observations } from "../../services/desktop/Observations.ts"
import { Settings } from "../../services/Settings.ts"

/** What a read of one observed element sends. Its name is not compared, since for many elements that is the text to read. */
export const onElement = Effect.fnUntraced(function* (input: ElementChoice & { readonly basedOn: BasedOn }) {
  const { config } = yield* Settings
  const basis = yield* (yield* Observations).recall(input.basedOn)
  const { target, elements } = yield* Effect.fromResult(requireElement(basis, input, false))
  return {
    config,
    basis,
    label: elements[0]?.name,
    host: basis.cited.host,
    params: { window: basis.cited.window, target },
  }
})
