/** GTK 4 builds its controls from plain widgets, and leaves it to the reader to put them together. */
import * as Effect from "effect/Effect"
import type { AppHung } from "../../../domain/desktop/errors.ts"
import {
  type Accessible,
  controlTypeOf,
  hasClickAction,
  implementsInterface,
  isRow,
  Role,
} from "../../../domain/desktop/linux/accessibles.ts"
import { method, NAME, type Node, read, readConstant } from "./apps.ts"
import { childrenOf, ROLE } from "./contents.ts"
import type { Ask } from "./Pending.ts"

const [MAX_DEPTH, BUTTON] = [10, 43]
/** What GTK draws in place of a character, by what the font has. */
const MASKS = /^[●•✱✺]+$/

interface Part {
  readonly node: Node
  readonly role: number
}

/** The widgets inside one, in order. What scrolls is a control of its own, such as a drop-down's list. */
export const partsOf = Effect.fnUntraced(function* (
  ask: Ask,
  parent: Node,
  depth = 0,
): Effect.fn.Return<Array<Part>, AppHung> {
  const withParts = Effect.fnUntraced(function* (node: Node) {
    const role = (yield* readConstant<number>(ask, node, ROLE)) ?? 0
    const isLast = role === Role.scrollPane || role === Role.label || depth >= MAX_DEPTH
    return [{ node, role }, ...(isLast ? [] : yield* partsOf(ask, node, depth + 1))]
  })
  return (yield* Effect.forEach(yield* childrenOf(ask, parent), withParts, { concurrency: "unbounded" })).flat()
})

export const labelsIn = Effect.fnUntraced(function* (ask: Ask, parent: Node) {
  const labels = (yield* partsOf(ask, parent)).filter(({ role }) => role === Role.label)
  const texts = yield* Effect.all(labels.map(({ node }) => read<string>(ask, node, NAME)))
  return texts.flatMap((text) => text?.trim() || [])
})

/**
 * An entry that hides its text has no role or state for that, and gives out the text itself. Only what it draws tells
 * it from others, so an empty one cannot be told. libadwaita's gives out what it draws.
 */
export const hidesItsText = Effect.fnUntraced(function* (ask: Ask, node: Node) {
  const [shown, own] = yield* Effect.all([
    read<string | [string]>(ask, node, method("Text", "GetStringAtOffset", "iu", 0, 0)),
    read<string>(ask, node, method("Text", "GetText", "ii", 0, 8)),
  ])
  if (!own) return false
  const drawn = Array.isArray(shown) ? shown[0] : shown
  return MASKS.test(own) || !drawn?.startsWith([...own][0]!)
})

/** Whether it only wraps or draws a control that is listed itself, such as the button inside a menu button. */
export const isMereShell = Effect.fnUntraced(function* (ask: Ask, node: Node, object: Accessible, isInBox: boolean) {
  switch (controlTypeOf(object)) {
    case "Button":
      return object.childCount > 0 && !hasClickAction(object)
    // libadwaita's rows pass for the switch or the entry that is in them.
    case "CheckBox":
      return (yield* partsOf(ask, node)).some(({ role }) => role === object.role)
    // What is left of a page that is not shown.
    case "Group":
      return isInBox || object.childCount === 0
    default:
      return isInBox ? !object.isChoice : object.role === Role.listItem && implementsInterface(object, "EditableText")
  }
})

/** In a libadwaita stack, every page before the one that is shown also lists that one's content as its own. */
export const isPageOfAnother = Effect.fnUntraced(function* (ask: Ask, page: Node) {
  const stack = page.app.parents.get(page.key)
  const pages = stack ? yield* childrenOf(ask, stack) : []
  const later = pages.slice(pages.findIndex(({ key }) => key === page.key) + 1)
  const [own = [], ...others] = yield* Effect.all([page, ...later].map((each) => childrenOf(ask, each)))
  return others.flat().some(({ key }) => key === own[0]?.key)
})

/** The headings of a GtkTreeView, which are all that it describes of itself. No other child of a scroller has buttons. */
export const headingsOf = Effect.fnUntraced(function* (ask: Ask, node: Node) {
  const children = yield* childrenOf(ask, node)
  const roles = yield* Effect.all(children.map((child) => readConstant<number>(ask, child, ROLE)))
  return children.filter((_, index) => roles[index] === BUTTON)
})

/** A row is known by its first label. GTK names a cell by all the text in it, that of a password too. */
const nameOfRow = Effect.fnUntraced(function* (ask: Ask, row: Node, given: string) {
  const parts = yield* partsOf(ask, row)
  const holdsField = parts.some(({ role }) => role === Role.text || role === Role.password)
  return given && !holdsField ? given : ((yield* labelsIn(ask, row))[0] ?? "")
})

/** A name that is made of a widget's parts may have the same words twice, as from an icon and its label. */
export const nameOfGtk4 = Effect.fnUntraced(function* (ask: Ask, node: Node, type: string, given: string) {
  const name = isRow(type) ? yield* nameOfRow(ask, node, given) : given
  const half = name.slice(0, name.length >> 1)
  return type === "Button" && name === `${half} ${half}` ? half : name
})
