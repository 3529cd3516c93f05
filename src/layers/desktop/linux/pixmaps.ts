/** Pixels inside the X server, and how as few of them as possible are fetched. */
import * as Effect from "effect/Effect"
import { converted, isUsual, type Raster, rasterOf, STRIP_ROWS } from "../../../domain/desktop/linux/pictures.ts"
import type { Rect } from "../../../domain/desktop/protocol/shapes.ts"
import { perSession, type Session } from "./Session.ts"
import type { X11 } from "./x11.ts"

export const [Z_PIXMAP, ALL_PLANES] = [2, 0xffffffff]
const [INCLUDE_INFERIORS, XOR, OR] = [1, 6, 7]

export interface Pixmap {
  readonly id: number
  readonly width: number
  readonly height: number
  readonly depth: number
}

export const getPicture = (x: X11, { id }: Pixmap, { x: left, y: top, width, height }: Rect) =>
  Effect.map(x.call("GetImage", Z_PIXMAP, id, left, top, width, height, ALL_PLANES), (image): Raster | undefined => {
    const format = image && x.formatOf(image.depth)
    if (!format || image.data.length < width * height * format.bytes) return undefined
    if (!isUsual(format)) return rasterOf(converted(image.data, width, height, format))
    const { buffer, byteOffset } = image.data
    return rasterOf({ width, height, pixels: new Uint32Array(buffer, byteOffset, width * height) })
  })

export const drawOn = (x: X11, pixmap: number, settings: object, draw: (context: number) => void) => {
  const context = x.newId()
  x.send("CreateGC", context, pixmap, { graphicsExposures: 0, ...settings })
  draw(context)
  x.send("FreeGC", context)
  x.send("ReleaseID", context)
}

/** A part of a window, with the windows inside it, as it is at this moment. */
export const copyFrom = (x: X11, windowId: number, depth: number, { x: left, y: top, width, height }: Rect): Pixmap => {
  const id = x.newId()
  x.send("CreatePixmap", id, x.root, depth, width, height)
  drawOn(x, id, { subwindowMode: INCLUDE_INFERIORS }, (context) => {
    // A new pixmap holds whatever was in that memory.
    if (windowId !== x.root) x.send("PolyFillRectangle", id, context, [0, 0, width, height])
    x.send("CopyArea", windowId, id, context, left, top, 0, 0, width, height)
  })
  return { id, width, height, depth }
}

export const free = (x: X11, { id }: Pixmap) => ["FreePixmap", "ReleaseID"].forEach((name) => x.send(name, id))

/**
 * One pixel for each row, which is black where the two are equal. The server compares them itself: it XORs one onto the
 * other, and then ORs the right half onto the left until one column is left. That spoils `old`.
 */
const differences = (x: X11, old: Pixmap, now: Pixmap) => {
  const { id, width, height } = old
  drawOn(x, id, { function: XOR }, (context) => x.send("CopyArea", now.id, id, context, 0, 0, 0, 0, width, height))
  drawOn(x, id, { function: OR }, (context) => {
    for (let left = width; left > 1; left -= left >> 1)
      x.send("CopyArea", id, id, context, left - (left >> 1), 0, 0, 0, left >> 1, height)
  })
  return getPicture(x, old, { x: 0, y: 0, width: 1, height })
}

const lastOf = perSession(() => new Array<{ pixmap: Pixmap; picture: Raster }>())

/** Takes over `pixmap`, and fetches only the strips of it that differ from the last picture. */
export const fetchWhole = (session: Session, x: X11, pixmap: Pixmap) =>
  Effect.gen(function* () {
    const { width, height, depth } = pixmap
    const kept = lastOf(session)
    const last = kept.pop()
    const fits = last?.pixmap.width === width && last.pixmap.height === height && last.pixmap.depth === depth
    const comparing = fits ? differences(x, last.pixmap, pixmap) : Effect.undefined
    if (last) free(x, last.pixmap)
    const changes = yield* comparing
    const strips = Array.from({ length: Math.ceil(height / STRIP_ROWS) }, (_, index) => {
      const [top, bottom] = [index * STRIP_ROWS, Math.min(height, (index + 1) * STRIP_ROWS)]
      return changes?.rows.slice(top, bottom).every((row) => (row[0]! & 0xffffff) === 0)
        ? Effect.succeed(last!.picture.rows.slice(top, bottom))
        : Effect.map(getPicture(x, pixmap, { x: 0, y: top, width, height: bottom - top }), (strip) => strip?.rows ?? [])
    })
    const picture: Raster = { width, rows: (yield* Effect.all(strips)).flat() }
    if (picture.rows.length < height) return void free(x, pixmap)
    for (const other of kept.splice(0, 1, { pixmap, picture })) free(x, other.pixmap)
    return picture
  }).pipe(Effect.onInterrupt(() => Effect.sync(() => free(x, pixmap))))
