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
