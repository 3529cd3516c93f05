/** Reads one accessible object: first what a walk needs of it, then the rest. */
import * as Effect from "effect/Effect"
import type { AppHung } from "../../../domain/desktop/errors.ts"
import * as A from "../../../domain/desktop/linux/accessibles.ts"
import { NOWHERE } from "../../../domain/desktop/linux/rects.ts"
import type { Element, Point, Rect, State } from "../../../domain/desktop/protocol/shapes.ts"
import { endOf, TERMINAL, TERMINAL_VALUE_LENGTH } from "../../../domain/desktop/terminal.ts"
import {
  CHILDREN,
  isNull,
  method,
  NAME,
  type Node,
  nodeAt,
  property,
  read,
  readConstant,
  type Reference,
  STATE,
} from "./apps.ts"
import type { Ask } from "./Pending.ts"
import type { Window } from "./Window.ts"

export const MAX_TEXT = 1_000_000
const MAX_NAME = 1000
/** Stands for a child in its parent's text. */
const EMBEDDED = "\uFFFC"
const [LABELLED_BY, ROOT_PANE, PANEL, SPIN_BUTTON, TEXT_BOX, ENTRY] = [2, 46, 39, 52, 61, 79]

export const ROLE = method("Accessible", "GetRole")
export const CHILD_COUNT = property("Accessible", "ChildCount")
export const WHOLE_TEXT = method("Text", "GetText", "ii", 0, -1)
export const CURRENT_VALUE = property("Value", "CurrentValue")
const INTERFACES = method("Accessible", "GetInterfaces")
const FIRST_ACTION = method("Action", "GetName", "i", 0)
const ATTRIBUTES = method("Accessible", "GetAttributes")

/** What an object takes from those above it. */
export interface Surroundings {
  readonly window: Window
  /** The positions that the app gives are multiplied by `scale`, and then moved by `offset`. */
  readonly scale: number
  readonly offset: Point
  /** LibreOffice places what it draws itself as if its GTK menu bar had no height. */
  readonly officeShift?: number
  /** Inside something that scrolls, where an object that is not showing is merely out of sight. */
  readonly scroller?: Seen
  readonly comboBox?: Seen
  /** The name of the nearest listed ancestor, if that is made of the texts inside it. */
  readonly above: string
  readonly depth: number
}

export interface Seen extends A.Accessible {
  readonly node: Node
  readonly type: string
  readonly name: string
  readonly around: Surroundings
  /** False for what only holds or repeats others. */
  readonly isListed: boolean
}

const NAMED_BY_TEXT = new Set(["Text", "Group", "ListItem", "DataItem", "HeaderItem", "Hyperlink"])
const NEEDS_NAME = new Set(["Text", "Group", "Image", "Separator", "Window", "ScrollBar", "ToolBar"])
const CONTAINERS = new Set(["Document", "Group", "Table", "List", "Tree", "Tab", "ToolBar", "Window"])
const TAKES_LABEL = new Set([
  "MenuItem",
  "Edit",
  "Button",
  "CheckBox",
  "RadioButton",
  "ComboBox",
  "Spinner",
  "Slider",
  "Table",
])

export const childrenOf = (ask: Ask, node: Node) =>
  Effect.map(read<Array<Reference>>(ask, node, CHILDREN), (children = []) =>
    children
      .filter(([peer, path]) => peer === node.app.peer && !isNull([peer, path]))
      .map(([, path]) => nodeAt(node.app, path)),
  )

/** A GTK 3 field is named only by its label, and a button with an icon only by its tooltip. */
const labelOf = Effect.fnUntraced(function* (ask: Ask, node: Node) {
  const [relations = [], description = ""] = yield* Effect.all([
    readConstant<Array<[number, Array<Reference>]>>(ask, node, method("Accessible", "GetRelationSet")),
    read<string>(ask, node, property("Accessible", "Description")),
  ])
  const label = relations.find(([kind]) => kind === LABELLED_BY)?.[1][0]
  if (label === undefined) return description
  // The label of a GTK 4 menu entry has a text but no name.
  const other = nodeAt(node.app, label[1])
  return (yield* read<string>(ask, other, NAME)) || (yield* textOf(ask, other, MAX_NAME)) || description
})

const withoutEmbedded = (text: string) =>
  text
    .split(EMBEDDED)
    .filter((part) => part.trim())
    .join("…")

const holdsOutOfSight = ({ role, type, toolkit }: Seen) =>
  type === "ComboBox" || (A.isBrowser(toolkit) ? type === "Document" : role === A.Role.scrollPane || type === "Table")

