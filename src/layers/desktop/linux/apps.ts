/** The apps on the accessibility bus, and calls to their objects. */
import * as Effect from "effect/Effect"
import { AppHung } from "../../../domain/desktop/errors.ts"
import { quoted } from "../../../domain/desktop/labels.ts"
import { type Toolkit, toolkitOf } from "../../../domain/desktop/linux/accessibles.ts"
import { type Bus, type CallFailed, getProperty, type Method } from "./bus.ts"
import { type Ask, pause } from "./Pending.ts"
import { perSession, type Session } from "./Session.ts"

export const ROOT = "/org/a11y/atspi/accessible/root"
const REGISTRY = "org.a11y.atspi.Registry"
const USUAL_PREFIX = "/org/a11y/atspi/accessible/"
const OVERTAKEN_MS = 50
const MAX_REMEMBERED = 100_000
/** Chromium builds its tree only once somebody has shown interest in it. */
const CHROMIUM_WAKES_MS = 400

/** A bus name and an object path. */
export type Reference = readonly [peer: string, path: string]

export interface App {
  readonly peer: string
  readonly name: string
  readonly toolkit: Toolkit
  readonly version: string
  /** Straight to the app where it allows that, which halves the cost of a call. */
  readonly bus: Bus
  readonly directAddress: string | undefined
  /** Answers that do not change while an object lives. */
  readonly constants: Map<string, unknown>
  readonly parents: Map<string, Node>
}

export interface Node {
  readonly app: App
  readonly path: string
  readonly key: string
  /** A sheet makes its cells on demand and forgets them, so they are known by their place. */
  readonly cell?: { readonly sheet: Node; readonly row: number; readonly column: number }
}

export const nodeAt = (app: App, path: string): Node => ({ app, path, key: app.peer + path.replace(USUAL_PREFIX, "#") })

