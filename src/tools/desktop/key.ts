import * as Schema from "effect/Schema"
import { keyFields } from "../../domain/desktop/actions.ts"
import { BasedOn } from "../../domain/desktop/Observation.ts"
import { changingTool } from "../Tool.ts"
import { hardwareField } from "./planActions.ts"
import { actionResult, planAction } from "./singleAction.ts"

export const key = changingTool({
  name: "key",
  description: "Press a key or chord in a window.",
  input: Schema.Struct({ basedOn: BasedOn, ...keyFields, hardware: hardwareField }),
  ...actionResult,
  plan: (input) => planAction(input, { kind: "key", ...input }),
})
