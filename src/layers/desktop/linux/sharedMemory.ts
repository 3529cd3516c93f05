/** Pictures from an X server on this same machine, through memory that the two share instead of the socket. */
import * as Effect from "effect/Effect"
import * as Semaphore from "effect/Semaphore"
import { isSameRow, type Raster, rasterOf, STRIP_ROWS } from "../../../domain/desktop/linux/pictures.ts"
import type { Rect } from "../../../domain/desktop/protocol/shapes.ts"
import { ALL_PLANES, Z_PIXMAP } from "./pixmaps.ts"
import { perSession, type Session } from "./Session.ts"
import type { Segment, X11 } from "./x11.ts"

const stateOf = perSession(() => ({
  lock: Semaphore.makeUnsafe(1),
  segment: undefined as Segment | undefined,
  last: undefined as Raster | undefined,
}))

/** A copy of `now` that shares the strips that have not changed with `last`, so that they are not deflated again. */
const copyOf = ({ width, rows }: Raster, last: Raster | undefined): Raster => {
  const strips = Array.from({ length: Math.ceil(rows.length / STRIP_ROWS) }, (_, index) => {
    const [now, then] = [rows, last?.rows ?? []].map((all) => all.slice(index * STRIP_ROWS, (index + 1) * STRIP_ROWS))
    if (then!.length === now!.length && now!.every((row, y) => isSameRow(row, then![y]!))) return then!
    const { buffer, byteOffset } = now![0]!
    return rasterOf({
      width,
      height: now!.length,
      pixels: new Uint32Array(buffer, byteOffset, width * now!.length).slice(),
    }).rows
  })
  return { width, rows: strips.flat() }
}

/** Undefined where no memory can be shared, as over SSH or with a server in another container. */
export const fetchShared = (session: Session, x: X11, drawable: number, { x: left, y: top, width, height }: Rect) => {
  const state = stateOf(session)
  const fetch = Effect.gen(function* () {
    const size = width * height * 4
    if (!state.segment || state.segment.size < size) {
      state.segment?.detach()
      state.segment = undefined
      state.segment = yield* x.call("shm.createSegment", size)
    }
    const { segment } = state
    if (!segment) return undefined
    const image = yield* x.call(
      "shm.GetImage",
      drawable,
      left,
      top,
      width,
      height,
      ALL_PLANES,
      Z_PIXMAP,
      segment.shmseg,
      0,
    )
    if ((image?.depth !== 24 && image?.depth !== 32) || image.size !== size) return undefined
    segment.readback(0, size)
    const pixels = new Uint32Array(segment.buffer.buffer, segment.buffer.byteOffset, width * height)
    return (state.last = copyOf(rasterOf({ width, height, pixels }), state.last))
  })
  return x.has("shm") ? state.lock.withPermit(fetch) : Effect.undefined
}
