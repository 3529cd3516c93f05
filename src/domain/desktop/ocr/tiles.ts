/** A coarse fingerprint of a window's picture, which tells where a later one differs and nothing of what it shows. */
import { crc32 } from "node:zlib"
import { union } from "../geometry.ts"
import { intersection } from "../linux/rects.ts"
import type { Rect } from "../protocol/shapes.ts"
import type { Grey } from "./ink.ts"

const SIDE = 32

/** Two bytes for each square, row by row, in base 64. A square that `isRead` refuses is zero. */
export const tilesOf = ({ width, height, tones }: Grey, isRead: (tile: Rect) => boolean): string => {
  const sums: Array<number> = []
  for (let y = 0; y < height; y += SIDE) {
    for (let x = 0; x < width; x += SIDE) {
      let sum = 0
      const rows = isRead({ x, y, width: SIDE, height: SIDE }) ? Math.min(height, y + SIDE) : y
      for (let row = y; row < rows; row++) {
        sum = crc32(tones.subarray(row * width + x, row * width + Math.min(width, x + SIDE)), sum)
      }
      sums.push(rows > y ? 1 + (sum % 0xffff) : 0)
    }
  }
  return Buffer.from(Uint16Array.from(sums).buffer).toString("base64")
}

export interface Tiled {
  /** Where the picture was on the screen. */
  readonly rect: Rect
  readonly tiles: string
}

/** The box round all that differs; null when nothing does, and undefined when the two cannot be compared. */
export const changedArea = (before: Tiled, now: Tiled): Rect | null | undefined => {
  const { x, y, width, height } = now.rect
  if (before.rect.width !== width || before.rect.height !== height) return undefined
  const [old, sums] = [Buffer.from(before.tiles, "base64"), Buffer.from(now.tiles, "base64")]
  const columns = Math.ceil(width / SIDE)
  let area: Rect | null = null
  for (let index = 0; 2 * index < Math.min(old.length, sums.length); index++) {
    const [was, is] = [old.readUInt16LE(2 * index), sums.readUInt16LE(2 * index)]
    if (was === is || was === 0 || is === 0) continue
    const tile = {
      x: x + (index % columns) * SIDE,
      y: y + Math.floor(index / columns) * SIDE,
      width: SIDE,
      height: SIDE,
    }
    area = union(area ?? tile, tile)
  }
  return area && intersection(area, now.rect)
}
