/** What a walk needs of one accessible object: what it is, where, and whether it is listed. */
import * as Effect from "effect/Effect"
import * as A from "../../../domain/desktop/linux/accessibles.ts"
import { intersection, NOWHERE } from "../../../domain/desktop/linux/rects.ts"
import type { Point, Rect } from "../../../domain/desktop/protocol/shapes.ts"
import {
  method,
  NAME,
  type Node,
  nodeAt,
  property,
  read,
  readConstant,
  type Reference,
  RELATIONS,
  STATE,
} from "./apps.ts"
import {
  ATTRIBUTES,
  attributesOf,
  CHILD_COUNT,
  childrenOf,
  EMBEDDED,
  INTERFACES,
  isStyledText,
  ROLE,
  textOf,
  WHOLE_TEXT,
} from "./contents.ts"
import { headingsOf, hidesItsText, isMereShell, isPageOfAnother, nameOfGtk4 } from "./gtk4Parts.ts"
import type { Ask } from "./Pending.ts"
import type { Window } from "./Window.ts"

const MAX_NAME = 1000
const [LABELLED_BY, DIRECTORY_PANE, ROOT_PANE, PANEL, VIEWPORT] = [2, 17, 46, 39, 68]
const [SENSITIVE, SHOWING, MEASURED_LETTERS] = [1 << 24, 1 << 25, 20]

const FIRST_ACTION = method("Action", "GetName", "i", 0)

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
  /** In a GTK 3 viewport, the nearest ancestor whose place is known. */
  readonly holder?: Seen | undefined
  readonly comboBox?: Seen
  readonly document?: Seen
  readonly isInCell?: boolean
  /** Only in GTK 3, where a popover is a modal panel. */
  readonly isInPopover?: boolean
  /** GTK 4 marks only the widget that was disabled, not those inside it. */
  readonly isInDisabled?: boolean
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
  /** A GTK 4 tree view describes no rows, so it passes for an empty pane, which is read from its picture. */
  readonly drawsRows: boolean
}

const CHOICES = new Set([A.Role.listItem, A.Role.menuItem])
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

export const labelBeside = (ask: Ask, node: Node) =>
  Effect.map(readConstant<Array<[number, Array<Reference>]>>(ask, node, RELATIONS), (relations) => {
    const label = relations?.find(([kind]) => kind === LABELLED_BY)?.[1][0]
    return label && nodeAt(node.app, label[1])
  })

/** A GTK 3 field is named only by its label, and a button with an icon only by its tooltip. */
const labelOf = Effect.fnUntraced(function* (ask: Ask, node: Node) {
  const [label, description = ""] = yield* Effect.all([
    labelBeside(ask, node),
    read<string>(ask, node, property("Accessible", "Description")),
  ])
  // The label of a GTK 4 menu entry has a text but no name.
  return (label && ((yield* read<string>(ask, label, NAME)) || (yield* textOf(ask, label, MAX_NAME)))) || description
})

/** GTK 3 and Qt name a combo box after its choice. Qt also counts the frame round it as a label. */
const labelOfBox = Effect.fnUntraced(function* (ask: Ask, node: Node) {
  const label = ["gtk3", "qt"].includes(node.app.toolkit) ? yield* labelBeside(ask, node) : undefined
  const isLabel = label && (yield* readConstant<number>(ask, label, ROLE)) === A.Role.label
  return isLabel ? yield* read<string>(ask, label, NAME) : undefined
})

/** A GTK 3 cell may be several side by side, such as an icon and a text. */
const firstNameIn = Effect.fnUntraced(function* (ask: Ask, cell: Node) {
  const names = yield* Effect.all((yield* childrenOf(ask, cell)).map((part) => read<string>(ask, part, NAME)))
  return names.find(Boolean) ?? ""
})

const withoutEmbedded = (text: string) =>
  text
    .split(EMBEDDED)
    .filter((part) => part.trim())
    .join("…")

/** A page's list entry is picked by its name, so that must be whole, whatever part of it is bold. */
const nameFromText = Effect.fnUntraced(function* (ask: Ask, node: Node, type: string, text = "") {
  const isWhole =
    type === "ListItem" && A.isBrowser(node.app.toolkit) && text.includes(EMBEDDED) && (yield* isStyledText(ask, node))
  return isWhole ? ((yield* textOf(ask, node, MAX_NAME)) ?? "") : withoutEmbedded(text)
})