const FIRST_SHOWN = method("Text", "GetStringAtOffset", "iu", 0, 0)

/** GTK 4 gives out the password in an entry that hides its text. Only what the entry draws tells it from others. */
const hidesItsText = Effect.fnUntraced(function* (ask: Ask, node: Node) {
  const [shown, own] = yield* Effect.all([
    read<string | [string]>(ask, node, FIRST_SHOWN),
    read<string>(ask, node, method("Text", "GetText", "ii", 0, 1)),
  ])
  const drawn = Array.isArray(shown) ? shown[0] : shown
  return Boolean(own) && !drawn?.startsWith(own!)
})

const roleOf = Effect.fnUntraced(function* (ask: Ask, node: Node, known: number, states: A.States) {
  const { toolkit } = node.app
  const isEditable = A.hasState(states, "editable")
  if (toolkit === "gtk4" && known === TEXT_BOX && !A.hasState(states, "multiline"))
    return (yield* hidesItsText(ask, node)) ? A.Role.password : known
  // Firefox calls a time field a panel.
  if (toolkit === "gecko" && known === PANEL && isEditable)
    return (yield* attributesOf(ask, node))?.["text-input-type"] === "time" ? A.Role.date : known
  // A field can turn into a password field and back.
  return isEditable || known === A.Role.password ? ((yield* read<number>(ask, node, ROLE)) ?? 0) : known
})

/** Undefined when it has gone or is hidden. */
export const see = Effect.fnUntraced(function* (ask: Ask, node: Node, around: Surroundings, evenHidden = false) {
  const constants = Effect.all([
    readConstant<number>(ask, node, ROLE),
    readConstant<Array<string>>(ask, node, INTERFACES),
  ])
  const changing = Effect.all([read<string>(ask, node, NAME), read<number>(ask, node, CHILD_COUNT)])
  const states = yield* read<A.States>(ask, node, STATE)
  if (states === undefined || A.hasState(states, "defunct")) return undefined
  const [knownRole = 0, interfaces = []] = yield* constants
  const { toolkit } = node.app
  const isChoice = around.comboBox !== undefined && !A.hasState(states, "editable")
  const role = yield* roleOf(ask, node, knownRole, states)
  const type = A.controlTypeOf({ role, states, isChoice, toolkit })
  const mayBeOutOfSight = around.scroller !== undefined && type !== "MenuItem" && type !== "ScrollBar"
  const isThere = A.hasState(states, "showing") || isChoice || (mayBeOutOfSight && A.hasState(states, "visible"))
  if (!isThere && !evenHidden) return undefined

  const has = (name: string) => A.implementsInterface({ interfaces }, name)
  const [ownName = "", childCount = 0] = yield* changing
  const isNamedByText = !ownName && !node.cell && NAMED_BY_TEXT.has(type) && has("Text")
  const text = isNamedByText ? read<string>(ask, node, WHOLE_TEXT) : Effect.undefined
  // GTK 4 lists a widget's commands as actions, and Qt reads past the end of an empty list.
  const actions = has("Action") ? yield* readConstant<number>(ask, node, property("Action", "NActions")) : 0
  const action = (actions && (yield* readConstant<string>(ask, node, FIRST_ACTION))) || ""
  const label = ownName || (TAKES_LABEL.has(type) ? yield* labelOf(ask, node) : withoutEmbedded((yield* text) ?? ""))
  const name = label.trim().slice(0, MAX_NAME)

  if (toolkit === "office" && (type === "MenuBar" || role === ROOT_PANE)) {
    const own = yield* rectOf(ask, { node, around })
    // It also keeps a menu bar of its own, which it never shows.
    if (own.height === 0) return undefined
    const { rect } = around.window.info
    if (role === ROOT_PANE && own.width === rect.width)
      around = { ...around, officeShift: rect.y + rect.height - own.y - own.height }
  }

  const object = {
    toolkit,
    role,
    states,
    interfaces,
    childCount,
    action,
    isChoice,
    isSheetCell: node.cell !== undefined,
  }
  const isClickable = A.isBrowser(toolkit) && around.scroller !== undefined && action === "click" && type !== "Text"
  // A GTK 4 choice "S" is a label in the button "Size".
  const isInAbove = toolkit === "gtk4" && name ? ` ${around.above} `.includes(` ${name} `) : around.above.includes(name)
  const repeats = type === "Text" && childCount === 0 && isInAbove
  // A GTK 4 menu button is a button inside a button.
  const isShell = toolkit === "gtk4" && type === "Button" && childCount > 0 && action !== "click"
  const isListed = isChoice
    ? type !== "Group" && name !== "" && !repeats
    : type === "Pane"
      ? role === A.Role.scrollPane && !A.isBrowser(toolkit)
      : (!NEEDS_NAME.has(type) && !isShell) || isClickable || (name !== "" && !repeats && !isShell)
  const seen: Seen = { ...object, node, type, name, around, isListed }
  return seen
})

