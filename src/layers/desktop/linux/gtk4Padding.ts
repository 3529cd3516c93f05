/** GTK 4 leaves each ancestor's border and padding out of a position, so a widget lies right of and below where it says. */
import * as Effect from "effect/Effect"
import { controlTypeOf } from "../../../domain/desktop/linux/accessibles.ts"
import { findOutline } from "../../../domain/desktop/linux/outline.ts"
import { doubtOf, type Holder, ON_ONE_SIDE, surePointIn } from "../../../domain/desktop/linux/padding.ts"
import { intersection } from "../../../domain/desktop/linux/rects.ts"
import type { Point, Rect } from "../../../domain/desktop/protocol/shapes.ts"
import { type Node, readConstant } from "./apps.ts"
import { partsOf } from "./capture.ts"
import { childrenOf, ROLE } from "./contents.ts"
import type { Desktop } from "./desktop.ts"
import { rectOf, type Seen } from "./elements.ts"
import type { Ask } from "./Pending.ts"
import type { Window } from "./Window.ts"
import type { X11 } from "./x11.ts"

const [SLACK, MIN_OUTLINE, MAX_OUTLINES] = [4, 16, 5]

/** From the element's parent outwards. The window's own border is allowed for already. */
const holdersOf = (ask: Ask, { node, around }: Seen) => {
  const ancestors: Array<Node> = []
  for (let at = node.app.parents.get(node.key); at; at = node.app.parents.get(at.key)) ancestors.push(at)
  const holderOf = Effect.fnUntraced(function* (parent: Node) {
    const role = (yield* readConstant<number>(ask, parent, ROLE)) ?? 0
    const nodes = [parent, ...(yield* childrenOf(ask, parent))]
    const [rect, ...children] = yield* Effect.forEach(nodes, (each) => rectOf(ask, { node: each, around }), {
      concurrency: "unbounded",
    })
    const isList = controlTypeOf({ role, states: [], isChoice: false, toolkit: "gtk4" }) === "List"
    const holder: Holder = { rect: rect!, children, isList }
    return holder
  })
  return Effect.forEach(ancestors.slice(0, -1), holderOf, { concurrency: "unbounded" })
}

/** How far from its told place a box is drawn, if it has an outline. */
const measure = Effect.fnUntraced(function* (x: X11, desktop: Desktop, window: Window, told: Rect, most: Point) {
  const area = intersection(window.info.rect, {
    x: told.x - SLACK,
    y: told.y - SLACK,
    width: told.width + Math.ceil(most.x) + 2 * SLACK,
    height: told.height + Math.ceil(most.y) + 2 * SLACK,
  })
  const [picture] = area.width > 0 ? yield* partsOf(x, desktop, window, [area]) : []
  const corner = picture && findOutline(picture, told)
  return corner && { x: area.x + corner.x - told.x, y: area.y + corner.y - told.y }
})

/** A point that is inside `part` of an element wherever that really is, if there is one. */
export const surePointOf = Effect.fnUntraced(function* (desktop: Desktop, seen: Seen, part: Rect) {
  const { ask, session } = desktop
  const { scale, window } = seen.around
  const holders = yield* holdersOf(ask, seen)
  const atWorst = (some: ReadonlyArray<Holder>) => doubtOf(some, scale, ON_ONE_SIDE.atWorst)
  const sure = surePointIn(part, atWorst(holders))
  if (sure || !session.x) return sure

  // The nearest box with an outline shows how far off all inside it are.
  const boxes = [yield* rectOf(ask, seen), ...holders.map(({ rect }) => rect)]
  const tried = new Set<string>()
  for (const [depth, box] of boxes.entries()) {
    const within = surePointIn(part, atWorst(holders.slice(0, depth)))
    if (!within || tried.size === MAX_OUTLINES) break
    if (Math.min(box.width, box.height) < MIN_OUTLINE || tried.has(JSON.stringify(box))) continue
    tried.add(JSON.stringify(box))
    const off = yield* measure(session.x, desktop, window, box, atWorst(holders.slice(depth)).most)
    if (off) return { x: within.x + off.x, y: within.y + off.y }
  }
  return surePointIn(part, doubtOf(holders, scale, ON_ONE_SIDE.likely))
})
