/** The top-level windows: from the X server, or under Wayland from the apps themselves. */
import * as Effect from "effect/Effect"
import { Ambiguous, DesktopLocked, NotFound, ProcessChanged, StaleObservation } from "../../../domain/desktop/errors.ts"
import { quoted, quotedLabel } from "../../../domain/desktop/labels.ts"
import { checksumOf, hasState, type States } from "../../../domain/desktop/linux/accessibles.ts"
import { intersection } from "../../../domain/desktop/linux/rects.ts"
import type { ExpectedWindow, Rect, WindowInfo, WindowRef } from "../../../domain/desktop/protocol/shapes.ts"
import { windowsMeantBy } from "../../../domain/desktop/rules/windows.ts"
import {
  CHILDREN,
  listApps,
  method,
  NAME,
  type Node,
  nodeAt,
  openApp,
  read,
  type Reference,
  ROOT,
  STATE,
} from "./apps.ts"
import { type Ask, until } from "./Pending.ts"
import { windowOwners } from "./processes.ts"
import { perSession, type Session } from "./Session.ts"
import { numbersIn, type X11 } from "./x11.ts"

const [VIEWABLE, INPUT_OUTPUT, ALREADY_GRABBED, LOCAL_CLIENT_PID] = [2, 1, 1, 2]
const MENU_TYPES = ["MENU", "POPUP_MENU", "DROPDOWN_MENU", "COMBO"].map((type) => `_NET_WM_WINDOW_TYPE_${type}`)
const SCREEN_SAVERS = ["freedesktop", "gnome", "cinnamon", "mate", "xfce"].map(
  (desktop) => `org.${desktop}.ScreenSaver`,
)

export interface Window {
  readonly info: WindowInfo
  /** Its pixels are on the screen, unless another window covers them. */
  readonly viewable: boolean
  readonly answersPings: boolean
  /** The shadow that the app draws round itself: left, right, top, bottom. */
  readonly shadow: ReadonlyArray<number>
  /** Under Wayland, the object that it was made from. */
  readonly node?: Node
}

/** The desktop at one moment. */
export interface Desktop {
  readonly session: Session
  readonly ask: Ask
  /** Front to back. */
  readonly windows: ReadonlyArray<Window>
  readonly locked: boolean
}

type Found = Omit<Window, "info"> & {
  readonly info: Omit<WindowInfo, "startedAt" | "executablePath" | "enabled" | "hung">
  readonly modal: boolean
}

const readX11Window = (x: X11, ask: Ask, id: number, active: number | undefined, isPopup: boolean) => {
  const get = (name: string) => ask(x.property(id, name))
  const answers = Effect.all({
    geometry: ask(x.query("GetGeometry", id)),
    origin: ask(x.query("TranslateCoordinates", id, x.root, 0, 0)),
    attributes: ask(x.query("GetWindowAttributes", id)),
    // The server's word, not the app's: in a sandbox _NET_WM_PID is another namespace's, and any app can set it.
    clients: ask({
      id: `pid ${id}`,
      send: () => x.call("res.QueryClientIds", [{ client: id, mask: LOCAL_CLIENT_PID }]),
    }),
    title: get("_NET_WM_NAME"),
    oldTitle: get("WM_NAME"),
    classes: get("WM_CLASS"),
    state: get("_NET_WM_STATE"),
    type: get("_NET_WM_WINDOW_TYPE"),
    owner: get("WM_TRANSIENT_FOR"),
    protocols: get("WM_PROTOCOLS"),
    shadow: get("_GTK_FRAME_EXTENTS"),
  })
  return Effect.map(answers, ({ geometry, origin, attributes, clients, title, oldTitle, ...rest }): Array<Found> => {
    const holds = (part: keyof typeof rest, name: string) => numbersIn(rest[part]).includes(x.atom(name))
    if (!geometry || !origin || (isPopup && !MENU_TYPES.some((type) => holds("type", type)))) return []
    if (holds("type", "_NET_WM_WINDOW_TYPE_SPLASH")) return []
    const [ownerId] = numbersIn(rest.owner)
    const isDialog = ownerId !== undefined || holds("type", "_NET_WM_WINDOW_TYPE_DIALOG")
    const info: Found["info"] = {
      windowId: id,
      processId: clients?.[0]?.value[0] ?? 0,
      title: title?.type ? title.data.toString() : (oldTitle?.data.toString("latin1") ?? ""),
      className: rest.classes?.data.toString("latin1").split("\0")[1] ?? "",
      rect: { x: origin.destX, y: origin.destY, width: geometry.width, height: geometry.height },
      kind: isPopup ? "menu" : isDialog ? "dialog" : "window",
      ...(ownerId && { ownerId }),
      foreground: id === active,
      minimized: holds("state", "_NET_WM_STATE_HIDDEN"),
      maximized: holds("state", "_NET_WM_STATE_MAXIMIZED_VERT") && holds("state", "_NET_WM_STATE_MAXIMIZED_HORZ"),
    }
    const viewable = attributes?.mapState === VIEWABLE
    const modal = holds("state", "_NET_WM_STATE_MODAL")
    return [{ info, viewable, modal, answersPings: holds("protocols", "_NET_WM_PING"), shadow: numbersIn(rest.shadow) }]
  })
}