export const inside = (parent: Seen): Surroundings => ({
  ...parent.around,
  ...(holdsOutOfSight(parent) && A.hasState(parent.states, "showing") && { scroller: parent }),
  ...(parent.type === "ComboBox" && !A.isField(parent) && { comboBox: parent }),
  ...(parent.isListed && { above: CONTAINERS.has(parent.type) ? "" : parent.name, depth: parent.around.depth + 1 }),
})

export const rectOf = (ask: Ask, { node, around }: Pick<Seen, "node" | "around">) => {
  // GTK 4 knows only positions in its window.
  const box = read<Array<number>>(
    ask,
    node,
    method("Component", "GetExtents", "u", node.app.toolkit === "gtk4" ? 1 : 0),
  )
  const attributes = around.officeShift ? readConstant<Record<string, string>>(ask, node, ATTRIBUTES) : Effect.undefined
  return Effect.zipWith(box, attributes, (box, attributes): Rect => {
    const [x = 0, y = 0, width = 0, height = 0] = (box ?? []).map((length) => Math.round(length * around.scale))
    const shift = attributes?.toolkit === "gtk" ? 0 : (around.officeShift ?? 0)
    return width > 0 && height > 0 && x > -(2 ** 30)
      ? { x: x + around.offset.x, y: y + around.offset.y + shift, width, height }
      : NOWHERE
  })
}

const PARAGRAPH_ROLES = new Set([73, 83, 85])
const INLINE_ROLES = new Set([27, 29, 88, A.Role.static, 119, 120])

/** An object's text with that of its children in their places. It stops reading soon after `limit` characters. */
export const textOf = Effect.fnUntraced(function* (
  ask: Ask,
  node: Node,
  limit: number,
): Effect.fn.Return<string | undefined, AppHung> {
  const interfaces = (yield* readConstant<Array<string>>(ask, node, INTERFACES)) ?? []
  if (!A.implementsInterface({ interfaces }, "Text")) return undefined
  const length = yield* read<number>(ask, node, property("Text", "CharacterCount"))
  if (!length) return length === 0 ? "" : undefined
  // A GTK 4 entry takes an end of -1 for 0.
  const isCut = length > limit || node.app.toolkit === "gtk4"
  const text = yield* read<string>(ask, node, isCut ? method("Text", "GetText", "ii", 0, limit) : WHOLE_TEXT)
  if (!text?.includes(EMBEDDED)) return text
  const children = yield* childrenOf(ask, node)
  const roles = yield* Effect.all(children.map((child) => readConstant<number>(ask, child, ROLE)))
  // Chromium also has a child for each run of plain text.
  const embedded = children
    .map((child, index) => ({ child, role: roles[index] ?? 0 }))
    .filter(({ role }) => role !== A.Role.static || node.app.toolkit !== "chromium")
  const textOfChild = Effect.fnUntraced(function* ({ child, role }: (typeof embedded)[number]) {
    if (role === A.Role.password) return ""
    const inner =
      (yield* textOf(ask, child, limit)) || (role === ENTRY ? "" : ((yield* read<string>(ask, child, NAME)) ?? ""))
    return INLINE_ROLES.has(role) || inner.endsWith("\n") ? inner : `${inner}\n`
  })
  const [first = "", ...gaps] = text.split(EMBEDDED)
  let whole = first
  for (let at = 0; at < gaps.length && whole.length <= limit; at += 64) {
    const parts = yield* Effect.forEach(embedded.slice(at, at + 64), textOfChild, { concurrency: "unbounded" })
    gaps.slice(at, at + 64).forEach((gap, index) => {
      const startsLine = PARAGRAPH_ROLES.has(embedded[at + index]?.role ?? 0) && whole !== "" && !whole.endsWith("\n")
      whole += (startsLine ? "\n" : "") + (parts[index] ?? "") + gap
    })
  }
  return whole
})

