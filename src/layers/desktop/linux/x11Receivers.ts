/** Which window the X server would give a key or a click, and what stands in the way if that is not the intended one. */
import * as Effect from "effect/Effect"
import { pointText } from "../../../domain/desktop/labels.ts"
import type { Point } from "../../../domain/desktop/protocol/shapes.ts"
import { belongsTo, type Desktop, inFront, withId } from "./desktop.ts"
import { heldOf } from "./devices.ts"
import { type Aim, nameOf } from "./realInput.ts"
import type { Window } from "./Window.ts"
import { numbersIn, type X11 } from "./x11.ts"
import { ownsGrab, watchFocusOf } from "./x11OwnGrab.ts"
import { isGrabbed, processOf, readShown } from "./x11Windows.ts"

const POINTER_ROOT = 1
const NEVER_GRAB = ["TOOLTIP", "NOTIFICATION", "DOCK", "DESKTOP"].map((type) => `_NET_WM_WINDOW_TYPE_${type}`)

export interface Route {
  /** The window whose app will read the input. */
  readonly receiver: Window | undefined
  readonly obstacle?: string | undefined
  /** The window that lies at a click's point. */
  readonly under?: Window | undefined
}

/** The top-level window under a point, as the X server would choose it. */
export const windowAt = Effect.fnUntraced(function* (x: X11, desktop: Desktop, at: Point) {
  for (let id = x.root; id;) {
    const window = withId(desktop, id)
    if (window) return window
    id = (yield* desktop.ask(x.query("TranslateCoordinates", x.root, id, at.x, at.y)))?.child ?? 0
  }
  return undefined
})

/** `id` may also be a window that is not listed, such as a pop-up that does not call itself a menu. */
const isPartOf = (desktop: Desktop, { id, processId }: { id: number; processId: number }, window: Window) => {
  const known = withId(desktop, id)
  return known
    ? belongsTo(desktop, known, window)
    : desktop.windows.some((own) => own.info.processId === processId && belongsTo(desktop, own, window))
}

const floatersOf = Effect.fnUntraced(function* (x: X11, { ask }: Desktop) {
  const describe = ({ id }: { id: number }) =>
    Effect.all({
      id: Effect.succeed(id),
      processId: processOf(x, ask, id),
      size: ask(x.query("GetGeometry", id)),
      type: ask(x.property(id, "_NET_WM_WINDOW_TYPE")),
    })
  const floaters = yield* Effect.all((yield* readShown(x, ask)).filter(({ floats }) => floats).map(describe))
  // Toolkits and window managers keep tiny windows for their own purposes.
  return floaters.filter(
    ({ size, type }) =>
      size &&
      Math.min(size.width, size.height) > 10 &&
      !NEVER_GRAB.some((name) => numbersIn(type).includes(x.atom(name))),
  )
})

const menuOf = (processId: number) => `an open menu of process ${processId}. Close it with Esc in that app's window`

const UNKNOWN_GRAB =
  "a program that has grabbed all input. If that is the window's own menu, minimise and restore the window to close it"

/** The server does not say who has a grab. It is the window's own if the window alone shows a pop-up. */
const strangerWithGrab = Effect.fnUntraced(function* (x: X11, desktop: Desktop, window: Window) {
  const floaters = yield* floatersOf(x, desktop)
  if (floaters.length === 0) return UNKNOWN_GRAB
  const stranger = floaters.find((floater) => !isPartOf(desktop, floater, window))
  return stranger && menuOf(stranger.processId)
})

/** The top-level window that has the focus. The window manager's active one can be another, as under dmenu. */
const focusOf = Effect.fnUntraced(function* (x: X11, desktop: Desktop) {
  let id = (yield* desktop.ask(x.query("GetInputFocus")))?.focus ?? 0
  if (id <= POINTER_ROOT) return undefined
  while (!withId(desktop, id)) {
    const parent = (yield* desktop.ask(x.query("QueryTree", id)))?.parent
    if (!parent || parent === x.root) break
    id = parent
  }
  return { id, processId: yield* processOf(x, desktop.ask, id) }
})

export const routeOfKeys = Effect.fnUntraced(function* (x: X11, desktop: Desktop, expected: Window | undefined) {
  const menus = desktop.windows.filter(({ info }) => info.kind === "menu")
  const grabbed = isGrabbed(x, desktop.ask, "keyboard")
  const focus = yield* focusOf(x, desktop)
  const focused = withId(desktop, focus?.id)
  const receiver = focused?.info.kind === "menu" ? inFront(desktop) : (focused ?? inFront(desktop))
  const to = (taker: string | undefined): Route => ({
    receiver: receiver ?? menus[0],
    obstacle: taker && `the keys would have gone to ${taker}`,
  })
  if (focused) watchFocusOf(x, focused.info.windowId)
  if (!expected) return to(undefined)
  // Chromium's menus take the keys without a grab.
  const menu = menus.find((each) => !belongsTo(desktop, each, expected))
  if (menu) return to(menuOf(menu.info.processId))
  if ((yield* grabbed) && !ownsGrab(x, focus?.id)) return to(yield* strangerWithGrab(x, desktop, expected))
  return to(focus && isPartOf(desktop, focus, expected) ? undefined : nameOf(focused))
})

export const routeOfClick = Effect.fnUntraced(function* (
  x: X11,
  desktop: Desktop,
  expected: Window | undefined,
  at: Point,
  { into, whileMenuIsOpen }: Aim,
) {
  const grabbed = isGrabbed(x, desktop.ask, "pointer")
  const under = yield* windowAt(x, desktop, at)
  const isMenu = under?.info.kind === "menu"
  const route = (obstacle?: string): Route => ({ receiver: isMenu ? inFront(desktop) : under, obstacle, under })
  const isMeant = into === undefined ? !expected || belongsTo(desktop, under, expected) : under?.info.windowId === into
  if (!isMeant) return route(`${nameOf(under)} lies at ${pointText(at)}`)
  if (under && !isMenu) watchFocusOf(x, under.info.windowId)
  // A button that is down keeps the pointer for the window that it was pressed in.
  const isOurs = heldOf(desktop.session).down.some(({ kind }) => kind === "button")
  if (!under || isOurs || !(yield* grabbed) || (isMenu && !expected)) return route()
  const stranger = yield* strangerWithGrab(x, desktop, expected ?? under)
  if (stranger === UNKNOWN_GRAB && (yield* isGrabbed(x, desktop.ask, "keyboard"))) {
    // Its menu is drawn inside it, where nothing tells an entry from what lies round that.
    const focus = yield* focusOf(x, desktop)
    if (focus?.id === under.info.windowId && ownsGrab(x, focus.id)) return route()
  }
  if (stranger) return route(`the mouse would have gone to ${stranger}`)
  const isSwallowed = expected && !isMenu && !whileMenuIsOpen
  return route(
    isSwallowed ? "the window's open menu or pop-up would have swallowed it. Close that with Esc" : undefined,
  )
})