export const parseKey = (key: string) => {
  const [, peer, path, row, column] = /^(:[\d.]+)(#\w+|(?:\/\w+)+)(?:@(\d+),(\d+))?$/.exec(key) ?? []
  if (!peer) return undefined
  return {
    peer,
    path: path!.replace("#", USUAL_PREFIX),
    cell: row ? { row: Number(row), column: Number(column) } : undefined,
  }
}

export const isNull = (reference: Reference | undefined): reference is undefined =>
  reference === undefined || reference[1].endsWith("/null")

export const method = (iface: string, member: string, signature?: string, ...body: ReadonlyArray<unknown>): Method => [
  `org.a11y.atspi.${iface}`,
  member,
  signature ?? "",
  ...body,
]
export const property = (iface: string, name: string) => getProperty(`org.a11y.atspi.${iface}`, name)
export const CHILDREN = method("Accessible", "GetChildren")
export const NAME = property("Accessible", "Name")
export const DO_ACTION = method("Action", "DoAction", "i", 0)
export const RELATIONS = method("Accessible", "GetRelationSet")
export const STATE = method("Accessible", "GetState")

/** An object that has gone, or that lacks the method, gives `undefined`. */
const orNothing = <A>(name: string, answer: Effect.Effect<A, CallFailed>) =>
  Effect.catch(answer, ({ silent }) => (silent ? Effect.fail(new AppHung({ detail: quoted(name) })) : Effect.undefined))

export const read = <A>(ask: Ask, { app, path }: Node, what: Method) =>
  orNothing(app.name, ask(app.bus.query<A>(app.peer, path, what)))

export const readConstant = <A>(ask: Ask, node: Node, what: Method): Effect.Effect<A | undefined, AppHung> => {
  const { constants } = node.app
  // All cells of a sheet are alike, and each is made anew whenever it is asked for.
  const id = `${node.cell ? "cell" : node.path} ${what[1]} ${what[4]}`
  if (constants.has(id)) return Effect.succeed(constants.get(id) as A)
  if (constants.size > MAX_REMEMBERED) constants.clear()
  return Effect.map(read<A>(ask, node, what), (answer) => {
    // Firefox fetches actions and ids from a page only once they are first asked for, and until then says it has none.
    const mayStillCome =
      node.app.toolkit === "gecko" && (!answer || typeof answer === "object") && what[1] !== "GetInterfaces"
    if (!mayStillCome) constants.set(id, answer)
    return answer
  })
}

export const rememberParent = (child: Node, parent: Node) => {
  if (child.app.parents.size > MAX_REMEMBERED) child.app.parents.clear()
  child.app.parents.set(child.key, parent)
}

const appsOf = perSession(() => ({ pids: new Map<string, number>(), opened: new Map<string, App>() }))

/** Asks only the bus, so that one app that hangs does not hold up the others. */
export const listApps = Effect.fnUntraced(function* (session: Session, ask: Ask) {
  const { a11yBus } = session
  const { pids, opened } = appsOf(session)
  const registered = ask(a11yBus.query<Array<Reference>>(REGISTRY, ROOT, CHILDREN))
  const peers = (yield* Effect.orElseSucceed(registered, () => [])).map(([peer]) => peer)
  for (const peer of pids.keys()) if (!peers.includes(peer)) [pids, opened].forEach((map) => map.delete(peer))
  const pidOf = (peer: string) =>
    pids.has(peer)
      ? Effect.succeed(pids.get(peer)!)
      : Effect.orElseSucceed(a11yBus.daemon<number>("GetConnectionUnixProcessID", "s", peer).send(), () => 0)
  return (yield* Effect.all(peers.map(pidOf))).map((pid, index) => {
    pids.set(peers[index]!, pid)
    return { peer: peers[index]!, pid }
  })
})

/**
 * GTK 3 reports its keys for as long as anyone who asked for this address is on the bus, and that is where it can
 * freeze (see `act`). So the question comes from a connection that leaves at once.
 */
const directAddressOf = (session: Session, peer: string) =>
  session.visitA11yBus.pipe(
    Effect.flatMap((bus) => bus.call<string>(peer, ROOT, method("Application", "GetApplicationBusAddress"))),
    Effect.scoped,
    Effect.orElseSucceed(() => undefined),
  )

/** Whether a screen reader or the like has asked for events or keys, which makes every GTK 3 app report its keys. */
export const othersListen = ({ a11yBus }: Session, ask: Ask) => {
  const hasAny = (path: string, what: Method) =>
    ask(a11yBus.query<Array<unknown>>(REGISTRY, `/org/a11y/atspi/${path}`, what)).pipe(
      Effect.match({ onSuccess: (listeners) => listeners.length > 0, onFailure: () => false }),
    )
  return Effect.zipWith(
    hasAny("registry", method("Registry", "GetRegisteredEvents")),
    hasAny("registry/deviceeventcontroller", method("DeviceEventController", "GetKeystrokeListeners")),
    (events, keys) => events || keys,
  )
}

export const openApp = Effect.fnUntraced(function* (session: Session, peer: string) {
  const { opened } = appsOf(session)
  const known = opened.get(peer)
  if (known?.bus.isOpen()) return known
  const ask = (what: Method) => orNothing("the app", session.a11yBus.call<string>(peer, ROOT, what))
  const [name = "", toolkitName = "", version = ""] = yield* Effect.all([
    ask(NAME),
    ask(property("Application", "ToolkitName")),
    ask(property("Application", "Version")),
    ask(method("Accessible", "GetAttributes")),
  ])
  const toolkit = toolkitOf(toolkitName, version, name)
  // Only now that the app answers: one that heard the question late would never notice that the asker has left.
  const address = toolkit === "qt" || toolkit === "gtk4" ? undefined : yield* directAddressOf(session, peer)
  // A sandboxed app's socket cannot be reached from outside.
  const direct = address?.includes("/at-spi2-") ? yield* connectDirectly(session, address) : undefined
  if (toolkit === "chromium") yield* pause(CHROMIUM_WAKES_MS)
  const bus = direct ?? session.a11yBus
  const app: App = {
    peer,
    name,
    toolkit,
    version,
    bus,
    directAddress: direct && address,
    constants: new Map(),
    parents: new Map(),
  }
  opened.set(peer, app)
  return app
})

const connectDirectly = (session: Session, address: string) =>
  session.connectTo(address).pipe(
    Effect.timeout("3 seconds"),
    Effect.orElseSucceed(() => undefined),
  )

/** Each connection for changes, with the dialogs that were open when it last began an action. Undefined while in use. */
const linesOf = new WeakMap<App, Map<Bus, ReadonlyArray<number> | "idle" | undefined>>()

/**
 * Makes a call that changes something. GTK 3 runs a modal dialog inside the call that opened it, and answers nothing
 * more on that connection. If anything arrives there, even its end, the next key that the app reports freezes it for
 * good. So a connection is left alone for as long as one of `dialogs`, the app's open ones, may be running inside it.
 */
export const act = Effect.fnUntraced(function* (
  session: Session,
  { app, path }: Node,
  what: Method,
  dialogs: ReadonlyArray<number>,
) {
  if (app.directAddress === undefined) {
    const answer = session.a11yBus.call<unknown>(app.peer, path, what)
    // Qt answers only when the dialog closes, but serves later calls meanwhile. One of those shows that it took this one.
    const overtaken = Effect.as(Effect.andThen(session.a11yBus.call(app.peer, ROOT, NAME), pause(OVERTAKEN_MS)), true)
    return yield* orNothing(app.name, Effect.raceFirst(answer, overtaken))
  }
  const lines = linesOf.get(app) ?? linesOf.set(app, new Map()).get(app)!
  const [free] =
    [...lines].find(([, last]) => last === "idle" || (last && dialogs.every((id) => last.includes(id)))) ?? []
  const line = free ?? (yield* connectDirectly(session, app.directAddress))
  if (!line) return yield* orNothing(app.name, session.a11yBus.call<unknown>(app.peer, path, what))
  lines.set(line, undefined)
  const answer = yield* orNothing(app.name, line.call<unknown>(app.peer, path, what))
  // An action is answered before it runs, and every other call after.
  lines.set(line, what === DO_ACTION ? dialogs : "idle")
  return answer
})
