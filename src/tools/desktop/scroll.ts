import * as Schema from "effect/Schema"
import { scrollFields } from "../../domain/desktop/actions.ts"
import { BasedOn } from "../../domain/desktop/Observation.ts"
import { changingTool } from "../Tool.ts"
import { hardwareField } from "./planActions.ts"
import { actionResult, planAction } from "./singleAction.ts"

export const scroll = changingTool({
  name: "scroll",
  description: "Scroll an element, or the window.",
  input: Schema.Struct({ basedOn: BasedOn, ...scrollFields, hardware: hardwareField }),
  ...actionResult,
  plan: (input) => planAction(input, { kind: "scroll", ...input }),
})
