/** WPF, and Windows Forms' grid, keep a text that fails validation in its field, and say so only by what they draw. */
import type { Picture } from "../linux/pictures.ts"
import type { Rect } from "../protocol/shapes.ts"

/** How far from a field's edge its frame may be, a sign beside it, and the far side of a disc. */
const [FRAME_REACH, SIGN_REACH, DISC_REACH] = [4, 20, 44]
/** Taller than the asterisk of a required field, and narrower than an icon. */
const [SIGN_HEIGHT, SIGN_WIDTH] = [8, 7]

/** The part of the screen that would show a field's mark. */
export const markArea = ({ x, y, width, height }: Rect): Rect => ({
  x: x - DISC_REACH,
  y: y - FRAME_REACH,
  width: width + 2 * DISC_REACH,
  height: height + 2 * FRAME_REACH,
})

const range = (start: number, length: number) => Array.from({ length }, (_, index) => start + index)

/** By how much red exceeds green and blue. A thin white sign only lightens the deep red round it. */
const [ANY_RED, DEEP_RED] = [90, 200]

/** Orange, the accent of some themes, is not red. */
const isRedAt = ({ width, height, pixels }: Picture, x: number, y: number, depth = ANY_RED) => {
  const pixel = x >= 0 && x < width && y >= 0 && y < height ? pixels[y * width + x]! : 0
  const [red, green, blue] = [(pixel >> 16) & 255, (pixel >> 8) & 255, pixel & 255]
  return red - Math.max(green, blue) >= depth && Math.abs(green - blue) <= 45
}

/** A line above it and one below. One alone is a neighbour's frame, or the underline of the field that has the focus. */
const hasFrame = (picture: Picture, { x, y, width, height }: Rect) => {
  const isLine = (row: number) => range(x, width).filter((column) => isRedAt(picture, column, row)).length > 0.8 * width
  return [y, y + height].every((edge) => range(edge - FRAME_REACH, 2 * FRAME_REACH).some(isLine))
}

/** An exclamation mark: a bar, a gap and a dot. */
const hasSign = (picture: Picture, { x, y, width, height }: Rect) =>
  [x - SIGN_REACH, x + width].some((left) => {
    const rows = range(y, height)
    const columns = range(left, SIGN_REACH).filter((column) => rows.some((row) => isRedAt(picture, column, row)))
    const marked = rows.filter((row) => columns.some((column) => isRedAt(picture, column, row)))
    if (marked.length === 0 || columns.at(-1)! - columns[0]! >= SIGN_WIDTH) return false
    const span = marked.at(-1)! - marked[0]! + 1
    return span >= SIGN_HEIGHT && span > marked.length && 2 * marked.length > span
  })

/** The badge that many apps put in the frame's place. */
const hasBadge = (picture: Picture, { x, y, width, height }: Rect) =>
  [x - DISC_REACH, x + width].some((left) => {
    const beside = { x: left, y: y - FRAME_REACH, width: DISC_REACH, height: height + 2 * FRAME_REACH }
    return hasErrorDisc(picture, beside) || hasErrorDisc(picture, beside, DEEP_RED)
  })

/** `field` is in the picture's own pixels. */
export const hasErrorMark = (picture: Picture, field: Rect): boolean =>
  hasFrame(picture, field) || hasSign(picture, field) || hasBadge(picture, field)

/** A grid's icon is 12 pixels wide, and more on a scaled display. */
const [SMALLEST_DISC, LARGEST_DISC] = [9, 40]

/** A DataGridView's icon for an `ErrorText`: a red disc with a light sign in it. Red letters fill less of their place. */
export const hasErrorDisc = (picture: Picture, { x, y, width, height }: Rect, depth = ANY_RED): boolean => {
  const rows = range(y, height)
  const reds = range(x, width + 1).map((column) => rows.filter((row) => isRedAt(picture, column, row, depth)))
  let start = 0
  return reds.some((column, end) => {
    if (column.length > 0) return false
    const blob = reds.slice(start, end)
    start = end + 1
    if (blob.length < SMALLEST_DISC || blob.length > LARGEST_DISC) return false
    const all = blob.flat()
    const span = Math.max(...all) - Math.min(...all) + 1
    const isRound = Math.abs(span - blob.length) <= span / 4 && Math.max(blob[0]!.length, blob.at(-1)!.length) < span
    const hasSign = blob.some((some) => some.at(-1)! - some[0]! + 1 - some.length >= span / 4)
    return isRound && hasSign && all.length >= 0.4 * span * blob.length
  })
}
