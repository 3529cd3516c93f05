import * as Schema from "effect/Schema"
import { typeFields } from "../../domain/desktop/actions.ts"
import { BasedOn } from "../../domain/desktop/Observation.ts"
import { changingTool } from "../Tool.ts"
import { hardwareField } from "./planActions.ts"
import { actionResult, planAction } from "./singleAction.ts"

export const type = changingTool({
  name: "type",
  description: "Set or add to an element's text and read it back. With no element, type at the focus.",
  input: Schema.Struct({ basedOn: BasedOn, ...typeFields, hardware: hardwareField }),
  ...actionResult,
  plan: (input) => planAction(input, { kind: "type", ...input }),
})
