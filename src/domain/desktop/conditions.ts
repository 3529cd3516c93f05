import * as Result from "effect/Result"
import * as Schema from "effect/Schema"
import { optional } from "../config/fields.ts"
import type { InvalidInput } from "../errors.ts"
import { cleanLabel } from "./labels.ts"
import type { Condition } from "./steps.ts"
import { invalid, selectorFields, WindowChoice, windowRef } from "./targets.ts"

export const ConditionChoice = Schema.Struct({
  kind: Schema.Literals(["element", "window", "foreground"]),
  target: optional(WindowChoice, "The window to watch, for element and foreground."),
  match: optional(
    Schema.Struct({
      ...selectorFields,
      value: Schema.optionalKey(Schema.NonEmptyString),
      title: Schema.optionalKey(Schema.NonEmptyString),
    }),
    "Parts of text, in any case. title is for kind window.",
  ),
  gone: optional(Schema.Boolean, "Wait for the opposite."),
})
export type ConditionChoice = typeof ConditionChoice.Type

export const waitTimeoutField = optional(
  Schema.Int,
  "Clamped to 500..120000. Default: from the config, 10000 unless set.",
)

export const clampWait = (timeoutMs: number): number => Math.min(120_000, Math.max(500, timeoutMs))

/** `own` stands in for a missing `target` where the wait is a step of an action. */
export const conditionOf = (choice: ConditionChoice, own?: WindowChoice): Result.Result<Condition, InvalidInput> => {
  const { kind, target, gone = false } = choice
  const { title, ...selector } = choice.match ?? {}
  const hasSelector = Object.keys(selector).length > 0
  if (kind === "element" && !hasSelector) {
    return invalid("an element condition needs match.name, automationId, controlType or value.")
  }
  if (kind !== "element" && hasSelector) {
    return invalid(`a ${kind} condition takes only title in match. Use kind element to wait for an element.`)
  }
  const named =
    title !== undefined && (kind === "window" || target === undefined) ? { windowTitle: title } : (target ?? own)
  if (named === undefined) return invalid(`a ${kind} condition needs ${kind === "window" ? "match.title" : "target"}.`)
  const window = windowRef(named)
  return Result.succeed(kind === "element" ? { kind, window, selector, gone } : { kind, window, gone })
}

export const conditionWords = (until: Condition): string => {
  const window = `the window ${JSON.stringify(until.window?.title ?? until.window?.windowId ?? until.window)}`
  const subject = until.kind === "element" ? `an element like ${JSON.stringify(until.selector)}` : window
  return cleanLabel(
    `${subject} is ${until.gone ? "no longer " : ""}${until.kind === "foreground" ? "in front" : "there"}`,
    1000,
  )
}