const holdsOutOfSight = (seen: Seen) =>
  seen.type === "ComboBox" ||
  (A.isBrowser(seen.toolkit)
    ? seen.type === "Document"
    : seen.role === A.Role.scrollPane || (seen.toolkit !== "gtk4" && A.implementsInterface(seen, "Table")))

const isInScroller = ({ node, around: { scroller } }: Pick<Seen, "node" | "around">) =>
  scroller !== undefined && scroller.node.key === node.app.parents.get(node.key)?.key

const roleOf = Effect.fnUntraced(function* (ask: Ask, node: Node, known: number, states: A.States) {
  const { toolkit } = node.app
  const isEditable = A.hasState(states, "editable")
  if (toolkit === "gtk4" && known === A.Role.text && !A.hasState(states, "multiline"))
    return (yield* hidesItsText(ask, node)) ? A.Role.password : known
  // Thunar's name for the pane that scrolls its icons.
  if (toolkit === "gtk3" && known === DIRECTORY_PANE) return A.Role.scrollPane
  // Firefox calls a time field a panel.
  if (toolkit === "gecko" && known === PANEL && isEditable)
    return (yield* attributesOf(ask, node))?.["text-input-type"] === "time" ? A.Role.date : known
  // Qt calls a date field a spin button, though it has no range.
  if (toolkit === "qt" && known === A.Role.spinButton) {
    const range = ["MinimumValue", "MaximumValue"].map((end) => read<number>(ask, node, property("Value", end)))
    return (yield* Effect.all(range)).some(Boolean) ? known : A.Role.date
  }
  // Qt calls a QTextBrowser a label, even one that its app has made editable.
  if (toolkit === "qt" && known === A.Role.label && isEditable && A.hasState(states, "multiline")) return A.Role.text
  // A field can turn into a password field and back.
  return isEditable || known === A.Role.password ? ((yield* read<number>(ask, node, ROLE)) ?? 0) : known
})

/**
 * GTK 3 decides what shows in a viewport from a widget's place in its nearest event box or revealer, so for all inside
 * one it is wrong both ways. Places decide here. A widget that has none shows if all of its holder does.
 */
const statesInViewport = Effect.fnUntraced(function* (
  ask: Ask,
  node: Node,
  around: Surroundings,
  role: number,
  states: A.States,
) {
  const isGroup = A.controlTypeOf({ role, states, isChoice: false, toolkit: "gtk3" }) === "Group"
  if (isGroup || !around.scroller || !A.hasState(states, "visible")) return states
  const [own, view, holder, [, , width = 0, height = 0] = []] = yield* Effect.all([
    rectOf(ask, { node, around }),
    rectOf(ask, around.scroller),
    rectOf(ask, around.holder!),
    extentsOf(ask, node),
  ])
  if (own.width > 0) return withShowing(states, intersection(own, view).width > 0)
  // A widget that was never shown has no size, and one that is folded away does not fit.
  const fits = height > 1 && width * around.scale <= holder.width && height * around.scale <= holder.height
  const isInSight = role !== A.Role.label && fits && intersection(holder, view).height === holder.height
  return isInSight ? withShowing(states, true) : states
})