/** A date field's parts, and the text that it shows. Chromium gives a part's text only as an attribute. */
export const dateOf = Effect.fnUntraced(function* (
  ask: Ask,
  node: Node,
): Effect.fn.Return<{ parts: Array<Node>; text: string }, AppHung> {
  const [role, text = ""] = yield* Effect.all([
    readConstant<number>(ask, node, ROLE),
    read<string>(ask, node, WHOLE_TEXT),
  ])
  if (role === SPIN_BUTTON || role === ENTRY) {
    const { valuetext = "", placeholder = "" } = text ? {} : ((yield* attributesOf(ask, node)) ?? {})
    return { parts: [node], text: text || (valuetext === "0" ? placeholder : valuetext) }
  }
  if (!text.includes(EMBEDDED)) return { parts: [], text }
  const children = yield* Effect.forEach(yield* childrenOf(ask, node), (child) => dateOf(ask, child), {
    concurrency: "unbounded",
  })
  const filled = children.filter(({ parts }) => parts.length > 0)
  const gaps = text.split(EMBEDDED)
  return {
    parts: filled.flatMap(({ parts }) => parts),
    text: gaps
      .map((gap, index) => gap + (filled[index]?.text ?? ""))
      .join("")
      .replace(/\s/g, " "),
  }
})

const selectedIn = Effect.fnUntraced(function* (ask: Ask, list: Node): Effect.fn.Return<Node | undefined, AppHung> {
  const children = yield* childrenOf(ask, list)
  const states = yield* Effect.all(children.map((child) => read<A.States>(ask, child, STATE)))
  const selected = children.find((_, index) => A.hasState(states[index] ?? [], "selected"))
  if (selected) return selected
  const groups = children.filter((_, index) => !A.hasState(states[index] ?? [], "selectable"))
  return (yield* Effect.forEach(groups, (group) => selectedIn(ask, group), { concurrency: "unbounded" })).find(Boolean)
})

/** The name of a combo box's choice. A browser keeps the selection in the list inside the box. */
const choiceOf = Effect.fnUntraced(function* (ask: Ask, { node, name, toolkit }: Seen) {
  if (toolkit === "qt") return name
  // Firefox crashes when it is asked for the selection of a list that has just gone.
  if (toolkit === "gecko") {
    const [list] = yield* childrenOf(ask, node)
    const chosen = list && (yield* selectedIn(ask, list))
    return chosen && (yield* read<string>(ask, chosen, NAME))?.trim()
  }
  for (const holder of [node, ...(yield* childrenOf(ask, node)).slice(0, 1)]) {
    const interfaces = (yield* readConstant<Array<string>>(ask, holder, INTERFACES)) ?? []
    if (!A.implementsInterface({ interfaces }, "Selection")) continue
    const chosen = yield* read<Reference>(ask, holder, method("Selection", "GetSelectedChild", "i", 0))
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
  if (seen.type === "ComboBox") return choiceOf(ask, seen)
  return isRange
    ? Effect.map(read<number>(ask, seen.node, CURRENT_VALUE), (value) => value?.toString())
    : Effect.undefined
}

export const attributesOf = (ask: Ask, node: Node) => read<Record<string, string>>(ask, node, ATTRIBUTES)

/** Qt gives a widget that has no name of its own that of its class. */
const QT_CLASS = /^(Q[A-Z]\w*|\w+::.*)$/

const idOf = (ask: Ask, { node, toolkit }: Seen) =>
  A.isBrowser(toolkit)
    ? Effect.map(readConstant<Record<string, string>>(ask, node, ATTRIBUTES), (attributes) => attributes?.id)
    : Effect.map(readConstant<string>(ask, node, property("Accessible", "AccessibleId")), (id) =>
        id?.replace(/^.*\./, "").replace(QT_CLASS, ""),
      )

/** A Qt menu's entry has no state for being open. The menu under it has. */
const showsItsMenu = Effect.fnUntraced(function* (ask: Ask, seen: Seen) {
  const [menu] = seen.toolkit === "qt" && A.isSubmenu(seen) ? yield* childrenOf(ask, seen.node) : []
  return menu !== undefined && A.hasState((yield* read<A.States>(ask, menu, STATE)) ?? [], "showing")
})

export const describe = Effect.fnUntraced(function* (ask: Ask, seen: Seen, maxValueLength: number) {
  const { node, type, name, around } = seen
  const { enabled, patterns, traits, ...abilities } = A.abilitiesOf(seen, yield* showsItsMenu(ask, seen))
  const [place, id] = [rectOf(ask, seen), idOf(ask, seen)]
  const value = yield* valueOf(ask, seen, patterns.includes("range-value"))
  const box = around.comboBox
  // GTK 3 marks the choice under the pointer, not the one that was made.
  const chosen = box && seen.isChoice && seen.toolkit !== "gecko" ? yield* choiceOf(ask, box) : undefined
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
  const element: Element = {
    key: node.key,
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
