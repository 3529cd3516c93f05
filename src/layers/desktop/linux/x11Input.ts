/** Makes sure that real input reaches the window that it is meant for, and no other. */
import * as Effect from "effect/Effect"
import { AppHung, InputBlocked, UnknownOutcome, Unsupported } from "../../../domain/desktop/errors.ts"
import { contains } from "../../../domain/desktop/geometry.ts"
import { pointText, quotedLabel } from "../../../domain/desktop/labels.ts"
import type { Point } from "../../../domain/desktop/protocol/shapes.ts"
import { readDisplays } from "./capture.ts"
import { heldOf, makeDevices } from "./devices.ts"
import { until } from "./Pending.ts"
import { waitUntilIdle } from "./processes.ts"
import { type Aim, nameOf, type RealInput } from "./realInput.ts"
import type { Session } from "./Session.ts"
import type { Window } from "./Window.ts"
import { belongsTo, type Desktop, inFront, readUnlocked, watchDesktop, withId } from "./desktop.ts"
import { isModifierHeld } from "./x11Keyboard.ts"
import { type Route, routeOfClick, routeOfKeys } from "./x11Receivers.ts"
import { drain, drainWindowManager, untypedMenusOf } from "./x11Windows.ts"
import { numbersIn, type X11 } from "./x11.ts"

const FROM_PAGER = 2
const EVERY_WORKSPACE = 0xffffffff
const ACTIVATE_MS = 5000
const WINDOW_MANAGER_MS = 20_000
const DRAIN_MS = 10_000
/** A window manager grabs a device for a moment, and moves the focus before it says so. */
const CLEARS_MS = 500
const HOVER_MS = 1000
const IDLE_MS = 3000

const MODIFIER_HELD = "Ctrl, Shift, Alt or Super is held down or locked on that machine"

export const pointerOf = (x: X11) =>
  Effect.map(x.call("QueryPointer", x.root), (pointer): Point => ({ x: pointer?.rootX ?? 0, y: pointer?.rootY ?? 0 }))

const waitForWindowManager = (x: X11) =>
  Effect.filterOrFail(
    drainWindowManager(x, WINDOW_MANAGER_MS),
    (time) => time !== undefined,
    () => new InputBlocked({ detail: "the window manager is not responding" }),
  )

/** Mutter goes to another workspace only for a request that has a time. */
export const askToActivate = (x: X11, { info }: Window, time = 0) =>
  x.request(info.windowId, "_NET_ACTIVE_WINDOW", FROM_PAGER, time)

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
  const time = yield* waitForWindowManager(x)
  // Openbox activates a window only on the workspace that is shown.
  const [workspace = EVERY_WORKSPACE] = window.viewable
    ? []
    : numbersIn(yield* x.property(window.info.windowId, "_NET_WM_DESKTOP").send())
  if (workspace !== EVERY_WORKSPACE) x.request(x.root, "_NET_CURRENT_DESKTOP", workspace, time)
  askToActivate(x, window.info.enabled ? window : (blocker ?? window), time)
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

  let unchecked: Effect.Effect<unknown, UnknownOutcome> = Effect.void

  const checkLast = Effect.suspend(() => {
    const check = unchecked
    unchecked = Effect.void
    return check
  })

  const waitForApp = Effect.gen(function* () {
    const hasRead = !receiver || (yield* drain(x, receiver, DRAIN_MS))
    // xterm and Java do not say when they have read a key, and one whose keycode has been given back by then is lost.
    if (receiver && !receiver.answersPings && heldOf(session).borrowed.size > 0)
      yield* waitUntilIdle(session, receiver.info.processId, IDLE_MS)
    yield* checkLast
    if (!hasRead) return yield* new AppHung({ detail: quotedLabel(receiver!.info.title) })
  })

  /**
   * Fails unless input that is sent next will arrive. The desktop may yet change while that is on its way, so the
   * same questions go out again just ahead of it, and their answers are read afterwards.
   */
  const requireRoute = Effect.fnUntraced(function* (routeOf: (desktop: Desktop) => Effect.Effect<Route>) {
    yield* checkLast
    const read = () => {
      const ask = session.reading("input")
      const held = heldOf(session).down.some(({ kind }) => kind === "key")
        ? Effect.succeed(false)
        : isModifierHeld(x, ask)
      return Effect.zipWith(Effect.flatMap(readUnlocked(session, ask), routeOf), held, (route, isHeld): Route =>
        isHeld && !route.obstacle ? { ...route, obstacle: MODIFIER_HELD } : route,
      )
    }
    const route = yield* until(CLEARS_MS, read, ({ obstacle }) => !obstacle)
    if (route.obstacle) return yield* new InputBlocked({ detail: route.obstacle })
    receiver = route.receiver
    const changed = (how: string) =>
      new UnknownOutcome({ detail: `the desktop changed just as input was sent (${how})` })
    unchecked = read().pipe(
      Effect.mapError(() => changed("it was locked")),
      Effect.tap(({ obstacle }) => (obstacle ? Effect.fail(changed(obstacle)) : Effect.void)),
    )
    return route
  })

  const keyGate = Effect.as(
    requireRoute((desktop) => routeOfKeys(x, desktop, expected)),
    waitForApp,
  )

  const pointer = Effect.suspend(() => pointerOf(x))
  const aim = Effect.fnUntraced(function* (wanted: Point | undefined, how: Aim = {}) {
    const at = wanted ?? (yield* pointer)
    const [{ displays }] = yield* Effect.all([readDisplays(x), waitForWindowManager(x)], { concurrency: 2 })
    // The server keeps the pointer on a monitor, so beside a smaller one the click would land elsewhere.
    if (!displays.some(({ rect }) => contains(rect, at)))
      return yield* new Unsupported({ detail: `${pointText(at)} is off the screen.` })
    const requireRouteOfClick = requireRoute((desktop) => routeOfClick(x, desktop, expected, at, how))
    const { under } = yield* requireRouteOfClick
    yield* devices.move(at)
    if (!under || !receiver || !untypedMenusOf(x).has(under.info.windowId)) return
    // FOX closes its menu on a press that comes before it has seen the pointer arrive.
    yield* drain(x, receiver, HOVER_MS)
    yield* requireRouteOfClick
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
