import * as Schema from "effect/Schema"
import { actionTool } from "./declare.ts"
import { button, host, point } from "./fields.ts"

export const viminaMouseDown = actionTool({
  name: "vimina_mouseDown",
  description: "Press a mouse button and hold it until vimina_mouseUp.",
  input: Schema.Struct({ ...point, button, host }),
  action: (input) => ({ kind: "mouseDown", at: { x: input.x, y: input.y }, button: input.button }),
})
