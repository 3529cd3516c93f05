/** What AT-SPI's roles, states and actions mean in the driver's vocabulary. The numbers are those of atspi-constants.h. */
import type { Pattern, State, Trait } from "../protocol/shapes.ts"

/** `office` is LibreOffice, which calls itself GTK but draws most of its controls itself. */
export type Toolkit = "gtk3" | "gtk4" | "qt" | "chromium" | "gecko" | "office" | "other"

export const toolkitOf = (toolkit: string, version: string, app: string): Toolkit => {
  if (/^soffice/.test(app) || toolkit === "VCL") return "office"
  if (/^gtk$/i.test(toolkit)) return version.startsWith("3.") ? "gtk3" : "gtk4"
  return ({ Qt: "qt", Chromium: "chromium", Gecko: "gecko" } as const)[toolkit] ?? "other"
}

export const isBrowser = (toolkit: Toolkit): boolean => toolkit === "chromium" || toolkit === "gecko"

export const Role = {
  comboBox: 11,
  date: 12,
  icon: 26,
  label: 29,
  list: 31,
  listItem: 32,
  menu: 33,
  menuBar: 34,
  menuItem: 35,
  password: 40,
  popupMenu: 41,
  scrollBar: 48,
  scrollPane: 49,
  spinButton: 52,
  cell: 56,
  text: 61,
  toggleButton: 62,
  presentation: 93,
  static: 116,
}

const rolesByType = {
  Button: [43, 62, 129],
  CheckBox: [7, 130],
  RadioButton: [44],
  ComboBox: [11],
  Edit: [12, 40, 61, 77, 79],
  Terminal: [60],
  Document: [82, 92, 93, 94, 95, 96],
  Hyperlink: [88],
  Image: [3, 13, 26, 27, 80],
  List: [31, 98, 121],
  ListItem: [32],
  MenuBar: [34],
  Menu: [41],
  MenuItem: [8, 33, 35, 45, 59],
  ProgressBar: [42, 103],
  ScrollBar: [48],
  Slider: [15, 51],
  Spinner: [52],
  StatusBar: [54],
  Tab: [38],
  TabItem: [37],
  Table: [55, 66],
  DataItem: [56, 90],
  HeaderItem: [10, 47, 57, 58],
  Text: [1, 29, 73, 81, 83, 116, 122, 123],
  ToolBar: [63],
  ToolTip: [64],
  Tree: [65],
  TreeItem: [91],
  Separator: [50],
  Calendar: [5],
  Window: [9, 16, 19, 22, 23, 69],
  Pane: [49, 68],
}
const typesByRole = new Map(Object.entries(rolesByType).flatMap(([type, roles]) => roles.map((role) => [role, type])))

const stateBits = {
  active: 1,
  checked: 4,
  defunct: 6,
  editable: 7,
  enabled: 8,
  expandable: 9,
  expanded: 10,
  focusable: 11,
  focused: 12,
  horizontal: 14,
  modal: 16,
  multiline: 17,
  multiselectable: 18,
  pressed: 20,
  selectable: 22,
  selected: 23,
  sensitive: 24,
  showing: 25,
  visible: 30,
  managesDescendants: 31,
  indeterminate: 32,
  invalid: 36,
  completes: 37,
  isDefault: 39,
  checkable: 41,
  readOnly: 43,
}

export type States = ReadonlyArray<number>

export const hasState = (states: States, state: keyof typeof stateBits): boolean =>
  (((states[stateBits[state] >> 5] ?? 0) >>> (stateBits[state] & 31)) & 1) === 1

/** What an app says of one object. */
export interface Accessible {
  readonly toolkit: Toolkit
  readonly role: number
  readonly states: States
  readonly interfaces: ReadonlyArray<string>
  readonly childCount: number
  /** The name of its first action, or "". */
  readonly action: string
  /** It is one of a combo box's choices. */
  readonly isChoice: boolean
  readonly isSheetCell: boolean
}

