/** A picture of a window as one hash for each tile. It travels with an observation, so any connection can check a point. */
import { contains } from "../geometry.ts"
import type { Rect } from "../protocol/shapes.ts"
import { type Raster, remembering, STRIP_ROWS as SIDE } from "./pictures.ts"
import { intersection } from "./rects.ts"

const hashesOfStrip = remembering((rows, width) =>
  Array.from({ length: Math.ceil(width / SIDE) }, (_, column) => {
    const end = Math.min(width, (column + 1) * SIDE)
    let hash = 0
    for (const row of rows) {
      for (let x = column * SIDE; x < end; x++) {
        // The fourth byte is unused, and differs between a window and the screen.
        hash = Math.imul(hash ^ (row[x]! & 0xffffff), 0x9e3779b1)
        hash ^= hash >>> 15
      }
    }
    return hash
  }),
)

const hashesOf = ({ width, rows }: Raster) =>
  Array.from({ length: Math.ceil(rows.length / SIDE) }, (_, index) =>
    hashesOfStrip(rows.slice(index * SIDE, (index + 1) * SIDE), width),
  ).flat()

/** `at` is the picture's corner within its window. */
export const digestOf = (picture: Raster, at: { x: number; y: number }) =>
  Buffer.from(Int32Array.from([at.x, at.y, picture.width, picture.rows.length, ...hashesOf(picture)]).buffer).toString(
    "base64url",
  )

/** The tiles that `patch` touches, within the window, and a test of their pixels. Undefined if the picture left it out. */
export const tilesAt = (digest: string, patch: Rect) => {
  const bytes = Buffer.from(digest, "base64url")
  const [x = 0, y = 0, width = 0, height = 0, ...hashes] = Array.from({ length: bytes.length >> 2 }, (_, index) =>
    bytes.readInt32LE(index * 4),
  )
  const whole = { x, y, width, height }
  if (!contains(whole, { x: patch.x + (patch.width >> 1), y: patch.y + (patch.height >> 1) })) return undefined
  const part = intersection(patch, whole)
  const [left, top] = [Math.floor((part.x - x) / SIDE), Math.floor((part.y - y) / SIDE)]
  const columns = Math.ceil((part.x - x + part.width) / SIDE) - left
  const rows = Math.ceil((part.y - y + part.height) / SIDE) - top
  const hashAt = (index: number) =>
    hashes[(top + Math.floor(index / columns)) * Math.ceil(width / SIDE) + left + (index % columns)]
  return {
    rect: intersection(whole, { x: x + left * SIDE, y: y + top * SIDE, width: columns * SIDE, height: rows * SIDE }),
    areStill: (now: Raster) => hashesOf(now).every((hash, index) => hash === hashAt(index)),
  }
}
