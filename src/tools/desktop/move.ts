import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { moveFields } from "../../domain/desktop/actions.ts"
import { BasedOn } from "../../domain/desktop/Observation.ts"
import { aimFields, flatAim } from "../../domain/desktop/targets.ts"
import { changingTool } from "../Tool.ts"
import { hardwareField } from "./planActions.ts"
import { actionResult, planAction } from "./singleAction.ts"

export const move = changingTool({
  name: "move",
  description: "Move the pointer to an element or point, or drag from it.",
  input: Schema.Struct({ basedOn: BasedOn, ...aimFields, ...moveFields, hardware: hardwareField }),
  ...actionResult,
  plan: (input) =>
    Effect.flatMap(Effect.fromResult(flatAim(input)), (aim) => planAction(input, { kind: "move", ...input, ...aim })),
})