export const implementsInterface = ({ interfaces }: Pick<Accessible, "interfaces">, name: string): boolean =>
  interfaces.includes(`org.a11y.atspi.${name}`)

export const controlTypeOf = (object: Pick<Accessible, "role" | "states" | "isChoice" | "toolkit">): string => {
  const type = typesByRole.get(object.role) ?? "Group"
  if (object.isChoice)
    return object.role === Role.menu || type === "List" ? "Group" : type === "MenuItem" ? "ListItem" : type
  // Elsewhere this role is the entry that opens a menu.
  if (object.role === Role.menu && (object.toolkit === "gtk4" || object.toolkit === "chromium")) return "Menu"
  if (type === "Edit" && object.role === 61 && hasState(object.states, "multiline")) return "Document"
  // A part of a page that is made editable, with no role. What is inside it is editable too, but takes no focus.
  const isEditedPart = hasState(object.states, "editable") && hasState(object.states, "focusable")
  if (isBrowser(object.toolkit) && isEditedPart && (type === "Group" || type === "Text")) return "Edit"
  // A word processor's paragraph is a field of its own.
  return type === "Text" && object.toolkit === "office" && hasState(object.states, "editable") ? "Edit" : type
}

export const isField = (object: Accessible, type = controlTypeOf(object)): boolean =>
  implementsInterface(object, "Text") &&
  (type === "Edit" ||
    type === "Spinner" ||
    object.role === 61 ||
    object.isSheetCell ||
    (hasState(object.states, "editable") && (type === "ComboBox" || type === "Document")))

export const isWriterDocument = ({ role, toolkit }: Accessible): boolean => toolkit === "office" && role === 94

export const isParagraph = ({ role, toolkit }: Pick<Accessible, "role" | "toolkit">): boolean =>
  toolkit === "office" && (role === 73 || role === 83)

/** A date or time field, which is typed into part by part. */
export const isDateField = ({ role, toolkit }: Pick<Accessible, "role" | "toolkit">): boolean =>
  role === Role.date && (isBrowser(toolkit) || toolkit === "qt")

/** A choice of a `<select>` in Chromium. Those of a box that a page has made itself are list items. */
export const isChromiumOption = ({ toolkit, role, isChoice }: Accessible): boolean =>
  toolkit === "chromium" && isChoice && role === Role.menuItem

export const isQtCell = (object: Accessible): boolean => object.toolkit === "qt" && controlTypeOf(object) === "DataItem"

export const isQtSlider = (object: Accessible): boolean => object.toolkit === "qt" && controlTypeOf(object) === "Slider"

export const isGtk3Cell = (object: Accessible): boolean =>
  object.toolkit === "gtk3" && object.role === Role.cell && !isField(object)

export const isTextView = (object: Accessible): boolean =>
  object.toolkit.startsWith("gtk") && isField(object) && hasState(object.states, "multiline")

/** A Qt field of one line, or a cell, whose editor is one. */
export const isQtLine = (object: Accessible): boolean =>
  isQtCell(object) || (object.toolkit === "qt" && isField(object) && !hasState(object.states, "multiline"))

/** A desktop toolkit's, not a page's. */
export const isSpinField = (object: Accessible): boolean =>
  object.role === Role.spinButton && isField(object) && !isBrowser(object.toolkit)

/** Qt and GTK 4's drop-downs ignore a choice that a program selects, and so does Firefox while the box is closed. */
export const picksByKeys = (object: Accessible): boolean =>
  object.toolkit === "gtk4" ? !hasClickAction(object) : object.toolkit === "qt" || object.toolkit === "gecko"

/**
 * Whether writing through `EditableText` comes to the same as typing. Firefox answers true and changes nothing, a Qt
 * line edit does not tell its app that it was edited, and a spin button shows a text that is not yet its value.
 */
export const takesTextQuietly = (object: Accessible): boolean =>
  implementsInterface(object, "EditableText") &&
  controlTypeOf(object) !== "Spinner" &&
  (object.toolkit.startsWith("gtk") || (object.toolkit === "qt" && hasState(object.states, "multiline")))

