import type { Rect } from "../protocol/shapes.ts"

export const NOWHERE: Rect = { x: 0, y: 0, width: 0, height: 0 }

/** `NOWHERE` when they share no pixel. */
export const intersection = (a: Rect, b: Rect): Rect => {
  const [x, y] = [Math.max(a.x, b.x), Math.max(a.y, b.y)]
  const [width, height] = [Math.min(a.x + a.width, b.x + b.width) - x, Math.min(a.y + a.height, b.y + b.height) - y]
  return width > 0 && height > 0 ? { x, y, width, height } : NOWHERE
}
