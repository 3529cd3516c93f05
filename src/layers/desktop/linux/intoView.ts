/** Scrolls an element into sight, in the toolkits that have no call for that. */
import * as Effect from "effect/Effect"
import { centreOf } from "../../../domain/desktop/geometry.ts"
import * as A from "../../../domain/desktop/linux/accessibles.ts"
import type { Rect } from "../../../domain/desktop/protocol/shapes.ts"
import { type ActionContext, again, send } from "./ActionContext.ts"
import { method, property, read, STATE } from "./apps.ts"
import { setProperty } from "./bus.ts"
import { childrenOf, CURRENT_VALUE } from "./contents.ts"
import { inside, rectOf, see, type Seen } from "./elements.ts"
import { type Ask, until } from "./Pending.ts"
import type { RealInput } from "./realInput.ts"
import { viewOf } from "./tables.ts"

const [MAX_MOVES, MOVES_MS, MAX_NOTCHES] = [12, 1000, 300]
const [MAX_PAGES, PAGE_MS] = [40, 80]

/** The GTK scroll bar that moves an element, whose value is in pixels. */
export const scrollBarOf = Effect.fnUntraced(function* (ask: Ask, seen: Seen, horizontal: boolean) {
  let pane: Seen | undefined = seen
  while (pane && pane.role !== A.Role.scrollPane) pane = pane.around.scroller
  if (!pane || !seen.toolkit.startsWith("gtk")) return undefined
  for (const child of yield* childrenOf(ask, pane.node)) {
    const bar = yield* see(ask, child, inside(pane), true)
    if (
      bar?.role === A.Role.scrollBar &&
      A.hasState((yield* read<A.States>(ask, child, STATE)) ?? [], "horizontal") === horizontal
    ) {
      return { bar, pane, position: (yield* read<number>(ask, child, CURRENT_VALUE)) ?? 0 }
    }
  }
  return undefined
})

export const setRange = (context: ActionContext, { node }: Seen, value: number) =>
  send(context, node, setProperty("org.a11y.atspi.Value", "CurrentValue", "d", value))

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

/** Qt needs the wheel for it, and so `input`. */
export const bringIntoView = Effect.fnUntraced(function* (context: ActionContext, target: Seen, input?: RealInput) {
  const { toolkit, around } = target
  if (!around.scroller || around.comboBox || !["gtk3", "gtk4", "qt"].includes(toolkit)) return
  const look = Effect.gen(function* () {
    const { desktop, seen } = yield* again(context, target.node.key)
    const scroller = seen?.around.scroller
    if (!seen || !scroller) return undefined
    const [own, view] = yield* Effect.all([rectOf(desktop.ask, seen), viewOf(desktop.ask, scroller, seen)])
    // GTK 3 may give no place for a widget in a row, but one for the row.
    const holder = own.width === 0 && seen.around.holder ? yield* rectOf(desktop.ask, seen.around.holder) : own
    const box = holder.height < view.height / 2 ? holder : own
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
    } else if (found && toolkit === "gtk3") {
      // Nor does it place any other widget there, so the pages are turned until it shows.
      const end = (yield* read<number>(ask, found.bar.node, property("Value", "MaximumValue"))) ?? 0
      const page = Math.max(view.height / around.scale, end / MAX_PAGES)
      for (let top = 0; top < end + page && now?.box.width === 0; top += page) {
        yield* setRange(context, found.bar, top)
        now = yield* until(
          PAGE_MS,
          () => look,
          (later) => later?.box.width,
        )
      }
      if (!now?.box.width) return void (yield* setRange(context, found.bar, found.position))
      continue
    } else if (toolkit === "qt" && isPlaced && input) {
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
