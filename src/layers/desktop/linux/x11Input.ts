/** Makes sure that real input reaches the window that it is meant for, and no other. */
import * as Effect from "effect/Effect"
import { AppHung, InputBlocked, Unsupported } from "../../../domain/desktop/errors.ts"
import { contains } from "../../../domain/desktop/geometry.ts"
import { pointText, quotedLabel } from "../../../domain/desktop/labels.ts"
import type { Point } from "../../../domain/desktop/protocol/shapes.ts"
import { makeDevices } from "./devices.ts"
import { nameOf, type RealInput } from "./realInput.ts"
import type { Session } from "./Session.ts"
import type { Window } from "./Window.ts"
import { belongsTo, type Desktop, inFront, readUnlocked, watchDesktop, withId } from "./desktop.ts"
import { drain, drainWindowManager } from "./x11Windows.ts"
import type { X11 } from "./x11.ts"

const FROM_PAGER = 2
const ACTIVATE_MS = 5000
const WINDOW_MANAGER_MS = 20_000
const DRAIN_MS = 10_000

/** An open menu has the keyboard, whichever window is active. */
export const keyReceiver = (desktop: Desktop) =>
  desktop.windows.find(({ info }) => info.kind === "menu") ?? inFront(desktop)

/** The top-level window under a point, as the X server would choose it. */
export const windowAt = Effect.fnUntraced(function* (x: X11, desktop: Desktop, at: Point) {
  for (let id = x.root; id;) {
    const window = withId(desktop, id)
    if (window) return window
    id = (yield* desktop.ask(x.query("TranslateCoordinates", x.root, id, at.x, at.y)))?.child ?? 0
  }
  return undefined
})

export const pointerOf = (x: X11) =>
  Effect.map(x.call("QueryPointer", x.root), (pointer): Point => ({ x: pointer?.rootX ?? 0, y: pointer?.rootY ?? 0 }))

const waitForWindowManager = (x: X11) =>
  Effect.filterOrFail(
    drainWindowManager(x, WINDOW_MANAGER_MS),
    Boolean,
    () => new InputBlocked({ detail: "the window manager is not responding" }),
  )

export const askToActivate = (x: X11, { info }: Window) => x.request(info.windowId, "_NET_ACTIVE_WINDOW", FROM_PAGER)

export const activate = Effect.fnUntraced(function* (
  x: X11,
  desktop: Desktop,
  window: Window,
  beside: ReadonlyArray<number> = [],
) {
  const isThere = (now: Desktop) => {
    const front = inFront(now)
    const main = window.info.kind === "menu" ? (withId(now, window.info.ownerId) ?? front) : window
    return (
      front?.viewable &&
      main &&
      belongsTo(now, front, main) &&
      front.info.enabled &&
      !beside.includes(front.info.windowId)
    )
  }
  if (isThere(desktop)) return
  const blocker = desktop.windows.find(
    (other) => other.info.enabled && other.info.kind === "dialog" && belongsTo(desktop, other, window),
  )
  yield* waitForWindowManager(x)
  askToActivate(x, window.info.enabled ? window : (blocker ?? window))
  const now = yield* watchDesktop(desktop.session, ACTIVATE_MS, isThere)
  if (!isThere(now))
    return yield* new InputBlocked({ detail: `the window manager left ${nameOf(inFront(now))} in front` })
  // Keys that arrive before the app has heard of its focus are lost.
  yield* drain(x, inFront(now)!, DRAIN_MS)
})

export const makeX11Input = Effect.fnUntraced(function* (
  session: Session,
  x: X11,
  holder: string,
  expected: Window | undefined,
  onSend: () => void,
) {
  if (!x.has("xtest"))
    return yield* new Unsupported({
      detail: "This X server has no XTEST extension, so it takes no input from programs.",
    })
  const devices = makeDevices(session, x, holder, onSend)
  let receiver: Window | undefined

  const waitForApp = Effect.suspend(() =>
    receiver
      ? Effect.filterOrFail(
          drain(x, receiver, DRAIN_MS),
          Boolean,
          () => new AppHung({ detail: quotedLabel(receiver!.info.title) }),
        )
      : Effect.void,
  )

  const keyGate = Effect.gen(function* () {
    const desktop = yield* readUnlocked(session)
    const taker = keyReceiver(desktop)
    // Of two apps' menus the older has the keyboard, although the newer lies on top.
    const menu = desktop.windows.find(
      (each) => each.info.kind === "menu" && expected && !belongsTo(desktop, each, expected),
    )
    if (menu) {
      const detail = `the keys would have gone to an open menu of process ${menu.info.processId}. Close it with Esc in that app's window`
      return yield* new InputBlocked({ detail })
    }
    if (expected && !belongsTo(desktop, taker, expected)) {
      return yield* new InputBlocked({ detail: `the keys would have gone to ${nameOf(taker)}` })
    }
    receiver = inFront(desktop) ?? taker
    return waitForApp
  })

  const pointer = Effect.suspend(() => pointerOf(x))
  const aim = Effect.fnUntraced(function* (wanted: Point | undefined, otherWindowId?: number) {
    const at = wanted ?? (yield* pointer)
    yield* waitForWindowManager(x)
    const desktop = yield* readUnlocked(session)
    const screen = yield* desktop.ask(x.query("GetGeometry", x.root))
    if (!contains({ x: 0, y: 0, ...screen! }, at))
      return yield* new Unsupported({ detail: `${pointText(at)} is off the screen.` })
    const under = yield* windowAt(x, desktop, at)
    const isMeant =
      otherWindowId === undefined
        ? !expected || belongsTo(desktop, under, expected)
        : under?.info.windowId === otherWindowId
    if (!isMeant) {
      return yield* new InputBlocked({ detail: `${nameOf(under)} lies at ${pointText(at)}` })
    }
    receiver = under?.info.kind === "menu" ? inFront(desktop) : under
    yield* devices.move(at)
  })

  const input: RealInput = {
    devices,
    activate: (...args) => activate(x, ...args),
    aim,
    pointer,
    keyGate,
    waitForApp,
    receiver: () => receiver,
    hadToAsk: false,
  }
  return input
})
