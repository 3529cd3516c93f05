import * as Schema from "effect/Schema"
import { actionTool } from "./declare.ts"
import { button, host, point } from "./fields.ts"

export const viminaMouseUp = actionTool({
  name: "vimina_mouseUp",
  description: "Release a mouse button at a point.",
  input: Schema.Struct({ ...point, button, host }),
  action: (input) => ({ kind: "mouseUp", at: { x: input.x, y: input.y }, button: input.button }),
})