/** A screen locker covers the screen with a window that no window manager has, and grabs the keyboard. */
const isBehindLocker = Effect.fnUntraced(function* (x: X11, ask: Ask, topmost: ReadonlyArray<number>) {
  const [screen, ...sizes] = yield* Effect.all([x.root, ...topmost].map((id) => ask(x.query("GetGeometry", id))))
  const area = sizes.reduce((sum, size) => sum + (size ? size.width * size.height : 0), 0)
  if (!screen || area < screen.width * screen.height * 0.9) return false
  const status = x.call("GrabKeyboard", x.root, 0, 0, 1, 1)
  x.send("UngrabKeyboard", 0)
  return (yield* status) === ALREADY_GRABBED
})

const readX11 = Effect.fnUntraced(function* (x: X11, ask: Ask) {
  const [stack, active, tree] = yield* Effect.all([
    ask(x.property(x.root, "_NET_CLIENT_LIST_STACKING")),
    ask(x.property(x.root, "_NET_ACTIVE_WINDOW")),
    ask(x.query("QueryTree", x.root)),
  ])
  const children = tree?.children.toReversed() ?? []
  const describe = (isPopup: boolean) => (id: number) => readX11Window(x, ask, id, numbersIn(active)[0], isPopup)
  const managed = Effect.all(numbersIn(stack).toReversed().map(describe(false)))
  const attributes = yield* Effect.all(children.map((id) => ask(x.query("GetWindowAttributes", id))))
  const shown = children
    .map((id, index) => ({ id, ...attributes[index] }))
    .filter(({ mapState, klass }) => mapState === VIEWABLE && klass === INPUT_OUTPUT)
  const firstManaged = shown.findIndex(({ overrideRedirect }) => !overrideRedirect)
  const topmost = shown.slice(0, firstManaged < 0 ? undefined : firstManaged).map(({ id }) => id)
  const menus = (yield* Effect.all(topmost.map(describe(true)))).flat()
  const others = topmost.filter((id) => !menus.some(({ info }) => info.windowId === id))
  return { found: [...menus, ...(yield* managed).flat()], locked: yield* isBehindLocker(x, ask, others) }
})

/** The windows that an app says it shows. */
export const topLevelsOf = Effect.fnUntraced(function* (session: Session, ask: Ask, peer: string) {
  const app = yield* openApp(session, peer)
  const children = (yield* read<Array<Reference>>(ask, nodeAt(app, ROOT), CHILDREN)) ?? []
  const describe = (node: Node) =>
    Effect.all({
      node: Effect.succeed(node),
      name: read<string>(ask, node, NAME),
      states: read<States>(ask, node, STATE),
      role: read<number>(ask, node, method("Accessible", "GetRole")),
      box: read<[number, number, number, number]>(
        ask,
        node,
        method("Component", "GetExtents", "u", app.toolkit === "gtk4" ? 1 : 0),
      ),
    })
  return (yield* Effect.all(children.map(([, path]) => describe(nodeAt(app, path))))).flatMap(
    ({ node, name = "", states = [], role, box: [x, y, width, height] = [0, 0, 0, 0] }) =>
      hasState(states, "visible") ? [{ node, name, states, role, rect: { x, y, width, height } satisfies Rect }] : [],
  )
})

