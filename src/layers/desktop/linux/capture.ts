/** Pictures of the screen and of windows, and the pixels that a later click on a point is checked against. */
import { randomUUID } from "node:crypto"
import { crc32 } from "node:zlib"
import * as Effect from "effect/Effect"
import { Unsupported } from "../../../domain/desktop/errors.ts"
import { centreOf, contains } from "../../../domain/desktop/geometry.ts"
import { lookAlike, type Raster, shrink, withMarks } from "../../../domain/desktop/linux/pictures.ts"
import { encodePng } from "../../../domain/desktop/linux/png.ts"
import { intersection } from "../../../domain/desktop/linux/rects.ts"
import { digestOf, tilesAt } from "../../../domain/desktop/linux/tileDigest.ts"
import { GuardFailed } from "../../../domain/desktop/protocol/guard.ts"
import type { OpParams } from "../../../domain/desktop/protocol/ops.ts"
import type { Element, Point, Rect } from "../../../domain/desktop/protocol/shapes.ts"
import { pause } from "./Pending.ts"
import { copyFrom, fetchWhole, free, getPicture, type Pixmap } from "./pixmaps.ts"
import { perSession, type Session } from "./Session.ts"
import { fetchShared } from "./sharedMemory.ts"
import type { Window } from "./Window.ts"
import { type Desktop, inFrontOf } from "./desktop.ts"
import { drain } from "./x11Windows.ts"
import { numbersIn, type X11 } from "./x11.ts"

const AUTOMATIC = 0
const [MAX_FRAMES, MAX_FRAME_PIXELS, RADIUS] = [64, 16 << 20, 16]
const [MAX_COLORS, MIN_SIDE, REDRAW_MS] = [200, 64, 120]

interface Frame {
  readonly pixmap: Pixmap
  readonly windowId: number
  readonly rect: Rect
}

const stateOf = perSession(() => ({ frames: new Map<string, Frame>(), redirected: new Set<number>() }))

export const requireX11 = ({ x }: Session, what: string) =>
  x
    ? Effect.succeed(x)
    : Effect.fail(
        new Unsupported({
          detail: `This is a Wayland session, where the compositor keeps ${what} from other programs. Work by elements, or have the user log on to an X11 session.`,
        }),
      )

export const readDisplays = Effect.fnUntraced(function* (x: X11) {
  const [size, screens, workArea] = yield* Effect.all([
    x.call("GetGeometry", x.root),
    x.call("xinerama.QueryScreens"),
    x.property(x.root, "_NET_WORKAREA").send(),
  ])
  const whole = { x: 0, y: 0, width: size!.width, height: size!.height }
  const [left = 0, top = 0, width = whole.width, height = whole.height] = numbersIn(workArea)
  // The X server lists the primary monitor first.
  const displays = (screens?.length ? screens : [whole]).map((rect, index) => ({
    index,
    rect,
    workArea: intersection(rect, { x: left, y: top, width, height }),
    primary: index === 0,
    scale: 1,
  }))
  return { displays, whole, depth: size!.depth }
})

/** Has the server keep a covered window's pixels, until this connection ends. */
const uncover = Effect.fnUntraced(function* (x: X11, desktop: Desktop, window: Window) {
  const { redirected } = stateOf(desktop.session)
  const { windowId } = window.info
  if (redirected.has(windowId) || inFrontOf(desktop, window).length === 0) return
  for (const id of redirected) if (!desktop.windows.some(({ info }) => info.windowId === id)) redirected.delete(id)
  redirected.add(windowId)
  x.send("composite.RedirectWindow", windowId, AUTOMATIC)
  yield* drain(x, window, 1000)
  yield* pause(REDRAW_MS)
})

/** Copies a part of a window's own pixels inside the X server, so that none has to cross the link. */
const copyOf = Effect.fnUntraced(function* (x: X11, desktop: Desktop, window: Window, part: Rect) {
  const { windowId, rect } = window.info
  yield* uncover(x, desktop, window)
  const geometry = yield* desktop.ask(x.query("GetGeometry", windowId))
  return copyFrom(x, windowId, geometry?.depth ?? 24, { ...part, x: part.x - rect.x, y: part.y - rect.y })
})

export const partsOf = Effect.fnUntraced(function* (
  x: X11,
  desktop: Desktop,
  window: Window,
  parts: ReadonlyArray<Rect>,
) {
  const pixmap = yield* copyOf(x, desktop, window, window.info.rect)
  const { rect } = window.info
  const pictures = parts.map((part) => getPicture(x, pixmap, { ...part, x: part.x - rect.x, y: part.y - rect.y }))
  free(x, pixmap)
  return yield* Effect.all(pictures)
})

export const keepFrame = Effect.fnUntraced(function* (x: X11, desktop: Desktop, window: Window) {
  const { frames } = stateOf(desktop.session)
  const id = randomUUID()
  frames.set(id, {
    pixmap: yield* copyOf(x, desktop, window, window.info.rect),
    windowId: window.info.windowId,
    rect: window.info.rect,
  })
  const pixels = () => [...frames.values()].reduce((sum, { rect }) => sum + rect.width * rect.height, 0)
  for (const [old, { pixmap }] of frames) {
    if (frames.size <= 2 || (frames.size <= MAX_FRAMES && pixels() <= MAX_FRAME_PIXELS)) break
    free(x, pixmap)
    frames.delete(old)
  }
  return id
})