/**
 * What makes a field's app see it left, short of raising its window. GTK heeds a blink of the window's own focus. Qt
 * and pages ignore that, but move their focus to the next control when asked.
 */
export const leftBy = ({ toolkit }: Accessible): "blink" | "focus" | "pageFocus" | undefined => LEFT_BY[toolkit]

const LEFT_BY = {
  gtk3: "blink",
  gtk4: "blink",
  office: "blink",
  qt: "focus",
  chromium: "pageFocus",
  gecko: "pageFocus",
  other: undefined,
} as const

/** Other first actions press Enter in a field, edit a cell, or are whatever command a GTK 4 widget happens to have. */
const CLICKS = /^(click|press|jump|open|switch|toggle|check|uncheck|select|showmenu|activate|expand|collapse)$/i

const isTickCell = ({ toolkit, role, action }: Accessible) =>
  toolkit === "gtk3" && role === Role.cell && action === "toggle"

/** One of an icon view's, as in a file manager. Its action opens it, where a click selects it. */
const isIconInView = ({ toolkit, role, states }: Accessible) =>
  toolkit === "gtk3" && role === Role.icon && hasState(states, "focusable")

/** A cell answers true to any action and does nothing. */
export const hasClickAction = (object: Accessible, type = controlTypeOf(object)): boolean =>
  CLICKS.test(object.action) &&
  type !== "DataItem" &&
  !isTickCell(object) &&
  type !== "Window" &&
  object.role !== Role.label &&
  !isField(object, type)

export const isSubmenu = (object: Accessible): boolean =>
  controlTypeOf(object) === "MenuItem" &&
  (object.role === Role.menu || /^showmenu$/i.test(object.action) || hasState(object.states, "expandable"))

const ROWS = new Set(["ListItem", "DataItem", "TreeItem"])

export const isRow = (type: string): boolean => ROWS.has(type)

const isTickable = ({ role, states, toolkit }: Accessible, type: string) =>
  type === "CheckBox" ||
  // Qt has one role for all menu entries, and Qt 5 tells of an entry's or a cell's box only while it is ticked.
  (toolkit === "qt" &&
    (type === "MenuItem" || ROWS.has(type)) &&
    (hasState(states, "checkable") || hasState(states, "checked"))) ||
  (toolkit === "gtk4" && type === "MenuItem" && hasState(states, "checkable")) ||
  role === 8 ||
  role === 45 ||
  (type === "Button" && (role === 62 || hasState(states, "checkable"))) ||
  (ROWS.has(type) && hasState(states, "checkable"))

const RANGES = new Set(["Slider", "Spinner", "ScrollBar", "ProgressBar"])

const namesOf = <Name extends string>(flags: Partial<Record<Name, unknown>>) =>
  (Object.keys(flags) as Array<Name>).filter((name) => flags[name])

/** What is seen of a menu entry's submenu. A `heading` stands at the top of its own, and closes it. */
export type Submenu = "open" | "closed" | "heading"

/** These ask the widget for each state. The others, and pages, hand out a copy that the app must keep up. */
const hasLiveStates = (toolkit: Toolkit) => toolkit === "gtk3" || toolkit === "qt"

