/** Qt runs a menu entry's command when a program presses it, and does nothing else that a click would. */
import * as Effect from "effect/Effect"
import { hasState, Role, type States } from "../../../domain/desktop/linux/accessibles.ts"
import { isNull, type Node, nodeAt, property, read, readConstant, type Reference, STATE } from "./apps.ts"
import { ROLE } from "./contents.ts"
import type { Ask } from "./Pending.ts"

const MENU_ROLES = new Set([Role.menu, Role.menuItem, Role.popupMenu])
const MAX_DEPTH = 20

/** The menu bar's entry whose open menu holds `entry`. Undefined in a context menu, or in a button's. */
export const openerOf = Effect.fnUntraced(function* (ask: Ask, entry: Node) {
  for (let node = entry, depth = 0; depth < MAX_DEPTH; depth++) {
    const told = yield* read<Reference>(ask, node, property("Accessible", "Parent"))
    if (isNull(told)) return undefined
    const parent = nodeAt(entry.app, told[1])
    const role = (yield* readConstant<number>(ask, parent, ROLE)) ?? 0
    if (role === Role.menuBar)
      return hasState((yield* read<States>(ask, parent, STATE)) ?? [], "showing") ? node : undefined
    if (!MENU_ROLES.has(role)) return undefined
    node = parent
  }
  return undefined
})
