/** Many apps check a field's text, and take it, when the field is left. What a step does to that field. */
import { createHmac, randomUUID } from "node:crypto"
import { centreOf, contains, overlap } from "../geometry.ts"
import { redactValue } from "../labels.ts"
import type { RawStep } from "../protocol/calls.ts"
import type { FieldChecks, Inspection } from "../protocol/looks.ts"
import type { Element, Rect } from "../protocol/shapes.ts"
import type { Step, StepOf } from "../steps.ts"
import { can, has, is } from "./delivery.ts"
import { unitOf } from "./typing.ts"

/** A text that a field has shown. */
export interface TypedText extends Pick<StepOf<"type">, "secret"> {
  readonly field: Element
  readonly checks: FieldChecks | undefined
  /** The key of its digests, which may be kept where no text may. */
  readonly salt: string
  /** Its old or new text is a secret, so its digests could be used to test guesses. */
  readonly showsSecret?: boolean
  /** Digests of what the field held before, and of that without its number. */
  readonly old: { readonly text: string; readonly unit: string } | undefined
  readonly hadErrorIcon: boolean
  readonly hasErrorIcon: boolean
  readonly gridRow?: Rect | undefined
  /** A command has run since, which may empty the field at any time. */
  readonly isSubmitted?: boolean | undefined
}

export const digestOf = ({ salt }: Pick<TypedText, "salt">, data: string | Uint32Array): string =>
  createHmac("sha256", salt).update(data).digest("base64url")

export const typedText = (
  before: Inspection | undefined,
  { element, checks = before?.checks, hasErrorIcon, gridRow }: Inspection,
): TypedText => {
  const salt = randomUUID()
  const old = checks && before?.element.value
  return {
    field: element,
    checks,
    salt,
    showsSecret: checks !== undefined && [old, element.value].some((text = "") => redactValue(element, text) !== text),
    old: old === undefined ? undefined : { text: digestOf({ salt }, old), unit: digestOf({ salt }, unitOf(old)) },
    hadErrorIcon: before?.hasErrorIcon === true,
    hasErrorIcon: hasErrorIcon === true,
    gridRow,
  }
}

/** What a step does to the field that was typed in last. One that `submits` may make the app use its values. */
export type Move = "leaves" | "submits" | "edits" | "dismisses" | "none"

const EDITING_CHORD = /^([acvxyz]|\w{2,})$/

const moveOfKey = ({ chord: { modifiers, key } }: StepOf<"key">): Move => {
  const name = ("char" in key ? key.char : key.name).toLowerCase()
  if (name === "tab") return "leaves"
  if (name === "esc") return "dismisses"
  const isCommand = modifiers.includes("alt") || (modifiers.includes("ctrl") && !EDITING_CHORD.test(name))
  return name === "enter" || isCommand ? "submits" : "edits"
}

export const moveOf = (step: Step): Move => {
  switch (step.kind) {
    case "key":
      return moveOfKey(step)
    case "type":
      return "leaves"
    case "click":
    case "invoke":
      return "submits"
    case "window":
      return step.action === "close" ? "submits" : "none"
    default:
      return "none"
  }
}

/** The steps that raw input comes to, as far as they may fill or leave a field. */
export const stepsOf = (raw: ReadonlyArray<RawStep>): Array<Step> =>
  raw.flatMap((step): Array<Step> => {
    if (step.kind === "text") return [{ kind: "type", text: step.text, mode: "insert" }]
    if (step.kind === "keys") return step.chords.map((chord) => ({ kind: "key", chord }))
    return step.kind === "click" && step.at ? [{ kind: "click", target: step.at }] : []
  })

export const isCommand = ({ controlType }: Pick<Element, "controlType">): boolean =>
  ["Button", "SplitButton", "MenuItem", "Hyperlink"].includes(controlType)

export const sparesFocus = (target: Pick<Element, "controlType" | "traits">): boolean =>
  target.controlType === "MenuItem" || target.controlType === "Menu" || has(target, "sparesFocus")

/** Anything else a driver may have to click to give it the focus. */
export const canBeFocusedFirst = (target: Element): boolean =>
  target.controlType === "Button" && can(target, "invoke") && !can(target, "value") && !sparesFocus(target)

/** A step, as it concerns a field that has not been left yet. */
export interface Occasion {
  readonly move: Move
  readonly pressesCommand: boolean
  /** That command takes no focus. */
  readonly sparesFocus: boolean
  /** What the driver saw of the focus that the step gave to another control. */
  readonly tookFocus: boolean | undefined
  /** A dialog blocked the field already, so the step went to that dialog. */
  readonly wasBlocked: boolean
}

