/** What the apps say of their own windows, which under Wayland is all that can be known. */
import * as Effect from "effect/Effect"
import { checksumOf, hasState, type States } from "../../../domain/desktop/linux/accessibles.ts"
import type { Rect } from "../../../domain/desktop/protocol/shapes.ts"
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
import type { Ask } from "./Pending.ts"
import { perSession, type Session } from "./Session.ts"
import type { Found } from "./Window.ts"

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

export const readWayland = Effect.fnUntraced(function* (session: Session, ask: Ask) {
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