const unresponsive = perSession(() => new Set<string>())

const readWayland = Effect.fnUntraced(function* (session: Session, ask: Ask) {
  const hung = unresponsive(session)
  const ofApp = Effect.fnUntraced(function* ({ peer, pid }: { peer: string; pid: number }) {
    const reading = Effect.tapError(topLevelsOf(session, ask, peer), () => Effect.sync(() => hung.add(peer)))
    // An app that has hung once may not hold up every later call.
    const tops = yield* Effect.orElseSucceed(hung.has(peer) ? Effect.timeout(reading, 300) : reading, () => undefined)
    if (tops) hung.delete(peer)
    const idOf = (node: Node) => 2 ** 32 + checksumOf(node.key)
    return (tops ?? []).map(({ node, name, states, role, rect }, _, all): Found => {
      const modal = hasState(states, "modal")
      const kind =
        modal || role === 2 || role === 16 || role === 19 ? "dialog" : role === 69 && !name ? "menu" : "window"
      const owner = kind === "window" ? undefined : all.find((other) => other.node !== node && other.role === 23)
      const info = { windowId: idOf(node), processId: pid, title: name, className: node.app.name, kind } as const
      const state = { foreground: hasState(states, "active"), minimized: false, maximized: false }
      const place = { rect: { ...rect, x: 0, y: 0 }, ...(owner && { ownerId: idOf(owner.node) }) }
      return { info: { ...info, ...state, ...place }, node, modal, viewable: true, answersPings: false, shadow: [] }
    })
  })
  const found = (yield* Effect.forEach(yield* listApps(session, ask), ofApp, { concurrency: "unbounded" })).flat()
  return { found: found.toReversed().toSorted((a, b) => +b.info.foreground - +a.info.foreground), locked: false }
})

const screenSaverIsActive = Effect.fnUntraced(
  function* ({ sessionBus }: Session, ask: Ask) {
    // Calling a name that nobody has would start a screen saver.
    const owned = SCREEN_SAVERS.map((name) => ask(sessionBus.daemon<boolean>("NameHasOwner", "s", name)))
    for (const [index, name] of SCREEN_SAVERS.entries()) {
      if (!(yield* owned[index]!)) continue
      const active = ask(sessionBus.query<boolean>(name, `/${name.replaceAll(".", "/")}`, [name, "GetActive"]))
      if (yield* Effect.orElseSucceed(active, () => false)) return true
    }
    return false
  },
  Effect.orElseSucceed(() => false),
)

export const readDesktop = Effect.fnUntraced(function* (session: Session, ask = session.reading("windows")) {
  const [{ found, locked }, saving] = yield* Effect.all(
    [session.x ? readX11(session.x, ask) : readWayland(session, ask), screenSaverIsActive(session, ask)],
    { concurrency: 2 },
  )
  const identityOf = yield* windowOwners(session, new Set(found.map(({ info }) => info.processId)))
  const windows = found.map(({ modal: _modal, info, ...rest }, index): Window => {
    const blocks = ({ modal, info: { ownerId, processId } }: Found, at: number) =>
      modal &&
      (found.some((other) => other.info.windowId === ownerId)
        ? ownerId === info.windowId
        : processId === info.processId && at < index)
    return { ...rest, info: { ...info, ...identityOf(info.processId), enabled: !found.some(blocks), hung: false } }
  })
  const desktop: Desktop = { session, ask, windows, locked: locked || saving }
  return desktop
})

export const readUnlocked = (session: Session, ask?: Ask) =>
  Effect.filterOrFail(
    readDesktop(session, ask),
    ({ locked }) => !locked,
    () => new DesktopLocked({ reason: "locked" }),
  )

