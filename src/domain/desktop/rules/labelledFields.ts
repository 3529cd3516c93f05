/** Which field a label stands for, where the app does not say: WPF and GTK name a field only if they are told to. */
import { Unsupported } from "../errors.ts"
import { centreOf } from "../geometry.ts"
import { elementLabel } from "../labels.ts"
import type { Element } from "../protocol/shapes.ts"
import { bare, isField, listed } from "./selectors.ts"

const MAX_GAP = { left: 200, above: 32 }
/** Boxes that touch may overlap a little. */
const SLACK = 4
/** A text that begins this near a field's own edge is its label, even if another stands to the left. */
const INDENT = 16
const RIGHT_TO_LEFT = /[\u0590-\u08ff]/

const rightOf = ({ rect }: Element) => rect.x + rect.width
const bottomOf = ({ rect }: Element) => rect.y + rect.height
const isOffscreen = ({ states }: Element) => states.includes("offscreen")

const isLeftOf = (one: Element, other: Element) => {
  const [gap, { y }] = [other.rect.x - rightOf(one), centreOf(one.rect)]
  return gap >= -SLACK && gap <= MAX_GAP.left && y >= other.rect.y && y <= bottomOf(other)
}

const isAbove = (one: Element, other: Element) => {
  const gap = other.rect.y - bottomOf(one)
  return gap >= -SLACK && gap <= MAX_GAP.above && one.rect.x < rightOf(other) && rightOf(one) > other.rect.x
}

/** What stands on that side of the field, with nothing in between. */
const neighbours = (field: Element, all: ReadonlyArray<Element>, isOnSide: typeof isAbove) => {
  const onSide = all.filter((one) => one !== field && isOnSide(one, field))
  return onSide.filter((one) => !onSide.some((other) => other !== one && isOnSide(one, other)))
}

/** What is to the field's left, else the text above it. One that only follows another field shares that one's. */
const captionsOf = (field: Element, all: ReadonlyArray<Element>): ReadonlyArray<Element> => {
  const left = neighbours(field, all, isLeftOf)
  const above = neighbours(field, all, isAbove).filter(({ controlType }) => controlType === "Text")
  if (left.length === 0) return above
  // A text that has a field in its own row is no heading of this one.
  const over = above.filter(
    (text) => !all.some((other) => isField(other) && neighbours(other, all, isLeftOf).includes(text)),
  )
  if (!left.every(isField)) return [...left, ...over.filter(({ rect }) => Math.abs(rect.x - field.rect.x) <= INDENT)]
  const before = left.find(({ rect }) => rect.x < field.rect.x)
  return over.length > 0 || before === undefined ? over : captionsOf(before, all)
}

/** The elements of a listing that have the same parent as the one at `index`, and are in or out of sight with it. */
const siblingsOf = (elements: ReadonlyArray<Element>, index: number) => {
  const own = elements[index]!
  const start = elements.findLastIndex(({ depth }, at) => at < index && depth < own.depth) + 1
  const end = elements.findIndex(({ depth }, at) => at > index && depth < own.depth)
  return elements
    .slice(start, end < 0 ? undefined : end)
    .filter((one) => one.depth === own.depth && one.rect.width > 0 && isOffscreen(one) === isOffscreen(own))
}

/** The fields that the label with this key may stand for. `isSure` only where the layout has no other reading. */
export const fieldsBy = (key: string, elements: ReadonlyArray<Element>) => {
  const index = elements.findIndex((element) => element.key === key)
  const label = elements[index]
  if (label === undefined) return []
  const all = siblingsOf(elements, index)
  // Without a colon, the text may be a heading, or the unit or the caption of the field before.
  const pointsOn = /[:：]$/.test(label.name.trim()) && !RIGHT_TO_LEFT.test(label.name)
  const mayBeMeant = (field: Element) =>
    isField(field) && field.rect.y <= bottomOf(label) + MAX_GAP.above && bottomOf(field) >= label.rect.y
  return all.filter(mayBeMeant).flatMap((field) => {
    const captions = captionsOf(field, all)
    // A mirrored window has each field to the left of its label, and so to the right of the next one.
    const follows = all.indexOf(field) > all.indexOf(label)
    const isSure = pointsOn && follows && captions.length === 1 && bare(field.name) === ""
    return captions.includes(label) ? [{ field, isSure }] : []
  })
}

/** The tools put the fields' ids into `matches`, as they do for `Ambiguous`. */
export class OnlyALabel extends Unsupported {
  readonly matches: ReturnType<typeof listed>

  constructor(label: Element, fields: ReadonlyArray<Element>) {
    super({ detail: `Nothing was typed: ${elementLabel(label)} is a label, not a field.` })
    this.matches = listed(fields)
  }

  override get message() {
    return `${this.detail} Name the field by its id. By it: ${this.matches.map((one) => one.description).join("; ")}.`
  }
}
