/** What the X server and the window manager say of the top-level windows. */
import * as Effect from "effect/Effect"
import { type Ask, until } from "./Pending.ts"
import type { Found, Window } from "./Window.ts"
import { ALREADY_GRABBED, ASYNC, ICONIC, numbersIn, textIn, type X11, type XEvent } from "./x11.ts"

const [VIEWABLE, INPUT_OUTPUT, LOCAL_CLIENT_PID] = [2, 1, 2]
/** Qt ends every window's list of types with the first, a panel's too, and gives the second to a window with no frame. */
const ORDINARY_TYPES = ["_NET_WM_WINDOW_TYPE_NORMAL", "_KDE_NET_WM_WINDOW_TYPE_OVERRIDE"]
const MENU_TYPES = ["MENU", "POPUP_MENU", "DROPDOWN_MENU", "COMBO"].map((type) => `_NET_WM_WINDOW_TYPE_${type}`)

/** The server's word, not the app's: in a sandbox _NET_WM_PID is another namespace's, and any app can set it. */
export const processOf = (x: X11, ask: Ask, id: number) =>
  Effect.map(
    ask({ id: `pid ${id}`, send: () => x.call("res.QueryClientIds", [{ client: id, mask: LOCAL_CLIENT_PID }]) }),
    (clients) => clients?.[0]?.value[0] ?? 0,
  )

/**
 * Whether a program has taken the whole device for itself. The server says so before it objects that our window is
 * not shown, so this never gets a grab of its own, which would take the focus from the app for a moment.
 */
export const isGrabbed = (x: X11, ask: Ask, device: "keyboard" | "pointer") =>
  Effect.map(
    device === "keyboard"
      ? ask(x.query("GrabKeyboard", x.ownWindow, 0, 0, ASYNC, ASYNC))
      : ask(x.query("GrabPointer", x.ownWindow, 0, 0, ASYNC, ASYNC, 0, 0, 0)),
    (status) => status === ALREADY_GRABBED,
  )

const untypedMenus = new WeakMap<X11, Set<number>>()

/** The menus with no type that are open, as of the last read. */
export const untypedMenusOf = (x: X11): Set<number> => untypedMenus.get(x) ?? untypedMenus.set(x, new Set()).get(x)!

/**
 * Motif, Athena and FOX give a menu no type. Unlike a tip it has a grab, and unlike a locker it is of the app in front.
 * FOX lets go of the grab while the pointer is in the menu.
 */
const isMenu = Effect.fnUntraced(function* (x: X11, ask: Ask, id: number, front: number | undefined) {
  const [type, size] = yield* Effect.all([ask(x.property(id, "_NET_WM_WINDOW_TYPE")), ask(x.query("GetGeometry", id))])
  const types = numbersIn(type)
  if (types.length > 0) return MENU_TYPES.some((name) => types.includes(x.atom(name)))
  if (!front || !size || Math.min(size.width, size.height) <= 10) return false
  const [own, ofFront, grabbed] = yield* Effect.all([
    processOf(x, ask, id),
    processOf(x, ask, front),
    isGrabbed(x, ask, "pointer"),
  ])
  if (own === 0 || own !== ofFront) return false
  if (grabbed) untypedMenusOf(x).add(id)
  return untypedMenusOf(x).has(id)
})

