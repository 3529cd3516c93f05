import * as Schema from "effect/Schema"
import { actionTool } from "./declare.ts"
import { host, title } from "./fields.ts"

export const viminaActivate = actionTool({
  name: "vimina_activate",
  description: "Bring a window to the front.",
  input: Schema.Struct({ title, host }),
  action: (input) => ({ kind: "activate", window: input.title }),
})
