import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { clickFields } from "../../domain/desktop/actions.ts"
import { BasedOn } from "../../domain/desktop/Observation.ts"
import { aimFields, flatAim } from "../../domain/desktop/targets.ts"
import { changingTool } from "../Tool.ts"
import { hardwareField } from "./planActions.ts"
import { actionResult, planAction } from "./singleAction.ts"

export const click = changingTool({
  name: "click",
  description:
    "Click an element, or x and y in screen pixels. Every action takes the latest basedOn of its window, and returns the next one with what changed and opened, so no new read is needed.",
  input: Schema.Struct({ basedOn: BasedOn, ...aimFields, ...clickFields, hardware: hardwareField }),
  ...actionResult,
  plan: (input) =>
    Effect.flatMap(Effect.fromResult(flatAim(input)), (aim) => planAction(input, { kind: "click", ...input, ...aim })),
})
