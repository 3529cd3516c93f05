/** Finds where a box of a known size is drawn, by the change of colour along its four sides. */
import type { Point, Rect } from "../protocol/shapes.ts"
import type { Raster } from "./pictures.ts"

const [SAMPLES, LEAST_CONTRAST, MAX_SPREAD] = [12, 6, 2]

const differ = (a = 0, b = 0) =>
  [0, 8, 16].reduce((sum, shift) => sum + Math.abs(((a >> shift) & 255) - ((b >> shift) & 255)), 0) >= LEAST_CONTRAST

/** Along the middle of a side, since corners are round. */
const along = (length: number) =>
  Array.from({ length: SAMPLES }, (_, index) => Math.floor(length * (0.3 + (0.4 * index) / (SAMPLES - 1))))

/** The box's top left corner in a picture that holds it and a pixel round it. Undefined unless there is one such place. */
export const findOutline = ({ width, rows }: Raster, size: Pick<Rect, "width" | "height">): Point | undefined => {
  const [across, down] = [along(size.width), along(size.height)]
  const isTopOrBottom = (x: number, y: number) => across.every((at) => differ(rows[y - 1]![x + at], rows[y]![x + at]))
  const isSide = (x: number, y: number) => down.every((at) => differ(rows[y + at]![x - 1], rows[y + at]![x]))
  const found: Array<Point> = []
  for (let y = 1; y + size.height < rows.length; y++) {
    for (let x = 1; x + size.width < width; x++) {
      if (isSide(x, y) && isSide(x + size.width, y) && isTopOrBottom(x, y) && isTopOrBottom(x, y + size.height))
        found.push({ x, y })
    }
  }
  const middle = found[found.length >> 1]
  // A soft shadow is an edge for a pixel or two.
  const isNear = ({ x, y }: Point) => Math.max(Math.abs(x - middle!.x), Math.abs(y - middle!.y)) <= MAX_SPREAD
  return found.every(isNear) ? middle : undefined
}
