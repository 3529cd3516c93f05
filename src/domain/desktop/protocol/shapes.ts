/** What a driver sees. Positions are physical pixels on the virtual screen and may be negative. Text is not redacted. */
import * as Schema from "effect/Schema"

const { Array: List, Boolean: Flag, Number: Num, String: Text, Literals, Struct, optionalKey } = Schema

export const Point = Struct({ x: Num, y: Num })
export type Point = typeof Point.Type

export const Rect = Struct({ x: Num, y: Num, width: Num, height: Num })
export type Rect = typeof Rect.Type

/** A pid is reused; a pid with its start time is not. `startedAt` is opaque. */
export const ProcessIdentity = Struct({ processId: Num, startedAt: Text, executablePath: Schema.NullOr(Text) })
export type ProcessIdentity = typeof ProcessIdentity.Type

/** A top-level window. For a Store app the process is the app's own, not the frame host's. */
export const WindowInfo = Struct({
  windowId: Num,
  ...ProcessIdentity.fields,
  title: Text,
  className: Text,
  rect: Rect,
  kind: Literals(["window", "dialog", "menu", "popup"]),
  ownerId: optionalKey(Num),
  foreground: Flag,
  minimized: Flag,
  maximized: Flag,
  /** False while a modal dialog blocks it. */
  enabled: Flag,
  hung: Flag,
  /** Its app has taken it off the screen, as to the tray. It has no elements, and takes only calls on the window. */
  hidden: optionalKey(Flag),
  /** Its fields may have `checks`. Raw input names no field, and costs further looks only in such a window. */
  checksFields: optionalKey(Flag),
})
export type WindowInfo = typeof WindowInfo.Type

export const Pattern = Literals([
  "invoke",
  "value",
  "toggle",
  "selection-item",
  "expand-collapse",
  "scroll",
  "scroll-item",
  "range-value",
  "text",
  "grid",
])
export type Pattern = typeof Pattern.Type

export const State = Literals([
  "focused",
  "checked",
  "unchecked",
  "mixed",
  /** A tick box or radio button whose toolkit does not say whether it is on. */
  "state-unknown",
  "selected",
  "expanded",
  "collapsed",
  "readonly",
  /** The app says that it does not accept the value. */
  "invalid",
  "password",
  "offscreen",
  /** A dialog inside the window, which keeps a person from what is behind it. */
  "modal",
  /** Read from the window's picture by the engine, so it may be misread. No driver sets it. */
  "ocr",
])
export type State = typeof State.Type

/** What decides how an element is worked. A model is not shown these. */
export const Trait = Literals([
  /** Its text may hold line breaks, or is known not to. */
  "multiline",
  "singleLine",
  /** The driver can select and insert its text in place. */
  "caret",
  /** The app's own code reacts to the mouse and the keys here, and a pattern would pass that code by. */
  "handlers",
  /** It is one of the buttons that the system puts on every window's title bar. */
  "titleBar",
  /** A grid's cell with no editor open. Keys that select or move would act on the whole grid. */
  "closedCell",
  /** A box in a grid's cell that may only show its value. The app takes no change until the cell is being edited. */
  "cellFace",
  /** It only borrows the focus, or takes none, so a field does not count its click as being left. */
  "sparesFocus",
  /** One paragraph of a document. What follows a line break goes into the next. */
  "paragraph",
  /** An empty field that does not say whether it is a password field. That shows once it holds text. */
  "mayHideText",
  /** A field that is written in the background without ever having the focus. */
  "outOfFocus",
  /** What was last written to it in the background is not known to have reached its app as a person's edit. */
  "unheard",
  /** A combo box's choice whose `selected` may be out of date. The driver makes sure of it when it selects the choice. */
  "markLags",
  /** Its `expanded` or `selected` is only the app's word, and does not show that an action is needless. */
  "unproven",
  /** A spin button whose text is just its number, so that setting the number comes to the same as typing it. */
  "plainNumber",
])
export type Trait = typeof Trait.Type

export const Element = Struct({
  /** Opaque, and the same across reads while the element lives. May be reused afterwards. */
  key: Text,
  /** Where an app makes an element anew for each read, and so gives it a new key: what it is known again by. */
  identity: optionalKey(Text),
  /** 0 for the children of the window, or for the root of a subtree read. */
  depth: Num,
  /** UI Automation's names, from either source: `Button`, `Edit`, `ListItem`, ... Also `Terminal`. */
  controlType: Text,
  name: Text,
  automationId: Text,
  rect: Rect,
  enabled: Flag,
  patterns: List(Pattern),
  states: List(State),
  /** Never present on a password field. Of a `Terminal`, the last `TERMINAL_VALUE_LENGTH` characters. */
  value: optionalKey(Text),
  /** Changes when the value does. For a field that can be edited, it covers what was cut off too. */
  checksum: optionalKey(Num),
  traits: optionalKey(List(Trait)),
  /** Only in a filtered list, which is no tree: the row that the element is in, then that row's first text. */
  row: optionalKey(List(Struct({ key: Text, controlType: Text, name: Text }))),
  /** Only among several matches of a `find`: it is behind a `modal` element. */
  blocked: optionalKey(Flag),
  /** `rgb(r, g, b)` at the centre, with `pixels`. */
  color: optionalKey(Text),
})
export type Element = typeof Element.Type

export const Snapshot = Struct({
  window: WindowInfo,
  /** The driver's name for where the elements came from. */
  source: Text,
  /** Depth first. An open menu of the window comes first, as a `Menu` element. */
  elements: List(Element),
  /** Why the list is incomplete. */
  cut: optionalKey(Literals(["elements", "depth", "time"])),
  /** The window's open dialogs, menus and pop-ups. Each can be read and driven by its own id. */
  popups: List(WindowInfo),
  /** The focus is in a row's editor that is no element. */
  hasUnlistedEditor: optionalKey(Flag),
  /** Names the pixels that the driver kept, with `keepFrame`. */
  frame: optionalKey(Text),
  /** Added by the engine where it read the picture: the part of the screen shown, its fingerprint, and what hid some of it. */
  picture: optionalKey(Struct({ rect: Rect, tiles: Text, covers: List(Rect) })),
  /** Such as why UI Automation was passed over. */
  note: optionalKey(Text),
})
export type Snapshot = typeof Snapshot.Type

/** Tried in this order; empty means the foreground window. `title` is a case-insensitive substring, and a whole title wins. */
export const WindowRef = Struct({ windowId: optionalKey(Num), title: optionalKey(Text), processId: optionalKey(Num) })
export type WindowRef = typeof WindowRef.Type

/** A `WindowInfo` will do. With `rect`, points follow a window that has moved and are refused on one that was resized. */
export const ExpectedWindow = Struct({
  ...ProcessIdentity.fields,
  windowId: Num,
  className: Text,
  rect: optionalKey(Rect),
  checksFields: optionalKey(Flag),
})
export type ExpectedWindow = typeof ExpectedWindow.Type