/** Undefined when it has gone or is hidden. */
export const see = Effect.fnUntraced(function* (ask: Ask, node: Node, around: Surroundings, evenHidden = false) {
  const constants = Effect.all([
    readConstant<number>(ask, node, ROLE),
    readConstant<Array<string>>(ask, node, INTERFACES),
  ])
  const changing = Effect.all([read<string>(ask, node, NAME), read<number>(ask, node, CHILD_COUNT)])
  const told = yield* read<A.States>(ask, node, STATE)
  if (told === undefined || A.hasState(told, "defunct")) return undefined
  const [knownRole = 0, interfaces = []] = yield* constants
  const placed = around.holder ? yield* statesInViewport(ask, node, around, knownRole, told) : told
  const states = around.isInDisabled ? placed.with(0, (placed[0]! & ~SENSITIVE) >>> 0) : placed
  const { toolkit } = node.app
  const isInBox = around.comboBox !== undefined && !A.hasState(states, "editable")
  // A GTK 4 box also holds the widgets that it is drawn with.
  const isChoice =
    isInBox && (toolkit !== "gtk4" || (around.scroller?.role === A.Role.scrollPane && CHOICES.has(knownRole)))
  const role = yield* roleOf(ask, node, knownRole, states)
  const ownType = A.controlTypeOf({ role, states, isChoice, toolkit })
  const drawsRows =
    toolkit === "gtk4" &&
    ownType === "Group" &&
    isInScroller({ node, around }) &&
    (yield* headingsOf(ask, node)).length > 0
  const type = drawsRows ? "Pane" : ownType
  const mayBeOutOfSight = around.scroller !== undefined && type !== "MenuItem" && type !== "ScrollBar"
  // GTK 3 scrolls the tabs that do not fit.
  const mayBeHeldBack = mayBeOutOfSight || (toolkit === "gtk3" && type === "TabItem")
  const isThere = A.hasState(states, "showing") || isChoice || (mayBeHeldBack && A.hasState(states, "visible"))
  if (!isThere && !evenHidden) {
    // Qt says the same of a row that is out of sight as of one that is hidden. Only the first has a place.
    const isQtRow = toolkit === "qt" && mayBeOutOfSight && A.isRow(type)
    if (!isQtRow || (yield* rectOf(ask, { node, around })).width === 0) return undefined
  }

  // Qt says that the heading of a hidden column or row is showing, but gives it no size.
  if (toolkit === "qt" && type === "HeaderItem" && !evenHidden) {
    const [, , width, height] = (yield* extentsOf(ask, node)) ?? []
    if (width === 0 || height === 0) return undefined
  }

  // Qt parks a dock whose tab is not the current one beyond the top of the screen.
  if (toolkit === "qt" && type === "Window" && !evenHidden) {
    const own = yield* rectOf(ask, { node, around })
    if (own.width > 0 && own.y + own.height < Math.min(0, around.window.info.rect.y)) return undefined
  }

  const has = (name: string) => A.implementsInterface({ interfaces }, name)
  const [ownName = "", childCount = 0] = yield* changing
  const isOfParts = toolkit === "gtk4" && childCount > 0
  // Every widget has actions, so a panel without them is a stack's page.
  if (isOfParts && role === PANEL && !has("Action") && (yield* isPageOfAnother(ask, node))) return undefined
  const isNamedByText = !ownName && !node.cell && NAMED_BY_TEXT.has(type) && has("Text") && !isOfParts
  const text = isNamedByText ? read<string>(ask, node, WHOLE_TEXT) : Effect.undefined
  // GTK 4 lists a widget's commands as actions, and Qt reads past the end of an empty list.
  const actions = has("Action") ? yield* readConstant<number>(ask, node, property("Action", "NActions")) : 0
  const action = (actions && (yield* readConstant<string>(ask, node, FIRST_ACTION))) || ""
  const label =
    (type === "ComboBox" && (yield* labelOfBox(ask, node))) ||
    ownName ||
    (TAKES_LABEL.has(type) ? yield* labelOf(ask, node) : yield* nameFromText(ask, node, type, yield* text))
  const isCellOfParts = toolkit === "gtk3" && role === A.Role.cell && childCount > 0 && !label
  const whole = isOfParts
    ? yield* nameOfGtk4(ask, node, type, label)
    : isCellOfParts
      ? yield* firstNameIn(ask, node)
      : label
  const name = whole.trim().slice(0, MAX_NAME)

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
  const isPartOfCell =
    around.isInCell && role === A.Role.cell && action !== "toggle" && ["", around.above].includes(name)
  const isShell = isPartOfCell || (toolkit === "gtk4" && (yield* isMereShell(ask, node, object, isInBox)))
  const isListed = isChoice
    ? type !== "Group" && name !== "" && !repeats
    : type === "Pane"
      ? drawsRows || (role === A.Role.scrollPane && !A.isBrowser(toolkit))
      : !NEEDS_NAME.has(type) || isClickable || (name !== "" && !repeats)
  const seen: Seen = { ...object, node, type, name, around, drawsRows, isListed: isListed && !isShell }
  return seen
})

const withShowing = (states: A.States, isShowing: boolean) =>
  states.with(0, ((states[0]! & ~SHOWING) | (isShowing ? SHOWING : 0)) >>> 0)

