/** GTK 4 leaves each ancestor's border and padding out of a position, so a widget lies right of and below where it says. */
import * as Effect from "effect/Effect"
import type { Point } from "../../../domain/desktop/protocol/shapes.ts"
import type { Node } from "./apps.ts"
import { childrenOf } from "./contents.ts"
import { rectOf, type Seen } from "./elements.ts"
import type { Ask } from "./Pending.ts"

/** More room than this after a widget's children is unused space, not padding. */
const MAX_PADDING = 100

/** About how far off an element's position is: half of the room that each ancestor has left after its children. */
export const paddingAbove = Effect.fnUntraced(function* (ask: Ask, { node, around }: Seen) {
  const ancestors: Array<Node> = []
  for (let at = node.app.parents.get(node.key); at; at = node.app.parents.get(at.key)) ancestors.push(at)
  const paddingOf = Effect.fnUntraced(function* (parent: Node) {
    const nodes = [parent, ...(yield* childrenOf(ask, parent))]
    const [own, ...inner] = yield* Effect.forEach(nodes, (each) => rectOf(ask, { node: each, around }), {
      concurrency: "unbounded",
    })
    const half = (start: "x" | "y", size: "width" | "height") => {
      const ends = inner.filter(({ width }) => width > 0).map((rect) => rect[start] + rect[size])
      const room = own![start] + own![size] - Math.max(...ends)
      return room > 0 && room <= MAX_PADDING * around.scale ? room / 2 : 0
    }
    return { x: half("x", "width"), y: half("y", "height") }
  })
  // The window's own border is allowed for already.
  const paddings = yield* Effect.forEach(ancestors.slice(0, -1), paddingOf, { concurrency: "unbounded" })
  return paddings.reduce<Point>((sum, { x, y }) => ({ x: sum.x + x, y: sum.y + y }), { x: 0, y: 0 })
})
