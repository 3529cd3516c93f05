/** What speaks against a text that a field has shown, and how that is said. */
import { elementLabel } from "../labels.ts"
import type { Fate, FieldSight, Move, TypedText } from "./leaving.ts"
import { isFormatted, isInSameUnit, textWords } from "./typing.ts"

/** Why the app may not have the text. With `isRejection` it has said so itself, and nothing is submitted unasked. */
export interface Doubt {
  readonly detail: string
  readonly isRejection?: boolean
  /** It lasts only as long as the app shows it. */
  readonly isMark?: true
  /** The field holds another text. */
  readonly isRewrite?: true
}

const wentAway = ({ field }: TypedText, isBlocked: boolean): Doubt => ({
  detail: `${isBlocked ? "the app opened a dialog" : "the window or the field closed"} before it could show whether the app accepted the text in ${elementLabel(field)}, so check what the app kept`,
})

const answeredWithDialog = ({ field }: TypedText): Doubt => ({
  detail: `the app answered with a dialog when ${elementLabel(field)} was left, so it may have rejected the text`,
  isRejection: true,
})

/** An icon that was there before the text may be cleared only by the app's OK button. */
export const marked = ({ field, hadErrorIcon }: TypedText, mark: "a red mark" | "an error icon"): Doubt => ({
  detail: `the app shows ${mark} at ${elementLabel(field)}, so it may have rejected the text and kept its old value`,
  isRejection: !hadErrorIcon,
  isMark: true,
})

const leavingUnseen = ({ field }: TypedText): Doubt => ({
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
      return changed(typed, now?.element.value, move)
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
