import * as Result from "effect/Result"
import * as Schema from "effect/Schema"
import { optional, unlisted } from "../config/fields.ts"
import type { InvalidInput } from "../errors.ts"
import { parseElement } from "./elementText.ts"
import { cleanLabel } from "./labels.ts"
import type { Condition } from "./steps.ts"
import { invalid, selectorFields, WindowChoice, windowChoice, WindowName, windowRef } from "./targets.ts"

const ConditionChoice = Schema.Struct({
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
type ConditionChoice = typeof ConditionChoice.Type

export const waitFields = {
  window: Schema.optionalKey(WindowName),
  element: optional(Schema.NonEmptyString, "A wait takes part of a name, and no id."),
  value: optional(Schema.NonEmptyString, "Part of its value."),
  foreground: Schema.optionalKey(Schema.Boolean),
  gone: optional(Schema.Boolean, "Wait for the opposite."),
  condition: optional(unlisted(ConditionChoice), "In place of the five above."),
  timeoutMs: optional(Schema.Int, "500 to 120000. Default: 10000."),
}
export type WaitChoice = Schema.Struct<typeof waitFields>["Type"]

const nested = (choice: WaitChoice): Result.Result<ConditionChoice, InvalidInput> => {
  const { window, element, value, foreground, gone, condition } = choice
  if (condition) {
    return (window ?? element ?? value ?? foreground ?? gone) === undefined
      ? Result.succeed(condition)
      : invalid("give condition or window, element, value, foreground and gone, not both.")
  }
  const selector = element === undefined ? {} : parseElement(element)
  if (typeof selector === "string") return invalid('a wait takes no id. Give element as a name, or as Type "name".')
  const isElement = (element ?? value) !== undefined
  if (isElement && foreground) return invalid("wait for an element or for the foreground, not both.")
  return Result.succeed({
    kind: isElement ? "element" : foreground ? "foreground" : "window",
    ...(window !== undefined && { target: windowChoice(window) }),
    match: { ...selector, ...(value && { value }) },
    gone: gone ?? false,
  })
}

export const clampWait = (timeoutMs: number): number => Math.min(120_000, Math.max(500, timeoutMs))

const checked = (choice: ConditionChoice, own?: WindowChoice): Result.Result<Condition, InvalidInput> => {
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
  if (named === undefined) return invalid("a wait needs window: a windowId, or part of a title.")
  const window = windowRef(named)
  return Result.succeed(kind === "element" ? { kind, window, selector, gone } : { kind, window, gone })
}

/** `own` stands in for a missing window where the wait is a step of an action. */
export const conditionOf = (choice: WaitChoice, own?: WindowChoice): Result.Result<Condition, InvalidInput> =>
  Result.flatMap(nested(choice), (condition) => checked(condition, own))

export const conditionWords = (until: Condition): string => {
  const window = `the window ${JSON.stringify(until.window?.title ?? until.window?.windowId ?? until.window)}`
  const subject = until.kind === "element" ? `an element like ${JSON.stringify(until.selector)}` : window
  return cleanLabel(
    `${subject} is ${until.gone ? "no longer " : ""}${until.kind === "foreground" ? "in front" : "there"}`,
    1000,
  )
}