export const abilitiesOf = (object: Accessible, shown?: Submenu) => {
  const { role, toolkit, isChoice, isSheetCell } = object
  const is = (state: keyof typeof stateBits) => hasState(object.states, state)
  const type = isTickCell(object) ? "CheckBox" : controlTypeOf(object)
  const field = isField(object, type)
  const clicks = hasClickAction(object, type)
  const tickable = isTickable(object, type)
  const ticked = is("checked") || (role === 62 && is("pressed"))
  const submenu = isSubmenu(object)
  const expands = submenu || (is("expandable") && !field && !isTickCell(object))
  const expanded = shown ? shown !== "closed" : is("expanded") || (submenu && is("selected"))
  const selects = type === "RadioButton" || type === "TabItem" || (ROWS.has(type) && (is("selectable") || isChoice))
  const unproven = shown ? shown === "heading" : (expands || (selects && ROWS.has(type))) && !hasLiveStates(toolkit)
  const isCurrentByFocus = isSheetCell || (toolkit === "qt" && type === "TabItem")
  const multiline = is("multiline") && !isSheetCell && !isDateField(object)
  // Qt calls no spin button editable, and a browser no part of a date.
  const editable = is("editable") || isDateField(object) || (type === "Spinner" && !toolkit.startsWith("gtk"))
  return {
    // GTK 4 says only that a control is sensitive, LibreOffice only that a sheet is enabled, and Caja neither of an icon.
    enabled: is("sensitive") || is("enabled") || isIconInView(object),
    patterns: namesOf<Pattern>({
      invoke: clicks && (!submenu || unproven) && type !== "ComboBox" && type !== "CheckBox" && type !== "RadioButton",
      value: field || type === "ComboBox",
      // Many buttons that open a menu are toggle buttons, whose state says nothing of the click.
      toggle: type === "CheckBox",
      "selection-item": selects,
      "expand-collapse": expands,
      scroll: role === Role.scrollPane || (type === "Document" && !toolkit.startsWith("gtk")) || isSheet(object),
      "scroll-item": (isBrowser(toolkit) || (toolkit === "gtk3" && role === Role.cell)) && !is("showing") && !isChoice,
      "range-value": RANGES.has(type) && implementsInterface(object, "Value"),
      text:
        isWriterDocument(object) ||
        (implementsInterface(object, "Text") &&
          role !== Role.password &&
          (field || type === "Document" || type === "Terminal")),
      grid: implementsInterface(object, "Table"),
    }),
    states: namesOf<State>({
      focused: is("focused") && type !== "TabItem",
      checked: tickable && ticked && !is("indeterminate"),
      unchecked: tickable && !ticked && !is("indeterminate"),
      mixed: tickable && is("indeterminate"),
      selected: selects && (is(type === "RadioButton" ? "checked" : "selected") || (isCurrentByFocus && is("focused"))),
      expanded: expands && expanded,
      collapsed: expands && !expanded,
      readonly: field && (is("readOnly") || !editable),
      invalid: is("invalid"),
      password: role === Role.password,
      offscreen: !is("showing"),
    }),
    traits: namesOf<Trait>({
      multiline: field && multiline,
      singleLine: field && !multiline && !isSheetCell,
      // Ctrl+A in a cell or a paragraph would select the whole document, and in a date or a combo box the whole page.
      caret:
        isQtLine(object) ||
        isQtSlider(object) ||
        isSpinField(object) ||
        (field
          ? takesTextQuietly(object) || isSheetCell || isDateField(object) || isParagraph(object)
          : type === "ComboBox" && (picksByKeys(object) || toolkit === "chromium")),
      paragraph: field && isParagraph(object),
      markLags: isChromiumOption(object),
      unproven,
      handlers:
        !isChoice &&
        (ROWS.has(type) || isIconInView(object) || (!clicks && type !== "TabItem" && (selects || expands))),
    }),
  }
}

/** Chromium shows an empty stand-in for a page until the page's own process has described it. */
export const isPageToCome = ({ toolkit, role, childCount, states }: Accessible): boolean =>
  toolkit === "chromium" && role === 95 && childCount === 0 && !hasState(states, "focusable")

export const isSheet = (object: Pick<Accessible, "toolkit" | "childCount" | "role">): boolean =>
  object.toolkit === "office" && object.role === 55 && object.childCount > 1_000_000

/** FNV-1a over UTF-16 units, as the Windows helper computes it. */
export const checksumOf = (text: string): number => {
  let sum = 2166136261
  for (let index = 0; index < text.length; index++) sum = Math.imul(sum ^ text.charCodeAt(index), 16777619)
  return sum >>> 0
}