/** A field and its window after a step. */
export interface FieldSight {
  /** Absent when the field has gone. */
  readonly now: Inspection | undefined
  readonly isBlocked: boolean
  readonly isBehind: boolean
  readonly isClosed: boolean
}

/** A grid's current cell has the focus also when its text has been taken. */
export const isClosedCell = ({ element, editorClosed }: Inspection): boolean =>
  editorClosed === true || has(element, "closedCell")

/** A grid has one editor, which a step that leaves a cell may move to the next. A property grid also renames it. */
export const servesAnother = ({ field, gridRow }: TypedText, { controlType, name, rect }: Element, move: Move) =>
  (move === "leaves" || move === "submits") &&
  controlType === "Edit" &&
  !overlap(rect, field.rect) &&
  (gridRow !== undefined || name !== field.name)

/** The cell or the grid's entry that lies where an editor was. Another field there is no heir to its text. */
export const cellUnder = ({ field: { rect } }: TypedText, elements: ReadonlyArray<Element>): Element | undefined =>
  elements.findLast(
    (element) =>
      (has(element, "closedCell") || element.controlType === "TreeItem") && contains(element.rect, centreOf(rect)),
  )

/** The text is not known where it was typed by another process, and the field has not been read since. */
const isAsTyped = ({ field }: TypedText, { element }: Inspection) =>
  field.value === undefined || element.value === field.value

/** A window that is not in front has no focus to ask for. Only the next control can show that it has taken it. */
const focusOf = ({ checks }: TypedText, now: Inspection, isBehind: boolean, occasion: Occasion) => {
  if (occasion.sparesFocus || occasion.tookFocus === false) return "held"
  if (isClosedCell(now)) return "left"
  if (is(now.element, "focused")) return "held"
  return isBehind && !checks?.needsRealFocus && !occasion.tookFocus ? "unseen" : "left"
}

/**
 * What a step came to for a field that had not been left.
 * - `untouched`, `edited`: the step did not try to leave it.
 * - `left`: the app has had its say, and the field shows it.
 * - `held`, `unseen`: the field should have been left, and was not, or not visibly.
 * - `objected`: a dialog opened as it was left.
 * - `gone`: the field is no more, and no command has used its text.
 * - `overtaken`: a command ran, and closed or blocked the field before it could show anything.
 */
export type Fate = "untouched" | "edited" | "left" | "held" | "unseen" | "objected" | "gone" | "overtaken"

export const fateOf = (typed: TypedText, occasion: Occasion, { now, isBlocked, isBehind }: FieldSight): Fate => {
  const { move, pressesCommand, tookFocus } = occasion
  if (occasion.wasBlocked) return now || isBlocked ? "untouched" : "gone"
  if (move === "submits" && (isBlocked || !now)) return "overtaken"
  if (isBlocked) return move === "leaves" ? "objected" : "untouched"
  if (!now) return "gone"
  const focus = focusOf(typed, now, isBehind, occasion)
  const hasChanged = !isAsTyped(typed, now)
  // Tab and Enter may be text there.
  if (move === "edits" || (hasChanged && focus !== "left" && has(now.element, "multiline"))) return "edited"
  if (move !== "leaves" && move !== "submits") return "untouched"
  if (hasChanged || focus === "left") return "left"
  // A click on a list or a tick in the background need not move the focus.
  return move === "leaves" || pressesCommand || tookFocus === false ? focus : "untouched"
}

/** The app has had its say, or never will. A field behind a command's dialog may still be left afterwards. */
export const isOver = (fate: Fate, { isBlocked }: FieldSight): boolean =>
  fate === "left" || fate === "objected" || fate === "gone" || (fate === "overtaken" && !isBlocked)

/**
 * A window behind does not show that a field was left. One that can only rewrite its text has had its say all the same
 * once a command has used that text, and what later steps put in it is no answer.
 */
export const isUsed = ({ checks }: TypedText, { move, pressesCommand }: Occasion, sight: FieldSight): boolean =>
  checks?.whenLeft === "rewrites" && move === "submits" && pressesCommand && sight.isBehind && !sight.isBlocked

/** A toolbar only borrows the focus, and the field does not count that as being left. */
export const hasFocusBack = (typed: TypedText, occasion: Occasion, { now, isBlocked, isBehind }: FieldSight): boolean =>
  now !== undefined && !isBlocked && isAsTyped(typed, now) && focusOf(typed, now, isBehind, occasion) === "held"
