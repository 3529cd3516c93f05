/** Tells from pictures of a field what keys did to it. Its caret may blink, and so be missing from any of them. */
import { grown } from "../geometry.ts"
import type { Picture } from "../linux/pictures.ts"
import type { Rect } from "../protocol/shapes.ts"

const [WIDEST_CARET, WIDEST_BAR, LOWEST_LINE, FRAME] = [8, 2, 8, 3]

const pixelAt = ({ pixels, width }: Picture, x: number, y: number) => pixels[y * width + x]

/** The box round the pixels that pass `test`, and how many pixels and columns do. */
const extentOf = ({ x, y, width, height }: Rect, test: (x: number, y: number) => boolean) => {
  let [count, left, right, top, bottom] = [0, Infinity, -Infinity, Infinity, -Infinity]
  const columns = new Set<number>()
  for (let row = y; row < y + height; row++) {
    for (let column = x; column < x + width; column++) {
      if (!test(column, row)) continue
      count++
      columns.add(column)
      ;[left, right] = [Math.min(left, column), Math.max(right, column + 1)]
      ;[top, bottom] = [Math.min(top, row), row + 1]
    }
  }
  return { count, columns: columns.size, right, width: right - left, height: bottom - top }
}

const changeIn = (before: Picture, after: Picture, field: Rect) =>
  extentOf(field, (x, y) => before.width === after.width && pixelAt(before, x, y) !== pixelAt(after, x, y))

const inkIn = (picture: Picture, field: Rect) => {
  const inside = grown(field, -FRAME)
  const paper = pixelAt(picture, inside.x + inside.width - 1, inside.y)
  return extentOf(inside, (x, y) => pixelAt(picture, x, y) !== paper)
}

/** It shows at most a caret. The recogniser may find nothing in a field that is not blank. */
export const isBlank = (picture: Picture, field: Rect): boolean => {
  const { count, width, height } = inkIn(picture, field)
  return count === 0 || (width <= WIDEST_BAR && height >= LOWEST_LINE)
}

/**
 * A selection changes most of the pixels behind its text, and a caret that moves only those in two places. A change in
 * one place, or none, tells nothing.
 */
const effectBetween = (before: Picture, after: Picture, field: Rect) => {
  const { count, columns, width, height } = changeIn(before, after, field)
  // Round a short text, the two places of a block caret are as dense as a selection. But that reaches to the text's end.
  const [then, now] = [inkIn(before, field), inkIn(after, field)]
  if (width <= 5 * WIDEST_CARET && now.count > 0 && then.right - now.right > WIDEST_BAR) return "moved"
  if (width <= WIDEST_CARET) return columns < width ? "moved" : undefined
  return height < LOWEST_LINE || count < 0.4 * width * height ? "moved" : "selected"
}

/** What Shift+Home did, by pictures with the caret at the line's end and pictures after those keys. */
export const effectOfSelecting = (atEnd: ReadonlyArray<Picture>, atStart: ReadonlyArray<Picture>, field: Rect) => {
  const effects = atEnd.flatMap((before) => atStart.map((after) => effectBetween(before, after, field)))
  return (["selected", "moved"] as const).find((effect) => effects.includes(effect))
}

/** With the caret at the start, where its blinking does not change how far the text reaches. */
export const wasEmptied = (before: Picture, after: Picture, field: Rect): boolean => {
  const [change, then, now] = [changeIn(before, after, field), inkIn(before, field), inkIn(after, field)]
  // A narrow letter lies wholly under a block caret, and shows as holes in it.
  const isOnlyCaret = now.width <= WIDEST_CARET && now.count === now.width * now.height
  return change.width > WIDEST_CARET || now.right < then.right || (change.count > 0 && isOnlyCaret)
}
