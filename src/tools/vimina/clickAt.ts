import * as Schema from "effect/Schema"
import { optional, withDefault } from "../../domain/config/fields.ts"
import { actionTool } from "./declare.ts"
import { clickStyle, host, point } from "./fields.ts"

export const viminaClickAt = actionTool({
  name: "vimina_clickAt",
  description: "Click a point with the real mouse.",
  input: Schema.Struct({
    ...point,
    ...clickStyle,
    backend: withDefault(Schema.Boolean, false, "Click in the background instead. Chromium pages ignore that."),
    window: optional(Schema.String, "Title of the window that must get the click."),
    host,
  }),
  action: ({ x, y, right, dbl, backend, window }) => ({ kind: "click", at: { x, y }, right, double: dbl, backend, window }),
})
