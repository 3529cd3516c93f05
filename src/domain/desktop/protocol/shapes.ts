/** What the helper sees. Positions are physical pixels on the virtual screen and may be negative. Text is not redacted. */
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
  "selected",
  "expanded",
  "collapsed",
  "readonly",
  "password",
  "offscreen",
])
export type State = typeof State.Type

export const Element = Struct({
  /** Opaque, and the same across reads while the element lives. May be reused afterwards. */
  key: Text,
  /** 0 for the children of the window, or for the root of a subtree read. */
  depth: Num,
  /** UI Automation's names, from either source: `Button`, `Edit`, `ListItem`, ... */
  controlType: Text,
  name: Text,
  automationId: Text,
  rect: Rect,
  enabled: Flag,
  patterns: List(Pattern),
  states: List(State),
  /** Never present on a password field. */
  value: optionalKey(Text),
  /** `rgb(r, g, b)` at the centre, with `pixels`. */
  color: optionalKey(Text),
})
export type Element = typeof Element.Type

export const Snapshot = Struct({
  window: WindowInfo,
  source: Literals(["uia", "win32"]),
  /** Depth first. An open menu of the window comes first, as a `Menu` element. */
  elements: List(Element),
  /** Why the list is incomplete. After `elements`, read on from `offset + elements.length`. */
  cut: optionalKey(Literals(["elements", "depth", "time"])),
  /** The window's open dialogs, menus and pop-ups. Each can be read and driven by its own id. */
  popups: List(WindowInfo),
  /** Names the pixels that the helper kept, with `keepFrame`. */
  frame: optionalKey(Text),
  /** Such as why UI Automation was passed over. */
  note: optionalKey(Text),
})
export type Snapshot = typeof Snapshot.Type

/** Tried in this order; empty means the foreground window. `title` is a case-insensitive substring, and a whole title wins. */
export interface WindowRef {
  readonly windowId?: number
  readonly title?: string
  readonly processId?: number
}

/** A `WindowInfo` will do. With `rect`, points follow a window that has moved and are refused on one that was resized. */
export interface ExpectedWindow extends ProcessIdentity {
  readonly windowId: number
  readonly className: string
  readonly rect?: Rect
}

/** Case-insensitive. A target must match whole; a search or wait matches substrings of all but `controlType`. */
export interface Selector {
  readonly name?: string
  readonly controlType?: string
  readonly automationId?: string
  readonly value?: string
}

/** Each field that is given must still hold. Of `states`, only checked, unchecked and mixed are compared. */
export interface ExpectedElement {
  readonly key: string
  readonly controlType?: string
  readonly name?: string
  /** A row's value, compared without its spaces and invisible characters. */
  readonly cells?: string
  readonly states?: ReadonlyArray<State>
  /** Other elements that must be as they were too. */
  readonly beside?: ReadonlyArray<ExpectedElement>
}

/** A selector is looked up in the window's open menu, else in the dialog that blocks it, else in the window. */
export type ElementTarget = ExpectedElement | { readonly selector: Selector }

/** With `frame`, the pixels round the point must still resemble that frame. With `over`, that element must still be there. */
export interface PointTarget extends Point {
  readonly frame?: string
  readonly over?: ExpectedElement
}

export type Target = ElementTarget | PointTarget

export type Accessibility = "auto" | "uia" | "win32"

export interface ReadOptions {
  /** Default 500. */
  readonly maxElements?: number
  /** Default 32. */
  readonly maxDepth?: number
  /** Values are cut to this many characters. Default 1,000. Names are always cut at 1,000. */
  readonly maxValueLength?: number
  /** Elements (or matches) to skip. */
  readonly offset?: number
  /** Read this element and what is under it. */
  readonly root?: ElementTarget
  /** Return only matches. `text` matches the name, value or automation id. */
  readonly search?: Selector & { readonly text?: string }
  /** Give the first 200 elements a `color`. */
  readonly pixels?: boolean
  /** Keep the window's pixels for later point targets. Costs one capture, shared with `pixels`. */
  readonly keepFrame?: boolean
}

/** `gone` waits for the opposite. In an action's step, a missing `window` means the action's own. */
export type Condition =
  | { readonly kind: "element"; readonly window?: WindowRef; readonly selector: Selector; readonly gone?: boolean }
  | { readonly kind: "window"; readonly window: WindowRef; readonly gone?: boolean }
  | { readonly kind: "foreground"; readonly window?: WindowRef; readonly gone?: boolean }
