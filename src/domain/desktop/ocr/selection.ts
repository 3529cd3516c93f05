/** Tells from two pictures of a field what Shift+Home did to it. */
import type { Picture } from "../linux/pictures.ts"
import type { Rect } from "../protocol/shapes.ts"

const [WIDEST_CARET, LOWEST_LINE] = [8, 8]

const changeIn = (before: Picture, after: Picture, { x, y, width, height }: Rect) => {
  let [count, left, right, top, bottom] = [0, Infinity, -Infinity, Infinity, -Infinity]
  if (before.width !== after.width) return { count, width: 0, height: 0 }
  for (let row = y; row < y + height; row++) {
    for (let column = x; column < x + width; column++) {
      if (before.pixels[row * before.width + column] === after.pixels[row * after.width + column]) continue
      count++
      ;[left, right] = [Math.min(left, column), Math.max(right, column + 1)]
      ;[top, bottom] = [Math.min(top, row), row + 1]
    }
  }
  return { count, width: right - left, height: bottom - top }
}

/** A selection changes most of the pixels behind its text, and a caret that blinks only those in one place. */
export const movedWithoutSelecting = (before: Picture, after: Picture, field: Rect): boolean => {
  const { count, width, height } = changeIn(before, after, field)
  return width > WIDEST_CARET && (height < LOWEST_LINE || count < 0.4 * width * height)
}

export const differsIn = (before: Picture, after: Picture, field: Rect): boolean =>
  changeIn(before, after, field).width > WIDEST_CARET / 2
