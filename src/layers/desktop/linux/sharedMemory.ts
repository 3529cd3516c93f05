/** Pictures from an X server on this same machine, through memory that the two share instead of the socket. */
import * as Effect from "effect/Effect"
import * as Semaphore from "effect/Semaphore"
import {
  isSameRow,
  isUsual,
  type Picture,
  type Raster,
  rasterOf,
  STRIP_ROWS,
} from "../../../domain/desktop/linux/pictures.ts"
import type { Rect } from "../../../domain/desktop/protocol/shapes.ts"
import { ALL_PLANES, Z_PIXMAP } from "./pixmaps.ts"
import { perSession, type Session } from "./Session.ts"
import type { Segment, X11 } from "./x11.ts"

interface Copy {
  readonly memory: Uint32Array
  readonly picture: Raster
}

const stateOf = perSession(() => ({
  lock: Semaphore.makeUnsafe(1),
  segment: undefined as Segment | undefined,
  /** The last picture that nobody uses any more. */
  unused: undefined as Copy | undefined,
}))

/**
 * Copies `now` over `old`, since collecting the garbage of new megabytes costs a third of a picture. Strips that have
 * not changed keep their rows, so that they are not deflated again. The others get new rows on the same memory.
 */
const copyOver = (old: Copy | undefined, now: Picture): Copy => {
  const { width, height, pixels } = now
  const fits = old !== undefined && old.memory.length >= pixels.length
  const memory = fits ? old.memory : new Uint32Array(pixels.length)
  const last = fits && old.picture.width === width && old.picture.rows.length === height ? old.picture : undefined
  const strips = Array.from({ length: Math.ceil(height / STRIP_ROWS) }, (_, index) => {
    const [top, bottom] = [index * STRIP_ROWS, Math.min(height, (index + 1) * STRIP_ROWS)]
    const [from, to] = [pixels.subarray(top * width, bottom * width), memory.subarray(top * width, bottom * width)]
    if (last && isSameRow(from, to)) return last.rows.slice(top, bottom)
    to.set(from)
    return rasterOf({ width, height: bottom - top, pixels: to }).rows
  })
  return { memory, picture: { width, rows: strips.flat() } }
}

/**
 * Undefined where no memory can be shared, as over SSH or with a server in another container. The picture lasts only as
 * long as the scope.
 */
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
    if (!image || !isUsual(x.formatOf(image.depth)) || image.size !== size) return undefined
    segment.readback(0, size)
    const pixels = new Uint32Array(segment.buffer.buffer, segment.buffer.byteOffset, width * height)
    const copy = copyOver(state.unused, { width, height, pixels })
    state.unused = undefined
    yield* Effect.addFinalizer(() => Effect.sync(() => (state.unused = copy)))
    return copy.picture
  })
  return x.has("shm") ? state.lock.withPermit(fetch) : Effect.undefined
}
