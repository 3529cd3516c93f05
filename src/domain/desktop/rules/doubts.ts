/** What speaks against a text that a field has shown, and how that is said. */
import * as Schema from "effect/Schema"
import { elementLabel } from "../labels.ts"
import type { Element } from "../protocol/shapes.ts"
import { digestOf, type Fate, type FieldSight, isClosedCell, type Move, type TypedText } from "./leaving.ts"
import { isFormatted, showsNumber, textWords, unitOf } from "./typing.ts"

/** A `mark` lasts only as long as the app shows it. With `rewritten` the field holds another text. */
export const Sign = Schema.Literals(["mark", "rewritten", "dialog", "closed", "held", "unseen", "rowUnseen"])
export type Sign = typeof Sign.Type

/** Why the app may not have the text. With `isRejection` it has said so itself, and nothing is submitted unasked. */
export interface Doubt {
  readonly sign: Sign
  readonly detail: string
  readonly isRejection?: boolean
}

export interface Marking {
  readonly isMarked: boolean
  /** A digest of the place's pixels. Absent if it could not be seen. */
  readonly picture?: string
}

/** A typed text, and what has come out about it so far. */
export interface Followed {
  typed: TypedText
  /** The step of this call that left it, or -1 for an earlier call. */
  leftAt?: number | undefined
  /** A dialog blocked it at the last look of this call. */
  isBlocked?: boolean
  marking?: Marking | undefined
  doubt?: Doubt | undefined
  /** What an earlier call's result has said of it. That is not said again, and stops no step again. */
  told?: Sign | undefined
}

const wentAway = ({ field }: TypedText, isBlocked: boolean): Doubt => ({
  sign: "closed",
  detail: `${isBlocked ? "the app opened a dialog" : "the window or the field closed"} before it could show whether the app accepted the text in ${elementLabel(field)}, so check what the app kept`,
})

const answeredWithDialog = ({ field }: TypedText): Doubt => ({
  sign: "dialog",
  detail: `the app answered with a dialog when ${elementLabel(field)} was left, so it may have rejected the text`,
  isRejection: true,
})

/** An icon that was there before the text may be cleared only by the app's OK button. */
export const marked = ({ field, hadErrorIcon }: TypedText, mark: "a red mark" | "an error icon"): Doubt => ({
  sign: "mark",
  detail: `the app shows ${mark} at ${elementLabel(field)}, so it may have rejected the text and kept its old value`,
  isRejection: !hadErrorIcon,
})

const leavingUnseen = ({ field }: TypedText): Doubt => ({
  sign: "unseen",
  detail: `the window is not in front, so it did not show whether the app let the focus leave ${elementLabel(field)} and took its text. Check what the app kept`,
})

export const rowUnseen = ({ field }: TypedText): Doubt => ({
  sign: "rowUnseen",
  detail: `the row of ${elementLabel(field)} is out of sight, so an error icon in it would not show. Check what the app kept`,
})

const neverLeft = ({ field }: TypedText): Doubt => ({
  sign: "held",
  detail: `the focus stayed in ${elementLabel(field)}: the app may have refused to let it go, and one that takes a text only when its field is left has not got it, so check what the app kept`,
})

const numberIn = (text: string) => (/^\s*-?\d+(\.\d+)?\s*$/.test(text) ? Number(text) : undefined)

const isOld = (typed: TypedText, now: string) => digestOf(typed, now) === typed.old?.text

/** A command may well empty or refill a field, so after one only another number counts. */
export const changed = (typed: TypedText, now: string | undefined, move: Move): Doubt | undefined => {
  const { field, old } = typed
  const text = field.value
  if (text === undefined || now === undefined || now === text || now === text.trim()) return undefined
  const [number, numberNow] = [numberIn(text), numberIn(now.replace(/,(?=\d{3}\b)/g, ""))]
  const areNumbers = number !== undefined && numberNow !== undefined
  const isInSameUnit = showsNumber(text, now) && digestOf(typed, unitOf(now)) === old?.unit
  if ((areNumbers && number === numberNow) || isFormatted(text, now) || isInSameUnit) return undefined
  if ((move !== "leaves" && !areNumbers) || (typed.isSubmitted && now === "")) return undefined
  return {
    // The step that left it may have set a field that this one follows.
    detail: `the text in ${elementLabel(field)} then changed to ${textWords(typed, field, now)}`,
    sign: "rewritten",
    // Other text may be the same value in the app's own form, as a date often is.
    isRejection: move === "leaves" && (areNumbers || isOld(typed, now) || now === ""),
  }
}

/** Rows may have scrolled or been sorted as the editor closed, so only the old text proves that this is its cell. */
export const inCell = (typed: TypedText, cell: Element): Doubt | undefined => {
  const { value = "" } = cell
  const doubt = changed({ ...typed, field: { ...cell, value: typed.field.value ?? value } }, value, "leaves")
  if (doubt === undefined || isOld(typed, value)) return doubt
  return {
    sign: "closed",
    detail: `the editor closed, and ${elementLabel(cell)} in its place shows ${textWords(typed, cell, value)}, so check what the app kept`,
  }
}

/** The doubt that a field's fate leaves. `earlier` stands unless the fate says something new. */
export const doubtOf = (
  fate: Fate,
  typed: TypedText,
  move: Move,
  { now, isBlocked }: FieldSight,
  earlier: Doubt | undefined,
): Doubt | undefined => {
  switch (fate) {
    case "left":
      // Enter only ends a cell's edit, and is no command that might refill it.
      return changed(typed, now?.element.value, now && isClosedCell(now) ? "leaves" : move)
    case "held":
      return neverLeft(typed)
    case "unseen":
      return leavingUnseen(typed)
    case "objected":
      return answeredWithDialog(typed)
    case "overtaken":
      return earlier ?? wentAway(typed, isBlocked)
    default:
      return earlier
  }
}