/** Reads the desktop again and again until it passes `test`, and gives its last state either way. */
export const watchDesktop = (session: Session, ms: number, test: (desktop: Desktop) => unknown) =>
  until(ms, () => readDesktop(session), test)

export const withId = ({ windows }: Desktop, id: number | undefined) => windows.find(({ info }) => info.windowId === id)

export const inFront = ({ windows }: Desktop) => windows.find(({ info }) => info.foreground)

/** Whether `other` is the window, or a dialog or menu that it opened. */
export const belongsTo = (desktop: Desktop, other: Window | undefined, window: Window, hops = 0): boolean => {
  if (other === undefined || hops > 16) return false
  if (other.info.windowId === window.info.windowId) return true
  const owner = withId(desktop, other.info.ownerId)
  if (owner) return belongsTo(desktop, owner, window, hops + 1)
  const isUnowned = other.info.kind !== "window" && other.info.processId === window.info.processId
  return isUnowned && (window.info.kind === "window" || other.info.kind === "menu")
}

export const popupsOf = (desktop: Desktop, window: Window) =>
  desktop.windows.filter((other) => other !== window && belongsTo(desktop, other, window))

export const inFrontOf = ({ windows }: Desktop, window: Window, area = window.info.rect) =>
  windows
    .slice(0, windows.indexOf(window))
    .filter(({ viewable, info }) => viewable && intersection(info.rect, area).width > 0)

export const isListed = ({ info }: Window) => info.kind !== "menu" && info.title !== ""

export const matching = (desktop: Desktop, reference: WindowRef): Array<Window> =>
  windowsMeantBy(
    reference,
    desktop.windows.flatMap((window) =>
      reference.windowId !== undefined || window.info.kind !== "menu" ? [window.info] : [],
    ),
  ).map(({ windowId }) => withId(desktop, windowId)!)

export const findWindow = (desktop: Desktop, reference: WindowRef): Effect.Effect<Window, NotFound | Ambiguous> => {
  const { windowId, title, processId } = reference
  const found = matching(desktop, reference)
  if (found.length === 1) return Effect.succeed(found[0]!)
  const detail =
    windowId !== undefined
      ? `windowId ${windowId}`
      : title !== undefined
        ? `the title ${quoted(title)}`
        : processId !== undefined
          ? `processId ${processId}`
          : "the foreground window"
  if (found.length === 0) return Effect.fail(new NotFound({ reason: "window", detail }))
  const matches = found
    .slice(0, 20)
    .map(({ info }) => ({
      key: `${info.windowId}`,
      description: `${quotedLabel(info.title)} (windowId ${info.windowId})`,
    }))
  return Effect.fail(new Ambiguous({ detail, matches }))
}

export const isSameProcess = (a: ExpectedWindow | WindowInfo, b: { processId: number; startedAt: string }) =>
  a.processId === b.processId && a.startedAt === b.startedAt

export const expectedWindow = (desktop: Desktop, expected: ExpectedWindow) => {
  const window = withId(desktop, expected.windowId)
  if (window === undefined) {
    return Effect.fail(new StaleObservation({ reason: "window", detail: "the window has closed", closed: true }))
  }
  if (isSameProcess(expected, window.info)) return Effect.succeed(window)
  return Effect.fail(new ProcessChanged({ detail: `it now belongs to process ${window.info.processId}` }))
}

let pings = 0

/** Waits until the app has read all the input that was sent to it. False when it does not say so in time. */
export const drain = (x: X11, { info, answersPings }: Window, ms: number) => {
  const stamp = ++pings
  const message = [x.atom("_NET_WM_PING"), stamp, info.windowId]
  const ended = x.nextEvent(
    answersPings ? ms : 60,
    ({ name, data }) => name === "ClientMessage" && message.every((word, index) => data?.[index] === word),
    () => x.send("SendClientMessage", info.windowId, info.windowId, x.atom("WM_PROTOCOLS"), 32, message, 0),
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