/** A frame that a picture was taken of also holds that picture's digest, which outlives the connection. */
export const withDigest = (frame: string, picture: Raster, shown: Rect, { rect }: Window["info"]) =>
  `${frame}.${digestOf(picture, { x: shown.x - rect.x, y: shown.y - rect.y })}`

/** `at` is where the point is now. */
export const requireSamePixels = Effect.fnUntraced(function* (
  x: X11,
  desktop: Desktop,
  window: Window,
  frame: string,
  at: Point,
) {
  const [id = "", digest = ""] = frame.split(".")
  const kept = stateOf(desktop.session).frames.get(id)
  const { rect, windowId } = window.info
  const side = 2 * RADIUS + 1
  const round = { x: at.x - rect.x - RADIUS, y: at.y - rect.y - RADIUS, width: side, height: side }
  const patch = intersection({ ...rect, x: 0, y: 0 }, round)
  const fetchNow = (part: Rect) => partsOf(x, desktop, window, [{ ...part, x: part.x + rect.x, y: part.y + rect.y }])
  if (kept?.windowId === windowId) {
    const then = getPicture(x, kept.pixmap, patch)
    const [now] = yield* fetchNow(patch)
    const before = yield* then
    if (!before || !now || !lookAlike(before, now)) return yield* new GuardFailed({ reason: "pixels" })
    return
  }
  const tiles = kept ? undefined : tilesAt(digest, round)
  if (!tiles) return yield* new GuardFailed({ reason: "frame" })
  const [now] = yield* fetchNow(tiles.rect)
  if (!now || !tiles.areStill(now)) return yield* new GuardFailed({ reason: "pixels" })
})

export const withColors = Effect.fnUntraced(function* (
  x: X11,
  desktop: Desktop,
  window: Window,
  elements: ReadonlyArray<Element>,
) {
  const shown = elements
    .slice(0, MAX_COLORS)
    .filter(({ rect }) => rect.width > 0 && contains(window.info.rect, centreOf(rect)))
  const dots = yield* partsOf(
    x,
    desktop,
    window,
    shown.map(({ rect }) => ({ ...centreOf(rect), width: 1, height: 1 })),
  )
  return elements.map((element): Element => {
    const pixel = dots[shown.indexOf(element)]?.rows[0]?.[0]
    return pixel === undefined
      ? element
      : { ...element, color: `rgb(${[16, 8, 0].map((shift) => (pixel >> shift) & 255).join(", ")})` }
  })
})

const orNoPicture = (picture: Raster | undefined) =>
  Effect.mapError(
    Effect.fromNullishOr(picture),
    () =>
      new Unsupported({ detail: "The X server gave no picture. Farhand needs a screen with more than 256 colours." }),
  )

export const pictureOfScreen = Effect.fnUntraced(function* (session: Session, x: X11, rect: Rect, depth: number) {
  const shared = yield* fetchShared(session, x, x.root, rect)
  return yield* orNoPicture(shared ?? (yield* fetchWhole(session, x, copyFrom(x, x.root, depth, rect))))
})

/** The window's own pixels, whatever covers it. */
export const pictureOfWindow = Effect.fnUntraced(function* (x: X11, desktop: Desktop, window: Window, rect: Rect) {
  const { session } = desktop
  const own = yield* copyOf(x, desktop, window, rect)
  const shared = yield* fetchShared(session, x, own.id, { ...rect, x: 0, y: 0 }).pipe(
    Effect.onExit((exit) => Effect.sync(() => (exit._tag === "Failure" || exit.value) && free(x, own))),
  )
  return yield* orNoPicture(shared ?? (yield* fetchWhole(session, x, own)))
})

/** A PNG within the limits, with the marks on it. */
export const toPng = Effect.fnUntraced(function* (
  whole: Raster,
  rect: Rect,
  { maxSide = Infinity, maxBytes = Infinity, marks = [], unless }: OpParams<"capture">,
) {
  const known = unless !== undefined && {
    digest: String(whole.rows.reduce((sum, row) => crc32(row, sum), whole.width)),
  }
  if (known && known.digest === unless)
    return { bytes: new Uint8Array(), width: whole.width, height: whole.rows.length, ...known }
  for (let side = Math.max(1, maxSide); ;) {
    const picture = withMarks(shrink(whole, side), rect, marks)
    const bytes = yield* Effect.promise(() => encodePng(picture))
    const [width, height] = [picture.width, picture.rows.length]
    if (bytes.length <= maxBytes) return { bytes, width, height, ...known }
    const longest = Math.max(width, height)
    if (longest <= MIN_SIDE) return yield* new Unsupported({ detail: `No useful picture fits in ${maxBytes} bytes.` })
    side = Math.max(MIN_SIDE, Math.floor(longest * 0.9 * Math.sqrt(maxBytes / bytes.length)))
  }
})
