import * as Schema from "effect/Schema"
import { clickFields } from "../../domain/desktop/actions.ts"
import { BasedOn } from "../../domain/desktop/Observation.ts"
import { pointFields } from "../../domain/desktop/targets.ts"
import { changingTool } from "../Tool.ts"
import { hardwareField } from "./planActions.ts"
import { actionResult, planAction } from "./singleAction.ts"

export const click = changingTool({
  name: "click",
  description:
    "Click an element, or a point in screen pixels. Like every action, it returns the new observation, what changed and what opened, so no new read is needed.",
  input: Schema.Struct({
    basedOn: BasedOn,
    target: Schema.Struct(pointFields),
    ...clickFields,
    hardware: hardwareField,
  }),
  ...actionResult,
  plan: (input) => planAction(input, { kind: "click", ...input, ...input.target }),
})
