import * as Schema from "effect/Schema"
import { actionTool } from "./declare.ts"
import { host, point } from "./fields.ts"

export const viminaMoveMouse = actionTool({
  name: "vimina_moveMouse",
  description: "Move the real pointer.",
  input: Schema.Struct({ ...point, host }),
  action: ({ x, y }) => ({ kind: "move", at: { x, y } }),
})
