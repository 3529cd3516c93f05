import type { Point, Rect } from "./protocol/shapes.ts"

export const contains = (rect: Rect, { x, y }: Point): boolean =>
  x >= rect.x && y >= rect.y && x < rect.x + rect.width && y < rect.y + rect.height

export const overlap = (a: Rect, b: Rect): boolean =>
  a.x < b.x + b.width && b.x < a.x + a.width && a.y < b.y + b.height && b.y < a.y + a.height

export const centreOf = (rect: Rect): Point => ({ x: rect.x + (rect.width >> 1), y: rect.y + (rect.height >> 1) })

/** The smallest of `items` that holds the point; the later one on a tie, since children follow their parent. */
export const smallestAt = <A extends { readonly rect: Rect }>(items: ReadonlyArray<A>, point: Point): A | undefined =>
  items
    .filter((item) => contains(item.rect, point))
    .toSorted((a, b) => b.rect.width * b.rect.height - a.rect.width * a.rect.height)
    .at(-1)

/** Whether the two stand on one row of text. */
export const isLevel = (a: Rect, b: Rect): boolean =>
  Math.abs(centreOf(a).y - centreOf(b).y) <= Math.max(a.height, b.height) / 2

/** The smallest box that holds both. */
export const union = (a: Rect, b: Rect): Rect => {
  const [x, y] = [Math.min(a.x, b.x), Math.min(a.y, b.y)]
  return {
    x,
    y,
    width: Math.max(a.x + a.width, b.x + b.width) - x,
    height: Math.max(a.y + a.height, b.y + b.height) - y,
  }
}

/** The box with `margin` added on every side. */
export const grown = ({ x, y, width, height }: Rect, margin: number): Rect => ({
  x: x - margin,
  y: y - margin,
  width: width + 2 * margin,
  height: height + 2 * margin,
})

/** The box as seen from `origin`. */
export const relativeTo = (origin: Point, { x, y, width, height }: Rect): Rect => ({
  x: x - origin.x,
  y: y - origin.y,
  width,
  height,
})
