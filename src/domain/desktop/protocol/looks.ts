/** What a driver can be asked to list, find and describe. */
import * as Schema from "effect/Schema"
import { Facts } from "./guard.ts"
import { Element, Pattern, ProcessIdentity, Rect, Snapshot, WindowInfo } from "./shapes.ts"

const {
  Array: List,
  Boolean: Flag,
  Number: Num,
  String: Text,
  Literals,
  NullOr,
  Struct,
  optional,
  optionalKey,
} = Schema

/** All that is given must fit, in any case. The texts are regular expressions that mean the same in .NET and JavaScript. */
export const Filter = Struct({
  /** Not an expression, so that a driver can pass over what holds no such element. */
  controlType: optional(Text),
  pattern: optional(Pattern),
  name: optional(Text),
  /** A plain text whose words every name that fits has in it, for a driver that can search by them. */
  nameHolds: optional(Text),
  automationId: optional(Text),
  value: optional(Text),
  /** The name, the automation id or the value. */
  anyText: optional(Text),
})
export type Filter = typeof Filter.Type

/** A range of a window's elements, depth first. */
export const Listing = Struct({
  /** List this element and what is under it. */
  root: optional(Facts),
  filter: optional(Filter),
  skip: Num,
  take: Num,
  maxDepth: Num,
  /** Names are always cut at 1,000 characters. */
  maxValueLength: Num,
  /** Give the first 200 elements a `color`. */
  pixels: optional(Flag),
  /** Keep the window's pixels for later points. Costs one capture, shared with `pixels`. */
  keepFrame: optional(Flag),
})
export type Listing = typeof Listing.Type

/** What was found in one top-level window. */
export const Surface = Struct({
  window: WindowInfo,
  source: Text,
  elements: List(Element),
  /** Why there may be more matches than those, `take` aside. */
  cut: optionalKey(Literals(["rows", "time"])),
  /** As in a snapshot. */
  note: optionalKey(Text),
  /** One of its menus is open inside it, not as a window of its own. */
  menuOpen: optionalKey(Flag),
  /** With `closedMenus`: for each entry that matches, the names that lead to it. */
  inClosedMenus: optionalKey(List(List(Text))),
})
export type Surface = typeof Surface.Type

/** How an app has its say on a field's text. The engine follows a text only where the driver has said this. */
export const FieldChecks = Struct({
  /** What it may do when the field is left: only change the text, or also keep the focus, open a dialog or show a mark. */
  whenLeft: Literals(["rewrites", "validates"]),
  /** A rejection shows only in the picture, as a red frame or sign. */
  drawsMark: optionalKey(Flag),
  /** Only the real focus leaves the field, and it says truly whether it has that, even in a window behind. */
  needsRealFocus: optionalKey(Flag),
  /** The app also rewrites the text at Enter, and a `commit` call makes it do so beforehand. */
  commits: optionalKey(Flag),
})
export type FieldChecks = typeof FieldChecks.Type

/** The numbers that a control with `range-value` takes. */
export const Range = Struct({
  now: Num,
  least: Num,
  most: Num,
  /** How far an arrow key moves it. */
  step: optionalKey(Num),
  /** The text that it draws for `now`. */
  shown: optionalKey(Text),
  /** It moves a number that a program sets to one that a person could set. */
  rounds: optionalKey(Flag),
})
export type Range = typeof Range.Type

/** One element, for comparing it before and after an action. */
export const Inspection = Struct({
  element: Element,
  /** A dialog blocks its window. */
  blocked: Flag,
  checks: optionalKey(FieldChecks),
  range: optionalKey(Range),
  /** It is a field, and a Windows Forms `ErrorProvider` has an icon beside it. */
  hasErrorIcon: optionalKey(Flag),
  /** It is a cell of a Windows Forms grid, or its editor: the place of its whole row. */
  gridRow: optionalKey(Rect),
  /** It is in a cell of a grid that keeps a row's edits from the app until the row is left: the key of that row. */
  heldRow: optionalKey(Text),
  /** It is a property grid's entry, and the keys go to the grid, not to the entry's editor. */
  editorClosed: optionalKey(Flag),
  /** How far it, or the list that it is a row of, has scrolled. In any unit, and absent where that cannot be told. */
  scrolled: optionalKey(Num),
})
export type Inspection = typeof Inspection.Type

/** What to report of a window, usually just after an action. */
export const Look = Struct({
  /** First wait until the app has taken its input and its windows have stopped coming and going. */
  settle: optional(Flag),
  /** With `settle`: an earlier request has sent real input, which may still be waiting. */
  afterInput: optional(Flag),
  /** The element to inspect. Without `key`, the one that keys would go to. */
  subject: optional(
    Struct({
      key: optional(Text),
      /** Without `key`: the focused element itself, also where keys would be aimed at its window. */
      ofAnyKind: optional(Flag),
      maxValueLength: Num,
      axis: optional(Literals(["horizontal", "vertical"])),
    }),
  ),
  /** For a subject without a key: as in `perform`. */
  beside: optional(List(Num)),
  list: optional(Listing),
  /** The ids of the app's windows that do not count as `opened`. Default: those that were open before the calls. */
  known: optional(List(Num)),
  /** How to list the first three of `opened`. */
  listOpened: optional(Listing),
  /** The window behind this one. It is listed if this one has closed, or is a dialog that does not block it. */
  owner: optional(Struct({ windowId: Num, list: Listing })),
})
export type Look = typeof Look.Type

/** The answer to a `Look`. A part that could not be read is absent. */
export const Sight = Struct({
  /** Absent when it is gone. */
  window: optionalKey(WindowInfo),
  /** Null when the process has ended. */
  process: NullOr(ProcessIdentity),
  /** Null when it has gone. */
  subject: optionalKey(NullOr(Inspection)),
  snapshot: optionalKey(Snapshot),
  /** Windows, dialogs and menus of the process that were not there before. */
  opened: List(WindowInfo),
  openedSnapshots: optionalKey(List(Snapshot)),
  ownerSnapshot: optionalKey(Snapshot),
})
export type Sight = typeof Sight.Type
