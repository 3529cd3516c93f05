/** Whether a menu entry's submenu is open, judged by what shows. The entry's own states may say otherwise. */
import * as Effect from "effect/Effect"
import * as A from "../../../domain/desktop/linux/accessibles.ts"
import { type Node, read, readConstant, STATE } from "./apps.ts"
import { childrenOf, ROLE } from "./contents.ts"
import type { Seen } from "./elements.ts"
import type { Ask } from "./Pending.ts"

/** A box, its page, the stack of pages and a viewport. Each entry is inside one more box. */
const AROUND_HEADING = 4

/** The first line of a GTK 4 submenu that slides in, which leads back. */
const isHeading = Effect.fnUntraced(function* (ask: Ask, entry: Node) {
  let above: Node | undefined = entry
  for (let step = 0; above && step <= AROUND_HEADING; step++) above = above.app.parents.get(above.key)
  return above !== undefined && (yield* readConstant<number>(ask, above, ROLE)) === A.Role.scrollPane
})

const showsChild = Effect.fnUntraced(function* (ask: Ask, { node }: Seen) {
  const states = yield* Effect.all((yield* childrenOf(ask, node)).map((child) => read<A.States>(ask, child, STATE)))
  return states.some((each = []) => A.hasState(each, "showing"))
})

/** Undefined where nothing tells, as on a page, which may put a submenu anywhere. */
export const submenuOf = Effect.fnUntraced(function* (ask: Ask, seen: Seen) {
  if (!A.isSubmenu(seen)) return undefined
  const judged = (isOpen: boolean): A.Submenu => (isOpen ? "open" : "closed")
  switch (seen.toolkit) {
    // The entry has no state for being open.
    case "qt":
      return judged(yield* showsChild(ask, seen))
    // The entry is only marked as selected, which tells of the highlight and not of its submenu.
    case "gtk3":
    case "office":
      return judged(A.hasState(seen.states, "selected") && (seen.childCount === 0 || (yield* showsChild(ask, seen))))
    // The entry stays expanded after a pick has closed its menu. One whose submenu slides in is hidden meanwhile.
    case "gtk4": {
      if (yield* isHeading(ask, seen.node)) return "heading"
      const children = yield* childrenOf(ask, seen.node)
      const roles = yield* Effect.all(children.map((child) => readConstant<number>(ask, child, ROLE)))
      return judged(roles.includes(A.Role.menu))
    }
    default:
      return undefined
  }
})
