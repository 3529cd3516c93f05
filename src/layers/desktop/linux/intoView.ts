/** Scrolls an element into sight for the real mouse, in the toolkits that have no call for that. */
import * as Effect from "effect/Effect"
import { centreOf } from "../../../domain/desktop/geometry.ts"
import type { Rect } from "../../../domain/desktop/protocol/shapes.ts"
import { type ActionContext, again } from "./ActionContext.ts"
import { method, property, read } from "./apps.ts"
import { scrollBarOf, setRange } from "./backgroundCalls.ts"
import { rectOf, type Seen } from "./elements.ts"
import { type Ask, until } from "./Pending.ts"
import type { RealInput } from "./realInput.ts"

const [MAX_MOVES, MOVES_MS, MAX_NOTCHES] = [12, 1000, 300]

/** How far a view must move to have a box in its middle. 0 if the box is well inside it, or fills it. */
const distanceTo = (box: Rect, view: Rect, horizontal: boolean) => {
  const [start, size] = horizontal ? (["x", "width"] as const) : (["y", "height"] as const)
  const shown = Math.min(box[start] + box[size], view[start] + view[size]) - Math.max(box[start], view[start])
  return shown >= Math.min(box[size], view[size] / 2) ? 0 : centreOf(box)[start] - centreOf(view)[start]
}

/** GTK 3 gives no place for a cell that is out of sight, but its number says how far down it is. */
const shareAbove = Effect.fnUntraced(function* (ask: Ask, { node }: Seen, table: Seen) {
  const parent = node.app.parents.get(node.key)
  const cell = parent === undefined || parent.key === table.node.key ? node : parent
  const index = (yield* read<number>(ask, cell, method("Accessible", "GetIndexInParent"))) ?? 0
  return index / Math.max(1, table.childCount - 1)
})

export const bringIntoView = Effect.fnUntraced(function* (context: ActionContext, input: RealInput, target: Seen) {
  const { toolkit, around } = target
  if (!around.scroller || around.comboBox || !["gtk3", "gtk4", "qt"].includes(toolkit)) return
  const look = Effect.gen(function* () {
    const { desktop, seen } = yield* again(context, target.node.key)
    const scroller = seen?.around.scroller
    if (!seen || !scroller) return undefined
    const [box, view] = yield* Effect.all([rectOf(desktop.ask, seen), rectOf(desktop.ask, scroller)])
    return { ask: desktop.ask, seen, scroller, box, view }
  })
  let pixelsPerNotch: number | undefined
  let now = yield* look
  for (let moves = 0; now && moves < MAX_MOVES; moves++) {
    const { ask, seen, scroller, box, view } = now
    const isPlaced = box.width > 0
    const horizontal = isPlaced && distanceTo(box, view, false) === 0
    const distance = distanceTo(box, view, horizontal)
    if (isPlaced && distance === 0) return
    const found = yield* scrollBarOf(ask, seen, horizontal)
    const notches = Math.min(MAX_NOTCHES, Math.ceil(Math.abs(distance) / (pixelsPerNotch ?? Infinity) - 0.5) || 1)
    if (found && isPlaced) yield* setRange(context, found.bar, Math.max(0, found.position + distance / around.scale))
    else if (found && scroller.type === "Table") {
      const end = (yield* read<number>(ask, found.bar.node, property("Value", "MaximumValue"))) ?? 0
      yield* setRange(context, found.bar, end * (yield* shareAbove(ask, seen, scroller)))
    } else if (toolkit === "qt" && isPlaced) {
      // Only lists scroll here. Over a form, the wheel would turn whichever dial came under it.
      yield* input.aim(centreOf(view))
      yield* input.devices.wheel(horizontal, Math.sign(horizontal ? distance : -distance) * notches)
      yield* input.waitForApp
    } else return
    const moved = (later: typeof now) => (later ? Math.abs(later.box.x - box.x) + Math.abs(later.box.y - box.y) : 0)
    now = yield* until(MOVES_MS, () => look, moved)
    if (moved(now) === 0) return
    pixelsPerNotch ??= moved(now)
  }
})
