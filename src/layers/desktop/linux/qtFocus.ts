/** What follows from where a Qt window has its focus, or from its having none. */
import * as Effect from "effect/Effect"
import { hasState, isRow, isSubmenu } from "../../../domain/desktop/linux/accessibles.ts"
import { readConstant } from "./apps.ts"
import { ROLE } from "./contents.ts"
import type { Desktop } from "./desktop.ts"
import type { Seen } from "./elements.ts"
import { LISTS, startsOf, topOf, walk } from "./tree.ts"
import type { Window } from "./Window.ts"

const BUDGET_MS = 2000
const LAYERED_PANE = 30

/** The widgets of a Qt window, without the rows of its lists. None for another toolkit. */
const widgetsOf = Effect.fnUntraced(function* (desktop: Desktop, window: Window) {
  const top = yield* topOf(desktop, window)
  if (top?.node.app.toolkit !== "qt") return []
  const { found } = yield* walk(desktop.ask, yield* startsOf(desktop.ask, top), {
    wanted: () => Effect.succeed(true),
    enough: Infinity,
    evenUnlisted: true,
    skipsRows: true,
    maxRows: 0,
    endsAt: Date.now() + BUDGET_MS,
  })
  return found
})

/** A current row or tab says that it has the focus wherever that is. */
const holdsFocus = (seen: Seen) =>
  hasState(seen.states, "focused") && !isRow(seen.type) && seen.type !== "TabItem" && !isSubmenu(seen)

/** Qt describes every widget but those inside a list's rows. So if none has the focus, a row's editor has it. */
export const hasUnlistedEditor = Effect.fnUntraced(function* (desktop: Desktop, window: Window) {
  const widgets = window.info.foreground ? yield* widgetsOf(desktop, window) : []
  return widgets.some(({ type }) => LISTS.has(type)) && !widgets.some(holdsFocus)
})

/** Qt calls none of a window's inner windows active while it is behind, so a command finds no document to act on. */
export const lacksActiveDocument = Effect.fnUntraced(function* (desktop: Desktop, window: Window) {
  const widgets = window.info.foreground ? [] : yield* widgetsOf(desktop, window)
  const holders = widgets.flatMap(({ type, node }) => (type === "Window" && node.app.parents.get(node.key)) || [])
  return (yield* Effect.all(holders.map((holder) => readConstant<number>(desktop.ask, holder, ROLE)))).includes(
    LAYERED_PANE,
  )
})
