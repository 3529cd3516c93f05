/** Modal dialogs that libadwaita and pages draw inside a window. What is behind one still says that it is enabled. */
import * as Effect from "effect/Effect"
import { centreOf, contains } from "../../../domain/desktop/geometry.ts"
import { hasState, isBrowser, type States } from "../../../domain/desktop/linux/accessibles.ts"
import { GuardFailed } from "../../../domain/desktop/protocol/guard.ts"
import {
  type App,
  isNull,
  method,
  type Node,
  nodeAt,
  property,
  read,
  readConstant,
  type Reference,
  STATE,
} from "./apps.ts"
import { CHILD_COUNT, childrenOf, ownNodes, ROLE } from "./contents.ts"
import { describe } from "./describe.ts"
import type { Desktop } from "./desktop.ts"
import { rectOf, see, type Seen } from "./elements.ts"
import { type Ask, pause } from "./Pending.ts"

const [ALERT, DIALOG] = [2, 16]
const [MAX_ANCESTORS, TAIL_DEPTH, HIT_TESTS, HIT_TEST_MS] = [200, 3, 3, 50]

const isDialog = (role: number | undefined) => role === ALERT || role === DIALOG

/** A browser takes half a second to search a large page for them, so those that a walk has met are kept. */
const metIn = new WeakMap<App, Map<string, Node>>()

const isModalInPage = ({ toolkit, role, states, around }: Seen) =>
  isBrowser(toolkit) && around.document !== undefined && isDialog(role) && hasState(states, "modal")

export const noteDialog = (seen: Seen) => {
  const { node } = seen
  if (isModalInPage(seen)) metIn.set(node.app, (metIn.get(node.app) ?? new Map()).set(node.key, node))
}

/** libadwaita's has no such state. It lies over all of its parent, unlike a toast, which may be an alert too. */
export const isModal = Effect.fnUntraced(function* (ask: Ask, seen: Seen) {
  const { node, around } = seen
  const parent = seen.toolkit === "gtk4" && isDialog(seen.role) && node.app.parents.get(node.key)
  if (!parent) return isModalInPage(seen)
  const [own, whole] = yield* Effect.all([rectOf(ask, seen), rectOf(ask, { node: parent, around })])
  return own.width > 0 && own.width >= whole.width && own.height >= whole.height
})

/** It and its ancestors. */
const chainOf = Effect.fnUntraced(function* (ask: Ask, node: Node, until?: Node) {
  const chain = [node]
  for (let last = node; last.key !== until?.key && chain.length < MAX_ANCESTORS; chain.push(last)) {
    const known = node.app.parents.get(last.key)
    const told = known || !until ? undefined : yield* read<Reference>(ask, last, property("Accessible", "Parent"))
    const parent = known ?? (isNull(told) ? undefined : nodeAt(node.app, told[1]))
    if (!parent) break
    last = parent
  }
  return chain
})

const has = (chain: ReadonlyArray<Node>, { key }: Node) => chain.some((each) => each.key === key)

/** The dialog on top is the last child of what holds the window's content. Locating an element has read these lists. */
const overInGtk4 = Effect.fnUntraced(function* (ask: Ask, { node, around }: Seen) {
  const chain = yield* chainOf(ask, node)
  const lastIn = Effect.fnUntraced(function* (parent: Node) {
    for (const last of (yield* childrenOf(ask, parent)).toReversed()) {
      if (has(chain, last) || !isDialog(yield* readConstant<number>(ask, last, ROLE))) break
      node.app.parents.set(last.key, parent)
      const dialog = yield* see(ask, last, around)
      // One that has just closed stays last for a moment, with no size.
      if (dialog && (yield* isModal(ask, dialog))) return dialog
    }
    return undefined
  })
  return (yield* Effect.forEach(chain.slice(1), lastIn, { concurrency: "unbounded" })).findLast(Boolean)
})