/** What scrolls by itself, and the page of a tab that is not the current one, are no part of a viewport's content. */
const holderIn = (parent: Seen) => {
  const { role, type, states, around } = parent
  if (holdsOutOfSight(parent) || (type === "TabItem" && !A.hasState(states, "selected"))) return undefined
  // A viewport that has scrolled says that it is not showing itself.
  if (role === VIEWPORT) return isInScroller(parent) ? around.scroller : undefined
  const isPlaced = around.holder && type !== "TabItem" && A.hasState(states, "showing")
  return isPlaced ? parent : around.holder
}

export const inside = (parent: Seen): Surroundings => ({
  ...parent.around,
  isInCell: parent.role === A.Role.cell,
  ...(holdsOutOfSight(parent) && A.hasState(parent.states, "showing") && { scroller: parent }),
  ...(parent.type === "ComboBox" && !A.isField(parent) && { comboBox: parent }),
  ...(parent.type === "Document" && { document: parent }),
  ...(parent.toolkit === "gtk4" && !A.hasState(parent.states, "sensitive") && { isInDisabled: true }),
  ...(parent.toolkit === "gtk3" &&
    parent.role === PANEL &&
    A.hasState(parent.states, "modal") && { isInPopover: true }),
  ...(parent.toolkit === "gtk3" && { holder: holderIn(parent) }),
  ...(parent.isListed &&
    !parent.drawsRows && { above: CONTAINERS.has(parent.type) ? "" : parent.name, depth: parent.around.depth + 1 }),
})

/** In GTK 3 and Qt, a combo box that takes any text keeps it in a field of its own. */
export const fieldOfBox = Effect.fnUntraced(function* (ask: Ask, box: Seen) {
  if (box.type !== "ComboBox" || box.childCount < 2 || !["gtk3", "qt"].includes(box.toolkit)) return undefined
  const last = (yield* childrenOf(ask, box.node)).at(-1)
  const seen = last && (yield* see(ask, last, inside(box)))
  return seen?.type === "Edit" ? seen : undefined
})

// GTK 4 knows only positions in its window.
const extentsOf = (ask: Ask, node: Node) =>
  read<Array<number>>(ask, node, method("Component", "GetExtents", "u", node.app.toolkit === "gtk4" ? 1 : 0))

const onScreen = (box: ReadonlyArray<number> | undefined, { scale, offset }: Surroundings, shift = 0): Rect => {
  const [x = 0, y = 0, width = 0, height = 0] = (box ?? []).map((length) => Math.round(length * scale))
  return width > 0 && height > 0 && x > -(2 ** 30)
    ? { x: x + offset.x, y: y + offset.y + shift, width, height }
    : NOWHERE
}

/** GTK 3 gives no place for a label that it takes to be out of sight, but does for its letters. */
const rectOfLetters = Effect.fnUntraced(function* (ask: Ask, node: Node, around: Surroundings, holder: Seen) {
  if ((yield* readConstant<number>(ask, node, ROLE)) !== A.Role.label) return NOWHERE
  const count = Math.min(MEASURED_LETTERS, (yield* read<number>(ask, node, property("Text", "CharacterCount"))) ?? 0)
  if (count === 0) return NOWHERE
  const box = yield* read<Array<number>>(ask, node, method("Text", "GetRangeExtents", "iiu", 0, count, 0))
  const letters = onScreen(box, around)
  const isHeld = intersection(letters, onScreen(yield* extentsOf(ask, holder.node), around)).height === letters.height
  return isHeld ? letters : NOWHERE
})

export const rectOf = (ask: Ask, { node, around }: Pick<Seen, "node" | "around">) => {
  const attributes = around.officeShift ? readConstant<Record<string, string>>(ask, node, ATTRIBUTES) : Effect.undefined
  const own = Effect.zipWith(extentsOf(ask, node), attributes, (box, attributes) =>
    onScreen(box, around, attributes?.toolkit === "gtk" ? 0 : around.officeShift),
  )
  const { holder } = around
  return holder
    ? Effect.flatMap(own, (rect) => (rect.width > 0 ? Effect.succeed(rect) : rectOfLetters(ask, node, around, holder)))
    : own
}