const readX11Window = (x: X11, ask: Ask, id: number, active: number | undefined, isPopup: boolean) => {
  const get = (name: string) => ask(x.property(id, name))
  const answers = Effect.all({
    geometry: ask(x.query("GetGeometry", id)),
    origin: ask(x.query("TranslateCoordinates", id, x.root, 0, 0)),
    attributes: ask(x.query("GetWindowAttributes", id)),
    processId: processOf(x, ask, id),
    title: get("_NET_WM_NAME"),
    oldTitle: get("WM_NAME"),
    classes: get("WM_CLASS"),
    state: get("_NET_WM_STATE"),
    oldState: get("WM_STATE"),
    type: get("_NET_WM_WINDOW_TYPE"),
    owner: get("WM_TRANSIENT_FOR"),
    protocols: get("WM_PROTOCOLS"),
    shadow: get("_GTK_FRAME_EXTENTS"),
  })
  return Effect.map(answers, ({ geometry, origin, attributes, processId, title, oldTitle, ...rest }): Array<Found> => {
    const holds = (part: keyof typeof rest, name: string) => numbersIn(rest[part]).includes(x.atom(name))
    if (!geometry || !origin) return []
    if (holds("type", "_NET_WM_WINDOW_TYPE_SPLASH")) return []
    const [ownerId] = numbersIn(rest.owner)
    const isDialog = ownerId !== undefined || holds("type", "_NET_WM_WINDOW_TYPE_DIALOG")
    const info: Found["info"] = {
      windowId: id,
      processId,
      title: title?.type ? title.data.toString() : textIn(x, oldTitle),
      className: rest.classes?.data.toString("latin1").split("\0")[1] ?? "",
      rect: { x: origin.destX, y: origin.destY, width: geometry.width, height: geometry.height },
      kind: isPopup ? "menu" : isDialog ? "dialog" : "window",
      ...(ownerId && { ownerId }),
      foreground: id === active,
      minimized: holds("state", "_NET_WM_STATE_HIDDEN"),
      maximized: holds("state", "_NET_WM_STATE_MAXIMIZED_VERT") && holds("state", "_NET_WM_STATE_MAXIMIZED_HORZ"),
    }
    // Mutter keeps a window mapped while it is minimised or on another workspace.
    const viewable = attributes?.mapState === VIEWABLE && numbersIn(rest.oldState)[0] !== ICONIC
    // LibreOffice calls a combo box's list modal.
    const modal = !isPopup && holds("state", "_NET_WM_STATE_MODAL")
    const isOrdinary = numbersIn(rest.type).every((type) => ORDINARY_TYPES.map(x.atom).includes(type))
    return [
      {
        info,
        viewable,
        modal,
        isOrdinary,
        answersPings: holds("protocols", "_NET_WM_PING"),
        shadow: numbersIn(rest.shadow),
      },
    ]
  })
}

/** A screen locker covers the screen with a window that no window manager has, and grabs the keyboard. */
const isBehindLocker = Effect.fnUntraced(function* (x: X11, ask: Ask, topmost: ReadonlyArray<number>) {
  const [screen, ...sizes] = yield* Effect.all([x.root, ...topmost].map((id) => ask(x.query("GetGeometry", id))))
  const area = sizes.reduce((sum, size) => sum + (size ? size.width * size.height : 0), 0)
  return screen !== undefined && area >= screen.width * screen.height * 0.9 && (yield* isGrabbed(x, ask, "keyboard"))
})

/** The root's children that are shown, front to back. One that floats, such as a menu, is no window manager's. */
export const readShown = Effect.fnUntraced(function* (x: X11, ask: Ask) {
  const stack = ask(x.property(x.root, "_NET_CLIENT_LIST_STACKING"))
  const children = (yield* ask(x.query("QueryTree", x.root)))?.children.toReversed() ?? []
  const attributes = yield* Effect.all(children.map((id) => ask(x.query("GetWindowAttributes", id))))
  const managed = numbersIn(yield* stack)
  // The frames of i3 and awesome bypass the window manager as menus do.
  const holdsNoApp = (id: number) =>
    Effect.map(ask(x.query("QueryTree", id)), (tree) => !tree?.children.some((child) => managed.includes(child)))
  return yield* Effect.all(
    children
      .map((id, index) => ({ id, ...attributes[index] }))
      .filter(({ mapState, klass }) => mapState === VIEWABLE && klass === INPUT_OUTPUT)
      .map(({ id, overrideRedirect }) =>
        Effect.map(overrideRedirect ? holdsNoApp(id) : Effect.succeed(false), (floats) => ({ id, floats })),
      ),
  )
})

