/** The rest of an object that a walk has seen: its value, id and states. */
import * as Effect from "effect/Effect"
import type { AppHung } from "../../../domain/desktop/errors.ts"
import * as A from "../../../domain/desktop/linux/accessibles.ts"
import { intersection, NOWHERE } from "../../../domain/desktop/linux/rects.ts"
import type { Element, State } from "../../../domain/desktop/protocol/shapes.ts"
import { endOf, TERMINAL, TERMINAL_VALUE_LENGTH } from "../../../domain/desktop/terminal.ts"
import { isNull, method, NAME, type Node, nodeAt, property, read, readConstant, type Reference, STATE } from "./apps.ts"
import { SELECTED_COUNT } from "./browserLists.ts"
import { ATTRIBUTES, childrenOf, CURRENT_VALUE, dateOf, INTERFACES, MAX_TEXT, textOf } from "./contents.ts"
import { fieldOfBox, rectOf, type Seen } from "./elements.ts"
import { mayHideItsState } from "./gtk3Popovers.ts"
import { headingsOf, labelsIn } from "./gtk4Parts.ts"
import type { Ask } from "./Pending.ts"
import { textOfQtBox } from "./qtBoxes.ts"
import { submenuOf } from "./submenus.ts"

const selectedIn = Effect.fnUntraced(function* (ask: Ask, list: Node): Effect.fn.Return<Node | undefined, AppHung> {
  const children = yield* childrenOf(ask, list)
  const states = yield* Effect.all(children.map((child) => read<A.States>(ask, child, STATE)))
  const selected = children.find((_, index) => A.hasState(states[index] ?? [], "selected"))
  if (selected) return selected
  const groups = children.filter((_, index) => !A.hasState(states[index] ?? [], "selectable"))
  return (yield* Effect.forEach(groups, (group) => selectedIn(ask, group), { concurrency: "unbounded" })).find(Boolean)
})

/** The name of a combo box's choice. A browser keeps the selection in the list inside the box. */
const choiceOf = Effect.fnUntraced(function* (ask: Ask, { node, toolkit }: Seen) {
  if (toolkit === "qt") return (yield* read<string>(ask, node, NAME))?.trim()
  if (toolkit === "gtk4") return (yield* labelsIn(ask, node)).at(-1)
  // Firefox crashes when it is asked for the selection of a list that has just gone.
  if (toolkit === "gecko") {
    const [list] = yield* childrenOf(ask, node)
    const chosen = list && (yield* selectedIn(ask, list))
    return chosen && (yield* read<string>(ask, chosen, NAME))?.trim()
  }
  for (const holder of [node, ...(yield* childrenOf(ask, node)).slice(0, 1)]) {
    const interfaces = (yield* readConstant<Array<string>>(ask, holder, INTERFACES)) ?? []
    if (!A.implementsInterface({ interfaces }, "Selection")) continue
    const marked = toolkit === "chromium" ? read<number>(ask, holder, SELECTED_COUNT) : Effect.succeed(1)
    const chosen = yield* read<Reference>(ask, holder, method("Selection", "GetSelectedChild", "i", 0))
    // Chromium may keep an old mark beside the new one, and nothing tells which is which.
    if (((yield* marked) ?? 0) > 1) return undefined
    if (!isNull(chosen)) return (yield* read<string>(ask, nodeAt(node.app, chosen[1]), NAME))?.trim()
  }
  return undefined
})

const valueOf = (ask: Ask, seen: Seen, isRange: boolean) => {
  if (seen.role === A.Role.password) return Effect.undefined
  if (seen.type === TERMINAL)
    return Effect.map(textOf(ask, seen.node, MAX_TEXT), (text) => endOf(text ?? "", TERMINAL_VALUE_LENGTH))
  if (A.isDateField(seen)) return Effect.map(dateOf(ask, seen.node), ({ text }) => text)
  if (A.isField(seen, seen.type)) return textOf(ask, seen.node, MAX_TEXT)
  if (seen.type === "ComboBox")
    return Effect.flatMap(fieldOfBox(ask, seen), (field) =>
      !field
        ? seen.toolkit === "qt"
          ? textOfQtBox(ask, seen.node)
          : choiceOf(ask, seen)
        : field.role === A.Role.password
          ? Effect.undefined
          : textOf(ask, field.node, MAX_TEXT),
    )
  return isRange
    ? Effect.map(read<number>(ask, seen.node, CURRENT_VALUE), (value) => value?.toString())
    : Effect.undefined
}

/** Qt gives a widget that has no name of its own that of its class. */
const QT_CLASS = /^(Q[A-Z]\w*|\w+::.*)$/

const idOf = (ask: Ask, { node, toolkit }: Seen) =>
  A.isBrowser(toolkit)
    ? Effect.map(readConstant<Record<string, string>>(ask, node, ATTRIBUTES), (attributes) => attributes?.id)
    : Effect.map(readConstant<string>(ask, node, property("Accessible", "AccessibleId")), (id) =>
        id?.replace(/^.*\./, "").replace(QT_CLASS, ""),
      )

