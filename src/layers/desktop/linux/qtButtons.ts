/**
 * Qt's Toggle action sets a tick without `clicked` or `triggered`, so the app's command does not run, and it skips the
 * third state of a box. Only Press is a click. Radio buttons, group boxes and rows lack it, as all tick boxes do in Qt 5.
 */
import * as Effect from "effect/Effect"
import { Unsupported } from "../../../domain/desktop/errors.ts"
import { centreOf } from "../../../domain/desktop/geometry.ts"
import { hasState } from "../../../domain/desktop/linux/accessibles.ts"
import { type ActionContext, labelOf } from "./ActionContext.ts"
import { isNull, method, property, read, type Reference } from "./apps.ts"
import { rectOf, type Seen } from "./elements.ts"
import type { Ask } from "./Pending.ts"
import { topOf } from "./tree.ts"

export const togglesInQt = ({ toolkit, action }: Seen) => toolkit === "qt" && action === "Toggle"

/** The call for an element's Press action, if it has one. */
export const pressOf = Effect.fnUntraced(function* (ask: Ask, { node }: Seen) {
  const length = (yield* read<number>(ask, node, property("Action", "NActions"))) ?? 0
  const names = Array.from({ length }, (_, index) => read<string>(ask, node, method("Action", "GetName", "i", index)))
  const index = (yield* Effect.all(names)).indexOf("Press")
  return index < 0 ? undefined : method("Action", "DoAction", "i", index)
})

/** In the usual styles, the corner of a group box is this far from a point of its tick or title. */
const TITLE_INSET = { x: 12, y: 10 }

/**
 * Where a real click ticks a control. Qt calls one showing even when its form has scrolled it away, and then Space must
 * do. That is the second choice, since an app may have a command on it.
 */
export const wayToTick = Effect.fnUntraced(function* ({ desktop }: ActionContext, seen: Seen) {
  const { window, scale } = seen.around
  const [rect, top] = [yield* rectOf(desktop.ask, seen), yield* topOf(desktop, window)]
  const isGroup = seen.childCount > 0
  const at = isGroup ? { x: rect.x + TITLE_INSET.x * scale, y: rect.y + TITLE_INSET.y * scale } : centreOf(rect)
  const [x, y] = [Math.round(at.x), Math.round(at.y)]
  const atPoint = method("Component", "GetAccessibleAtPoint", "iiu", Math.round(x / scale), Math.round(y / scale), 0)
  const told = top && (yield* read<Reference>(desktop.ask, top.node, atPoint))
  if (!isNull(told) && told[1] === seen.node.path) return isGroup ? { x, y } : seen
  // A program cannot give a group box the focus.
  if (!isGroup && hasState(seen.states, "focusable")) return "Space" as const
  return yield* new Unsupported({ detail: `${labelOf(seen)} is out of sight. Scroll it into view first.` })
})