export const readX11 = Effect.fnUntraced(function* (x: X11, ask: Ask) {
  const [stack, active] = yield* Effect.all([
    ask(x.property(x.root, "_NET_CLIENT_LIST_STACKING")),
    ask(x.property(x.root, "_NET_ACTIVE_WINDOW")),
    ask(x.query("QueryTree", x.root)),
  ])
  const describe = (isPopup: boolean) => (id: number) => readX11Window(x, ask, id, numbersIn(active)[0], isPopup)
  const managed = Effect.all(numbersIn(stack).toReversed().map(describe(false)))
  const shown = yield* readShown(x, ask)
  const firstManaged = shown.findIndex(({ floats }) => !floats)
  const topmost = shown.slice(0, firstManaged < 0 ? undefined : firstManaged).map(({ id }) => id)
  for (const id of untypedMenusOf(x)) if (!topmost.includes(id)) untypedMenusOf(x).delete(id)
  const front = numbersIn(active)[0] || numbersIn(stack).at(-1)
  const [popups, areMenus] = yield* Effect.all(
    [
      Effect.all(topmost.map(describe(true))),
      Effect.forEach(topmost, (id) => isMenu(x, ask, id, front), { concurrency: "unbounded" }),
    ],
    { concurrency: 2 },
  )
  const menus = popups.filter((_, index) => areMenus[index]).flat()
  const others = topmost.filter((id) => !menus.some(({ info }) => info.windowId === id))
  // A Motif menu takes the focus itself, and the window manager then calls no window active.
  const hasMenu = ({ info }: Found) =>
    info.windowId === front && menus.some((menu) => menu.info.processId === info.processId)
  const windows = (yield* managed)
    .flat()
    .map((found) => (hasMenu(found) ? { ...found, info: { ...found.info, foreground: true } } : found))
  return { found: [...menus, ...windows], locked: yield* isBehindLocker(x, ask, others) }
})

let pings = 0

/** Waits until the app has read all the input that was sent to it. False when it does not say so in time. */
export const drain = (x: X11, { info, answersPings }: Window, ms: number) => {
  const stamp = ++pings
  const message = [x.atom("_NET_WM_PING"), stamp, info.windowId]
  const ended = x.nextEvent(
    answersPings ? ms : 60,
    ({ name, data }) => name === "ClientMessage" && message.every((word, index) => data?.[index] === word),
    () => {
      // xterm takes any protocol's message for the order to close.
      if (answersPings)
        x.send("SendClientMessage", info.windowId, info.windowId, x.atom("WM_PROTOCOLS"), 32, message, 0)
    },
  )
  // A window that the input closed answers no ping.
  const closed = until(
    ms,
    () =>
      Effect.delay(
        Effect.suspend(() => x.call("GetWindowAttributes", info.windowId)),
        100,
      ),
    (now) => now?.mapState !== VIEWABLE,
  )
  return Effect.raceFirst(
    Effect.map(ended, (event) => event !== undefined || !answersPings),
    Effect.map(closed, (now) => now?.mapState !== VIEWABLE),
  )
}

/**
 * Waits until the window manager has worked through its queue. It holds each click back until it has seen it, and
 * after borrowed keycodes it can be seconds behind, so the click would land on whatever is there by then.
 * Gives the server's time, 0 if the window manager cannot be asked, and undefined if it does not answer.
 */
export const drainWindowManager = Effect.fnUntraced(function* (x: X11, ms: number) {
  const question = "_NET_REQUEST_FRAME_EXTENTS"
  if (!numbersIn(yield* x.property(x.root, "_NET_SUPPORTED").send()).includes(x.atom(question))) return 0
  const isAnswer = ({ name, atom }: XEvent) => name === "PropertyNotify" && atom === x.atom("_NET_FRAME_EXTENTS")
  return (yield* x.nextEvent(ms, isAnswer, () => x.request(x.ownWindow, question)))?.time
})
