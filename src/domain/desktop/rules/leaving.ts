/** Many apps check a field's text, and take it, when the field is left. What then speaks against it. */
import { elementLabel } from "../labels.ts"
import type { RawStep } from "../protocol/calls.ts"
import type { Inspection } from "../protocol/looks.ts"
import type { Element, ExpectedWindow, Rect } from "../protocol/shapes.ts"
import type { Step, StepOf } from "../steps.ts"
import { isLinuxPath } from "../windowRules.ts"
import { can, has, is } from "./delivery.ts"
import { drawsErrorMarks } from "./errorMark.ts"
import { isFormatted, isInSameUnit, textWords } from "./typing.ts"

export const checksOnLeaving = (window: ExpectedWindow): boolean =>
  drawsErrorMarks(window) || window.className.startsWith("WindowsForms10.")

/** A Linux app says itself that a text is invalid, but may rewrite a line when it is left: a spin button keeps to its range. */
export const rewritesOnLeaving = (window: ExpectedWindow): boolean => isLinuxPath(window.executablePath)

/** A text that a field has shown. */
export interface TypedText extends Pick<StepOf<"type">, "secret"> {
  readonly field: Element
  readonly old: string | undefined
  readonly hadErrorIcon: boolean
  readonly hasErrorIcon: boolean
  readonly gridRow?: Rect | undefined
}

export const typedText = (
  before: Inspection | undefined,
  { element, hasErrorIcon, gridRow }: Inspection,
): TypedText => ({
  field: element,
  old: before?.element.value,
  hadErrorIcon: before?.hasErrorIcon === true,
  hasErrorIcon: hasErrorIcon === true,
  gridRow,
})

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

/** Anything else a driver may have to click to give it the focus. */
export const canBeFocusedFirst = (target: Element): boolean =>
  target.controlType === "Button" && can(target, "invoke") && !can(target, "value")

/** Why the app may not have the text. With `isRejection` it has said so itself, and nothing is submitted unasked. */
export interface Doubt {
  readonly detail: string
  readonly isRejection?: boolean
  /** It lasts only as long as the app shows it. */
  readonly isMark?: true
  /** The field holds another text. */
  readonly isRewrite?: true
}

export const wentAway = ({ field }: TypedText, isBlocked: boolean): Doubt => ({
  detail: `${isBlocked ? "the app opened a dialog" : "the window or the field closed"} before it could show whether the app accepted the text in ${elementLabel(field)}, so check what the app kept`,
})

export const answeredWithDialog = ({ field }: TypedText): Doubt => ({
  detail: `the app answered with a dialog when ${elementLabel(field)} was left, so it may have rejected the text`,
  isRejection: true,
})

/** An icon that was there before the text may be cleared only by the app's OK button. */
export const marked = ({ field, hadErrorIcon }: TypedText, mark: "a red mark" | "an error icon"): Doubt => ({
  detail: `the app shows ${mark} at ${elementLabel(field)}, so it may have rejected the text and kept its old value`,
  isRejection: !hadErrorIcon,
  isMark: true,
})

/** A window that is not in front has no focus to ask for. Only the next control can show that it has taken it. */
export const focusOf = (now: Element, isBehind: boolean, tookFocus: boolean | undefined) => {
  if (tookFocus === false) return "stayed"
  // A grid's current cell has the focus also when its text has been taken.
  if (has(now, "closedCell")) return "left"
  if (is(now, "focused")) return "stayed"
  return isBehind && !tookFocus ? "unseen" : "left"
}

export const leavingUnseen = ({ field }: TypedText): Doubt => ({
  detail: `the window is not in front, so it did not show whether the app let the focus leave ${elementLabel(field)} and took its text. Check what the app kept`,
})

export const rowUnseen = ({ field }: TypedText): Doubt => ({
  detail: `the row of ${elementLabel(field)} is out of sight, so an error icon in it would not show. Check what the app kept`,
})

export const neverLeft = ({ field }: TypedText): Doubt => ({
  detail: `the focus stayed in ${elementLabel(field)}: the app may have refused to let it go, and one that takes a text only when its field is left has not got it, so check what the app kept`,
})

const numberIn = (text: string) => (/^\s*-?\d+(\.\d+)?\s*$/.test(text) ? Number(text) : undefined)

/** A command may well empty or refill a field, so after one only another number counts. */
export const changed = (typed: TypedText, now: string | undefined, move: Move): Doubt | undefined => {
  const { field, old } = typed
  const text = field.value
  if (text === undefined || now === undefined || now === text || now === text.trim()) return undefined
  const [number, numberNow] = [numberIn(text), numberIn(now.replace(/,(?=\d{3}\b)/g, ""))]
  const areNumbers = number !== undefined && numberNow !== undefined
  if ((areNumbers && number === numberNow) || isFormatted(text, now) || isInSameUnit(text, old ?? "", now))
    return undefined
  if (move !== "leaves" && !areNumbers) return undefined
  return {
    detail: `the app changed the text in ${elementLabel(field)} to ${textWords(typed, field, now)}`,
    isRewrite: true,
    // Other text may be the same value in the app's own form, as a date often is.
    isRejection: move === "leaves" && (areNumbers || now === old || now === ""),
  }
}