/** Qt 5 marks no tab, but names their bar after the current one. */
const currentQtTab = Effect.fnUntraced(function* (ask: Ask, { node, type, toolkit }: Seen) {
  const bar = toolkit === "qt" && type === "TabItem" ? node.app.parents.get(node.key) : undefined
  if (!bar) return undefined
  const tabs = yield* childrenOf(ask, bar)
  const [current, ...names] = yield* Effect.all([bar, ...tabs].map((each) => read<string>(ask, each, NAME)))
  return names.filter((name) => name === current).length === 1 ? current?.trim() : undefined
})

const belowHeadings = Effect.fnUntraced(function* (ask: Ask, { node, around }: Seen) {
  const nodes = [node, ...(yield* headingsOf(ask, node)).slice(0, 1)]
  const [whole = NOWHERE, heading = NOWHERE] = yield* Effect.all(nodes.map((node) => rectOf(ask, { node, around })))
  return intersection(whole, { ...whole, y: heading.y + heading.height })
})

/** Qt 5 makes a tree's cells and headers anew whenever it is asked for them. */
const identityOf = Effect.fnUntraced(function* (ask: Ask, { node, name, toolkit, around: { scroller } }: Seen) {
  const isInTree = scroller?.type === "Tree" && node.app.parents.get(node.key)?.key === scroller.node.key
  if (toolkit !== "qt" || !node.app.version.startsWith("5.") || !isInTree) return undefined
  const index = yield* read<number>(ask, node, method("Accessible", "GetIndexInParent"))
  return index === undefined || index < 0 ? undefined : `${scroller.node.key} ${index} ${A.checksumOf(name)}`
})

/** Only under X11 can a field be left in the background, and only GTK 3 can also be given the focus so. */
export const isOutOfFocus = (seen: Seen) =>
  A.takesTextQuietly(seen) &&
  (seen.around.window.node !== undefined || (seen.toolkit === "gtk4" && !A.hasState(seen.states, "focused")))

/** An app may give a spin button a text of its own, such as a time, for which the number stands. */
const showsItsNumber = Effect.fnUntraced(function* (ask: Ask, { node, toolkit, type }: Seen, text = "") {
  if (toolkit !== "gtk4" || type !== "Spinner" || !/^-?(0|[1-9]\d*)(\.\d+)?$/.test(text)) return false
  return Number(text) === (yield* read<number>(ask, node, CURRENT_VALUE))
})

export const describe = Effect.fnUntraced(function* (ask: Ask, seen: Seen, maxValueLength: number) {
  const { node, type, name, around } = seen
  const { enabled, patterns, traits, ...abilities } = A.abilitiesOf(seen, yield* submenuOf(ask, seen))
  const [place, id] = [seen.drawsRows ? belowHeadings(ask, seen) : rectOf(ask, seen), idOf(ask, seen)]
  const value = yield* valueOf(ask, seen, patterns.includes("range-value"))
  if (seen.toolkit === "gtk4" && seen.role === A.Role.text && value === "" && traits.includes("singleLine"))
    traits.push("mayHideText")
  if (traits.includes("singleLine") && isOutOfFocus(seen)) traits.push("outOfFocus")
  if (patterns.includes("range-value") && (yield* showsItsNumber(ask, seen, value))) traits.push("plainNumber")
  if (yield* mayHideItsState(ask, seen))
    abilities.states = [...abilities.states.filter((state) => state !== "unchecked"), "state-unknown"]
  const box = around.comboBox
  // GTK 3 marks the choice under the pointer, not the one that was made.
  const chosen =
    box && seen.isChoice && !A.isBrowser(seen.toolkit) ? yield* choiceOf(ask, box) : yield* currentQtTab(ask, seen)
  const states: Array<State> =
    chosen === undefined
      ? abilities.states
      : [
          ...abilities.states.filter((state) => state !== "selected"),
          ...(chosen === name ? (["selected"] as const) : []),
        ]
  const isFolded =
    box &&
    seen.isChoice &&
    !A.hasState(box.states, "expanded") &&
    (!seen.toolkit.startsWith("gtk") || states.includes("offscreen"))
  const identity = yield* identityOf(ask, seen)
  const element: Element = {
    key: node.key,
    ...(identity && { identity }),
    depth: around.depth,
    controlType: type,
    name,
    automationId: (yield* id) ?? "",
    rect: isFolded ? NOWHERE : yield* place,
    enabled,
    patterns,
    states,
    ...(value !== undefined && {
      value: type === TERMINAL ? value : value.slice(0, maxValueLength),
      checksum: A.checksumOf(value),
    }),
    ...(traits.length > 0 && { traits }),
  }
  return element
})
