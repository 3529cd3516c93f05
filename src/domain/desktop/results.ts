/** The shapes that desktop tools return. All their text has been cleaned and redacted. */
import * as Schema from "effect/Schema"
import { cleanLabel, cleanPath } from "./labels.ts"
import { Pattern, State, WindowInfo } from "./protocol/shapes.ts"

const { Array: List, Boolean: Flag, Int, String: Text, Literals, NullOr, Struct, optionalKey } = Schema

export const Rect = Struct({ x: Int, y: Int, width: Int, height: Int })

export const Window = Struct({
  windowId: Int,
  processId: Int,
  title: Text,
  className: Text,
  executablePath: NullOr(Text),
  rect: Rect,
  foreground: Flag,
  kind: WindowInfo.fields.kind,
  minimized: Flag,
  maximized: Flag,
  enabled: Flag,
  hung: Flag,
  hidden: optionalKey(Flag),
})
export type Window = typeof Window.Type

export const Element = Struct({
  elementId: Text,
  controlType: Text,
  name: Text,
  automationId: Text,
  rect: Rect,
  enabled: Flag,
  patterns: List(Pattern),
  depth: Int,
  states: List(State),
  value: optionalKey(Text),
})
export type Element = typeof Element.Type

const Pixel = Struct({ label: Text, x: Int, y: Int, color: Text, elementId: Text })
type Pixel = typeof Pixel.Type

/** One window as it was read. */
export const Reading = Struct({
  observationId: Text,
  window: Window,
  elements: List(Element),
  pixels: List(Pixel),
  /** Why elements are missing. */
  cut: optionalKey(Literals(["elements", "depth", "time"])),
  nextOffset: optionalKey(Int),
  /** The elements are the matches of a search, not a tree. */
  searched: optionalKey(Flag),
  /** Each element is rendered on a line of its own, with its place. */
  full: optionalKey(Flag),
  popups: List(Window),
  note: optionalKey(Text),
})
export type Reading = typeof Reading.Type

export const WindowFact = Literals(["title", "rect", "minimized", "maximized", "enabled", "hidden"])

export const Changes = Struct({
  added: List(Struct({ ...Element.fields, parentId: optionalKey(Text) })),
  /** `withParent` when its parent went too, or collapsed. */
  removed: List(
    Struct({
      elementId: Text,
      controlType: Text,
      name: Text,
      parentId: optionalKey(Text),
      withParent: optionalKey(Flag),
    }),
  ),
  changed: List(
    Struct({
      element: Element,
      was: Struct({
        name: optionalKey(Text),
        value: optionalKey(Text),
        states: optionalKey(List(State)),
        enabled: optionalKey(Flag),
      }),
    }),
  ),
  /** How many elements have another place within the window. */
  moved: Int,
  /** Whether the window's title, place or state is another. */
  window: Flag,
  /** Which of them, if the window was seen before. */
  windowChanged: optionalKey(List(WindowFact)),
  /** Where the picture of a part with no tree differs. Null when it does not, and absent when none was compared. */
  picture: optionalKey(NullOr(Rect)),
  /** Only a page, subtree or search was compared. */
  partial: Flag,
})
export type Changes = typeof Changes.Type

/** What every action adds to its own result. */
export const StateAfter = Struct({
  windowId: Int,
  /** Absent when the window closed or could not be read. */
  observationId: optionalKey(Text),
  window: optionalKey(Window),
  changes: optionalKey(Changes),
  closed: Flag,
  /** The window's program is no longer running. */
  exited: optionalKey(Flag),
  /** Dialogs, menus and windows that the action opened. A menu's items are among `changes.added` when it has no `reading`. */
  opened: List(Struct({ window: Window, reading: optionalKey(Reading) })),
  /** The window behind a dialog that closed, or that stayed open and changed it. */
  owner: optionalKey(Struct({ observationId: Text, window: Window, changes: Changes })),
  note: optionalKey(Text),
  /** Farhand's own advice for the next call. */
  tip: optionalKey(Text),
})
export type StateAfter = typeof StateAfter.Type

const Process = Struct({ pid: Int, executablePath: NullOr(Text) })

export const Outcome = Struct({
  ok: Schema.Literal(true),
  windowId: Int,
  delivered: Literals(["uia", "posted", "hardware", "none"]),
  /** True when the effect was read back; false when the input was only sent. */
  confirmed: Flag,
  /** `after` is null once the process has ended. */
  process: Struct({ before: Process, after: NullOr(Process) }),
  detail: optionalKey(Text),
  /** On `type`. Always false, because a `type` that had to be undone is an error. */
  restored: optionalKey(Flag),
})
export type Outcome = typeof Outcome.Type

const MAX_PATH_LENGTH = 1000

export const shownPath = (path: string | null): string | null =>
  path === null ? null : cleanPath(path, MAX_PATH_LENGTH)

export const shownWindow = (
  { startedAt: _startedAt, ownerId: _ownerId, checksFields: _checksFields, ...window }: WindowInfo,
  maxLength: number,
): Window => ({
  ...window,
  title: cleanLabel(window.title, maxLength),
  className: cleanLabel(window.className, maxLength),
  executablePath: shownPath(window.executablePath),
})