/** Most pages add a dialog at their end, where the listing of a long page does not get to. */
const tailOf = Effect.fnUntraced(function* (ask: Ask, document: Seen) {
  const tail: Array<Node> = []
  for (let { node, childCount } = document; childCount > 0 && tail.length < TAIL_DEPTH;) {
    const child = yield* read<Reference>(ask, node, method("Accessible", "GetChildAtIndex", "i", childCount - 1))
    const [last] = ownNodes(node.app, [child])
    if (!last) break
    tail.push((node = last))
    childCount = (yield* read<number>(ask, node, CHILD_COUNT)) ?? 0
  }
  return tail
})

/** Whether the mouse would get to it. Chromium first answers from its last such test. */
const isHit = Effect.fnUntraced(function* ({ ask, session }: Desktop, document: Seen, seen: Seen) {
  const { scale, offset } = seen.around
  const { x, y } = centreOf(yield* rectOf(ask, seen))
  const at = [x - offset.x, y - offset.y].map((length) => Math.round(length / scale))
  for (let tests = 1; ; tests++) {
    const told = yield* read<Reference>(
      session.reading(),
      document.node,
      method("Component", "GetAccessibleAtPoint", "iiu", ...at, 0),
    )
    const [hit] = ownNodes(document.node.app, [told])
    const reaches = hit !== undefined && has(yield* chainOf(ask, hit, document.node), seen.node)
    if (tests >= HIT_TESTS || (reaches && tests > 1)) return reaches
    yield* pause(HIT_TEST_MS)
  }
})

/**
 * `aria-modal` is only the page's word. A banner says it too, and a dialog's own drop-down may lie outside it. So the
 * element must also be out of the mouse's reach, and the dialog within it. Behind a `<dialog>`, nothing is listed.
 */
const overInPage = Effect.fnUntraced(function* (desktop: Desktop, seen: Seen, document: Seen) {
  const { ask } = desktop
  const met = metIn.get(seen.node.app)
  // The newest is the likeliest to be on top.
  const candidates = [...[...(met?.values() ?? [])].toReversed(), ...(yield* tailOf(ask, document))]
  const states = yield* Effect.all(candidates.map((node) => read<States>(ask, node, STATE)))
  const chain = yield* chainOf(ask, seen.node)
  const isInDialog = candidates.some((node, index) => hasState(states[index] ?? [], "modal") && has(chain, node))
  for (const [index, node] of candidates.entries()) {
    const saysModal = hasState(states[index] ?? [], "modal")
    if (!saysModal) met?.delete(node.key)
    if (!saysModal || has(chain, node)) continue
    const above = yield* chainOf(ask, node, document.node)
    const dialog = has(above, document.node) && !has(above, seen.node) && (yield* see(ask, node, seen.around))
    if (!dialog || !isModalInPage(dialog)) continue
    const [own, view] = yield* Effect.all([rectOf(ask, seen), rectOf(ask, document)])
    const isInSight = own.width > 0 && contains(view, centreOf(own))
    if (isInSight ? yield* isHit(desktop, document, seen) : isInDialog) return undefined
    if (yield* isHit(desktop, document, dialog)) return dialog
  }
  return undefined
})

/** The dialog that keeps a person from an element, if one does. */
export const dialogOver = (desktop: Desktop, seen: Seen) => {
  const { document } = seen.around
  if (seen.toolkit === "gtk4") return overInGtk4(desktop.ask, seen)
  // The list of a `<select>` is a window of its own, and no part of what the page can hit.
  const subject = seen.isChoice ? (seen.around.comboBox ?? seen) : seen
  return isBrowser(seen.toolkit) && document ? overInPage(desktop, subject, document) : Effect.undefined
}

export const requireNoDialogOver = Effect.fnUntraced(function* (desktop: Desktop, seen: Seen) {
  const dialog = yield* dialogOver(desktop, seen)
  if (dialog) return yield* new GuardFailed({ reason: "blocked", now: yield* describe(desktop.ask, dialog, 0) })
})
