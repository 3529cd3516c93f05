import * as Schema from "effect/Schema"
import { actionTool } from "./declare.ts"
import { coordinate, host } from "./fields.ts"

export const viminaDrag = actionTool({
  name: "vimina_drag",
  description: "Drag with the real mouse's left button.",
  input: Schema.Struct({
    x1: coordinate("From, screen pixel."),
    y1: coordinate("From."),
    x2: coordinate("To, screen pixel."),
    y2: coordinate("To."),
    host,
  }),
  action: ({ x1, y1, x2, y2 }) => ({ kind: "drag", at: { x: x1, y: y1 }, to: { x: x2, y: y2 } }),
})
