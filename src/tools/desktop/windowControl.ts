import * as Schema from "effect/Schema"
import { windowFields } from "../../domain/desktop/actions.ts"
import { BasedOn } from "../../domain/desktop/Observation.ts"
import { changingTool } from "../Tool.ts"
import { actionResult, planAction } from "./singleAction.ts"

export const windowControl = changingTool({
  name: "window_control",
  description: "Activate, minimize, maximize, restore, move (x, y), resize (width, height) or close a window.",
  input: Schema.Struct({ basedOn: BasedOn, ...windowFields }),
  ...actionResult,
  plan: (input) => planAction(input, { kind: "window_control", ...input }),
})
