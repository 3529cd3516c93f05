import type * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { optional, withDefault } from "../../domain/config/fields.ts"
import { renderDone } from "../../domain/vimina/rendering.ts"
import { Done } from "../../domain/vimina/results.ts"
import type { Prepared, Vimina } from "../../services/vimina/Vimina.ts"
import { viminaChangingTool } from "./declare.ts"
import { clickStyle, host, point } from "./fields.ts"

type Either = ReturnType<Vimina["Service"]["prepare" | "prepareBackgroundClick"]>
type Preparing = Effect.Effect<Prepared<Done, Effect.Error<Effect.Success<Either>["run"]>>, Effect.Error<Either>>

export const viminaClickAt = viminaChangingTool({
  name: "vimina_clickAt",
  description: "Click a point with the real mouse.",
  input: Schema.Struct({
    ...point,
    ...clickStyle,
    backend: withDefault(Schema.Boolean, false, "Click in the background instead. Chromium pages ignore that."),
    window: optional(Schema.String, "Title of the window that must get the click."),
    host,
  }),
  output: Done,
  render: renderDone,
  prepare: (vimina, { x, y, right, dbl, backend, window, host }): Preparing => {
    const click = { at: { x, y }, right, double: dbl, window: window?.trim() }
    return backend
      ? vimina.prepareBackgroundClick({ host }, click)
      : vimina.prepare({ host }, { kind: "click", ...click })
  },
})
