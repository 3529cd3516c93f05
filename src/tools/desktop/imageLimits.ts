import * as Effect from "effect/Effect"
import { Attachments } from "../../services/Attachments.ts"
import { Settings } from "../../services/Settings.ts"

/** What the caller can be shown; `undefined` for a text-only model or with `imageMode: text`. */
export const visibleImageLimits = Effect.gen(function* () {
  return (yield* Settings).config.imageMode === "text" ? undefined : yield* (yield* Attachments).imageLimits
})
