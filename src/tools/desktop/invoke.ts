import * as Schema from "effect/Schema"
import { invokeFields } from "../../domain/desktop/actions.ts"
import { BasedOn } from "../../domain/desktop/Observation.ts"
import { changingTool } from "../Tool.ts"
import { actionResult, planAction } from "./singleAction.ts"

export const invoke = changingTool({
  name: "invoke",
  description: "Operate an element through an accessibility pattern, with no mouse or keyboard.",
  input: Schema.Struct({ basedOn: BasedOn, ...invokeFields }),
  ...actionResult,
  plan: (input) => planAction(input, { kind: "invoke", ...input }),
})
