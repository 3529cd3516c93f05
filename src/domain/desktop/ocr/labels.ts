/** Which text of a picture names a field. A wrong name sends typing to the wrong place, so in doubt there is none. */
import { centreOf, isLevel } from "../geometry.ts"
import type { Rect } from "../protocol/shapes.ts"
import { sharesColumn } from "./lines.ts"
import type { Line } from "./scan.ts"

interface Form {
  /** The text outside the fields, from the top. */
  readonly labels: ReadonlyArray<Line>
  readonly fields: ReadonlyArray<Rect>
  /** Those of the labels that name a tick box. */
  readonly captions: ReadonlySet<Line>
}

const right = ({ x, width }: Rect) => x + width
const isJustAbove = (upper: Rect, lower: Rect, reach: number) =>
  upper.y < lower.y && lower.y - upper.y - upper.height <= reach && sharesColumn(upper, lower)

/** Spaces at a label's end shift it by up to the height of its type. */
const isCentredOn = (label: Rect, field: Rect) => Math.abs(centreOf(label).x - centreOf(field).x) <= label.height

const labelBefore = (field: Rect, { labels }: Form) =>
  labels
    .filter(({ rect }) => isLevel(rect, field) && right(rect) <= field.x)
    .toSorted((a, b) => right(b.rect) - right(a.rect))[0]

/** Buttons, headings and a table's headers are centred too, and so are captions that stand under their fields. */
const centredLabel = (field: Rect, form: Form): Line | undefined => {
  const { labels, fields, captions } = form
  const above = labels.filter(({ rect }) => isJustAbove(rect, field, field.height))
  const label = above.at(-1)
  if (!label || !isCentredOn(label.rect, field) || label.isFramed || captions.has(label)) return undefined
  const { rect } = label
  const isOneOfRow = above.some((other) => other !== label && isLevel(other.rect, rect))
  const hasText = (other: Rect) =>
    labels.some((line) => line.rect.y > field.y && isJustAbove(line.rect, other, field.height))
  const isHeading =
    rect.height > field.height || fields.some((other) => isJustAbove(field, other, field.height) && !hasText(other))
  const isOfAnother = fields.some((other) =>
    isLevel(other, rect)
      ? other.x >= right(rect) && other.x - right(rect) <= other.height
      : isJustAbove(other, rect, field.height) && !centredLabel(other, form),
  )
  return isOneOfRow || isHeading || isOfAnother ? undefined : label
}

/** The text to the left of a field, or else that above it: at its left edge, or centred. */
export const labelOf = (field: Rect, form: Form): Line | undefined => {
  const { labels, fields } = form
  const [before, centred] = [labelBefore(field, form), centredLabel(field, form)]
  // A column that has such labels throughout is not named by what happens to stand beside it.
  if (centred && fields.some((other) => other !== field && other.x === field.x && centredLabel(other, form)))
    return centred
  // In a form of several columns, the text to the left may stand over a field of its own.
  const isOverField = (label: Line) =>
    fields.some((other) => isJustAbove(label.rect, other, other.height) && centredLabel(other, form) === label)
  if (before && !isOverField(before)) {
    const isTaken = fields.some((other) => isLevel(other, field) && other.x > before.rect.x && other.x < field.x)
    return isTaken ? undefined : before
  }
  const flush = labels.findLast(
    ({ rect }) => rect.y < field.y && field.y - rect.y <= rect.height + field.height && Math.abs(rect.x - field.x) <= 8,
  )
  return flush ?? centred
}
