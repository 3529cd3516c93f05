/** Refuses, before anything is sent, a number that a person could not give a control. */
import * as Effect from "effect/Effect"
import { can } from "../../../domain/desktop/rules/delivery.ts"
import { outOfRange, showsOwnNumber, tooFine } from "../../../domain/desktop/rules/ranges.ts"
import * as Stale from "../../../domain/desktop/rules/staleness.ts"
import type { BatchRun } from "./BatchRun.ts"
import { type Found, SHORT_VALUE } from "./delivering.ts"

/** Costs a look, which only a control with a range pays. What else is wrong with the control is left to its guard. */
export const requireInRange = Effect.fnUntraced(function* (
  run: BatchRun,
  { expected, current }: Found,
  value: number,
  how: "typed" | "set",
) {
  if ((current ?? expected.assumed)?.patterns.includes("range-value") === false) return
  const { subject } = yield* run.look({ subject: { key: expected.key, maxValueLength: SHORT_VALUE } })
  if (!subject?.range || subject.blocked || !subject.element.enabled) return
  const { element, range } = subject
  // A field may show its number in other terms, and does its own rounding of what is typed.
  const isText = how === "typed" && element.controlType !== "Slider"
  if (Stale.staleness(expected, element) || (isText && !(can(element, "value") && showsOwnNumber(range)))) return
  const refusal = outOfRange(element, range, value) ?? (isText ? undefined : tooFine(element, range, value))
  if (refusal) return yield* refusal
})
