/** GTK 4 leaves each ancestor's border and padding out of a position, so a widget lies right of and below where it says. */
import * as Effect from "effect/Effect"
import { controlTypeOf } from "../../../domain/desktop/linux/accessibles.ts"
import { type Holder, surePointIn } from "../../../domain/desktop/linux/padding.ts"
import type { Rect } from "../../../domain/desktop/protocol/shapes.ts"
import { type Node, readConstant } from "./apps.ts"
import { childrenOf, ROLE } from "./contents.ts"
import { rectOf, type Seen } from "./elements.ts"
import type { Ask } from "./Pending.ts"

/** A point that is inside `part` of an element wherever that really is, if there is one. */
export const surePointOf = Effect.fnUntraced(function* (ask: Ask, { node, around }: Seen, part: Rect) {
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
  // The window's own border is allowed for already.
  const holders = yield* Effect.forEach(ancestors.slice(0, -1), holderOf, { concurrency: "unbounded" })
  return surePointIn(part, holders, around.scale)
})
