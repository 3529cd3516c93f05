/** Every operation of a driver: its parameters, its result, and the errors it can have. */
import * as Schema from "effect/Schema"
import * as E from "../errors.ts"
import { Place, RawStep, Way } from "./calls.ts"
import { Facts, GuardFailed } from "./guard.ts"
import { Filter, Inspection, Listing, Look, Sight, Surface } from "./looks.ts"
import { ExpectedWindow, Point, Rect, Snapshot, WindowInfo, WindowRef } from "./shapes.ts"

const { Array: List, Boolean: Flag, Number: Num, String: Text } = Schema
const { Literal, Literals, NullOr, Struct, optional, optionalKey } = Schema

type Codec = Schema.Codec<unknown, unknown>
const Nothing = Struct({})

const op =
  <const Changes extends boolean, const Common extends ReadonlyArray<Codec>>(changes: Changes, common: Common) =>
  <Params extends Schema.Struct.Fields, Result extends Codec, const Errors extends ReadonlyArray<Codec>>(
    params: Params,
    result: Result,
    ...errors: Errors
  ) => ({
    /** A changing request is never sent twice: its lost reply is asked for with `recall`. */
    changes,
    params: Struct(params),
    result,
    error: Schema.Union([...common, ...errors] as const),
  })
const reading = op(false, [E.HelperTimeout, E.HelperFailed])
const changing = op(true, [E.HelperTimeout, E.HelperFailed, E.UnknownOutcome])

const lookupErrors = [E.NotFound, E.Ambiguous] as const
const reachErrors = [E.DesktopLocked, E.ElevatedTarget, E.AppHung] as const
const windowErrors = [...reachErrors, E.StaleObservation, E.ProcessChanged] as const
const treeErrors = [...lookupErrors, ...windowErrors, E.UiaFailed, GuardFailed] as const

/** Why a request stopped part way, or why its window could not be read afterwards. */
export const Refusal = Schema.Union([
  ...treeErrors,
  E.Unsupported,
  E.NeedsRealInput,
  E.InputBlocked,
  E.NotApplied,
  E.HelperTimeout,
  E.UnknownOutcome,
  E.HelperFailed,
])
export type Refusal = typeof Refusal.Type

const search = {
  window: Schema.Union([ExpectedWindow, WindowRef]),
  filter: Filter,
  take: Num,
  /** Of each list or branch, look at this many rows at most. */
  maxRows: optional(Num),
  /** Do not look into a window that a dialog blocks. */
  enabledOnly: optional(Flag),
  /** The window itself counts as an element. */
  withWindow: optional(Flag),
  /** Where nothing matches, look into the closed menus. */
  closedMenus: optional(Flag),
}

const Found = Struct({ surfaces: List(Surface) })

const sight = { ...Sight.fields, problem: optionalKey(Refusal) }
const onElement = { window: ExpectedWindow, key: Text, guard: List(Facts) }

/** Who sends input. It waits while another conversation has the turn, and never combines with another holder's keys. */
const sender = {
  conversation: optional(Text),
  /** Who answers for keys and buttons left down: a conversation, or its script. */
  holder: optional(Text),
  /** The holder counts on keys that it left down. If they have been released, nothing is sent. */
  holding: optional(Flag),
}

export type Sender = Schema.Struct<typeof sender>["Type"]

/** The script's process tree is ended at `timeoutMs` or on cancel. Give the request a later deadline. */
const script = changing(
  { script: Text, timeoutMs: Num, maxOutputLength: Num },
  Struct({ exitCode: NullOr(Num), stdout: Text, stderr: Text, truncated: Flag, timedOut: Flag }),
  E.Unsupported,
)

export const DriverOps = {
  /** Renews the lease on held keys. */
  ping: reading({}, Nothing),
  status: reading(
    {},
    Struct({
      instance: Text,
      processId: Num,
      /** Absent for Windows, which alone has `sessionId`, `powershell` and `dpiAwareness`. */
      system: optionalKey(Literal("linux")),
      sessionId: optionalKey(Num),
      /** The host name and, on Linux, a space and the machine id. It is the same by every route. */
      machine: optionalKey(Text),
      user: Text,
      elevated: Flag,
      desktop: Literals(["active", "locked", "disconnected", "secure"]),
      /** The system's version. */
      windows: Text,
      powershell: optionalKey(Text),
      dpiAwareness: optionalKey(Literals(["per-monitor-v2", "per-monitor", "system"])),
    }),
  ),
  /** Collects garbage first. */
  stats: reading(
    {},
    Struct({
      requests: Num,
      managedBytes: Num,
      privateBytes: Num,
      handles: Num,
      gdiObjects: Num,
      userObjects: Num,
      threads: Num,
    }),
  ),
  shutdown: reading({}, Nothing),

  /** Visible, uncloaked top-level windows with a title or a title bar, front to back; or those that a reference could mean. */
  windows: reading(
    { matching: optional(WindowRef), withHidden: optional(Flag) },
    Struct({ windows: List(WindowInfo) }),
    E.DesktopLocked,
  ),
  window: reading({ window: WindowRef }, WindowInfo, ...lookupErrors),
  displays: reading(
    {},
    Struct({ displays: List(Struct({ index: Num, rect: Rect, workArea: Rect, primary: Flag, scale: Num })) }),
    E.Unsupported,
  ),
  /** The pointer, the window in front, and the window under `at` (default: under the pointer). */
  pointer: reading(
    { at: optional(Point) },
    Struct({ cursor: Point, foreground: optionalKey(WindowInfo), under: optionalKey(WindowInfo) }),
    E.Unsupported,
    E.DesktopLocked,
  ),

  list: reading({ window: WindowRef, ...Listing.fields }, Snapshot, ...treeErrors),
  /** The first `take` matches in the window and in each of its pop-ups. The window comes first. */
  find: reading(search, Found, ...treeErrors),
  /** Unlike `list`, it also answers for a window that has closed. */
  look: reading({ window: ExpectedWindow, ...Look.fields }, Struct(sight)),
  /** With `fromEnd`, it is a terminal's, and what was cut off is its start. */
  readText: reading(
    { ...onElement, maxLength: Num },
    Struct({
      text: Text,
      truncated: Flag,
      fromEnd: optionalKey(Flag),
      inPicture: optionalKey(Flag),
      selectionText: optionalKey(Text),
    }),
    ...treeErrors,
    E.Unsupported,
  ),
  /** Whole rows from `firstRow` on, as many as fit in `maxCells`. */
  readTable: reading(
    { ...onElement, firstRow: Num, maxCells: Num },
    Struct({
      rowCount: Num,
      columnCount: Num,
      cells: List(List(Text)),
      columnHeaders: optionalKey(List(Text)),
      /** What the counts leave out. */
      note: optionalKey(Text),
    }),
    ...treeErrors,
    E.Unsupported,
  ),
  /** The reply's bytes are a PNG. Give one of `region`, `display` and `window`; with none it is the primary display. */
  capture: reading(
    {
      window: optional(WindowRef),
      display: optional(Schema.Union([Num, Literal("all")])),
      region: optional(Rect),
      maxSide: optional(Num),
      maxBytes: optional(Num),
      marks: optional(List(Struct({ label: Text, rect: Rect }))),
      /** Asks for a `digest` of the pixels. If it is this one, the reply has no bytes. A driver may ignore it. */
      unless: optional(Text),
      /** Also list the window's elements. If that fails, the picture comes without them. */
      list: optional(Listing),
      /** Asks for `cells`. A driver may ignore it. */
      cells: optional(Flag),
    },
    Struct({
      /** The part of the screen shown; `width` and `height` are the image's. */
      rect: Rect,
      width: Num,
      height: Num,
      window: optionalKey(WindowInfo),
      frame: optionalKey(Text),
      digest: optionalKey(Text),
      /** The window could not draw itself, so the image shows these windows in front of it. */
      coveredBy: List(WindowInfo),
      /** The rows of a terminal that has no elements, where its pixels tell them exactly. Other cells hold U+FFFD. */
      cells: optionalKey(List(Struct({ text: Text, rect: Rect }))),
      snapshot: optionalKey(Snapshot),
    }),
    ...lookupErrors,
    E.DesktopLocked,
    E.Unsupported,
  ),

  /**
   * Takes the turn, checks the guard, makes the calls of the first way that the driver can deliver, and looks. It
   * fails as a whole only over the window or the turn. Any later failure is a `refusal`, and nothing is looked at.
   */
  perform: changing(
    {
      ...sender,
      window: ExpectedWindow,
      guard: List(Facts),
      /** What the calls are for. Absent: the window, or for keys whatever has its focus. */
      on: optional(Place),
      ways: List(Way),
      look: Look,
      /** Keeps the turn for this batch's next request, for 8 seconds, or with `ends` gives it up. */
      batch: optional(Struct({ id: Text, ends: Flag })),
      /** Dialogs that stand beside the window and get none of its keys. Default: those that are open now. */
      beside: optional(List(Num)),
      /** A `find` to make once the app has taken the input. It is left out if it fails or the app's windows change meanwhile. */
      next: optional(Struct(search)),
    },
    Struct({
      ...sight,
      next: optionalKey(Found),
      /** `look.known` and `beside`, for the requests that follow. */
      known: List(Num),
      beside: List(Num),
      /** `look.subject` as it was just before the calls. */
      before: optionalKey(Inspection),
      /** For calls on the window itself. */
      windowBefore: optionalKey(WindowInfo),
      /** The index of the way that was taken. */
      way: optionalKey(Num),
      /** Absent when nothing has reached the app. */
      delivered: optionalKey(Literals(["accessibility", "message", "real"])),
      /** Whether a control of a Windows Forms window that is not in front took the focus. Absent if that did not show. */
      tookFocus: optionalKey(Flag),
      /** What the driver did, where that is not plain from the calls. */
      remark: optionalKey(Text),
      refusal: optionalKey(Refusal),
    }),
    ...windowErrors,
    E.InputBlocked,
    E.Unsupported,
  ),
  /** Real input that rests on no observation. Stops at the first failure, and then releases all that `holder` holds. */
  input: changing(
    {
      ...sender,
      steps: List(RawStep),
      /** Each step is refused unless this window, or a pop-up of it, would receive it. Releases are never refused. */
      expect: optional(ExpectedWindow),
      /** Bring this window to the front first. */
      activate: optional(WindowRef),
    },
    /** `held` counts the keys and buttons that `holder` has down. Wayland tells of no `cursor`. */
    Struct({ cursor: optionalKey(Point), receiver: optionalKey(WindowInfo), held: Num }),
    ...lookupErrors,
    ...windowErrors,
    E.InputBlocked,
    E.Unsupported,
  ),
  /** Lets go of what `holder` holds, or of all that this client holds. */
  release: reading({ holder: optional(Text) }, Struct({ released: Num })),
  /** Keeps the turn for the conversation, for 8 seconds from now, or gives it up. With `batch`, renews or ends that one's. */
  turn: reading({ ...sender, batch: optional(Text), keep: Flag }, Nothing, E.InputBlocked, E.DesktopLocked),

  /** `processId` and `executablePath` are the window's when one appeared within `waitMs` (default 6,000). */
  launch: changing(
    { ...sender, name: Text, args: optional(List(Text)), waitMs: optional(Num), list: optional(Listing) },
    Struct({
      processId: NullOr(Num),
      executablePath: NullOr(Text),
      window: optionalKey(WindowInfo),
      /** The app brought a window that it already had to the front. */
      reused: Flag,
      /** Beside a window only if that was in front before, and nothing shows that the program had a part in it. */
      exitCode: optionalKey(Num),
      snapshot: optionalKey(Snapshot),
    }),
    ...lookupErrors,
    E.DesktopLocked,
    E.InputBlocked,
    E.Unsupported,
  ),
  /** Null when the clipboard holds no text. */
  clipboardGet: reading({}, Struct({ text: NullOr(Text) }), E.Unsupported),
  clipboardSet: changing({ text: Text }, Nothing, E.Unsupported),
  processes: reading(
    {},
    Struct({ processes: List(Struct({ pid: Num, name: Text, executablePath: NullOr(Text), mainWindowTitle: Text })) }),
  ),
  /** `name` is matched whole, with or without `.exe`. Without `force` the process's windows are asked to close. */
  kill: changing(
    { pid: optional(Num), name: optional(Text), force: optional(Flag) },
    Struct({ killedPids: List(Num), failed: List(Struct({ pid: Num, reason: Text })) }),
    E.NotFound,
  ),
  notify: changing({ title: Text, message: Text, appId: Text }, Nothing),
  /** Shows a box with an OK button, and returns once it is on the screen. */
  messageBox: changing({ title: Text, text: Text }, Struct({ window: optionalKey(WindowInfo) })),
  beep: changing({ frequency: optional(Num), ms: optional(Num) }, Nothing, E.Unsupported),
  powershell: script,
  /** These two are Linux's. */
  shell: script,
  enableAccessibility: changing({}, Nothing, E.Unsupported),
  /** The reply's bytes are the file. A relative path starts in the user's profile. */
  fileRead: reading({ path: Text, maxBytes: Num }, Struct({ path: Text }), E.NotFound, E.FileTooLarge, E.Unsupported),
  /** The request's bytes replace the file in one step. */
  fileWrite: changing(
    { path: Text, createDirectories: Flag },
    Struct({ path: Text, bytesWritten: Num }),
    E.NotFound,
    E.Unsupported,
  ),
  /** Removes one file or empty folder. */
  fileDelete: changing({ path: Text }, Nothing, E.NotFound, E.Unsupported),
  fileList: reading(
    { path: Text, maxEntries: Num },
    Struct({
      path: Text,
      entries: List(Struct({ name: Text, kind: Literals(["file", "directory"]), sizeBytes: Num, modifiedAt: Text })),
      truncated: Flag,
    }),
    E.NotFound,
    E.Unsupported,
  ),
}

export type DriverOp = keyof typeof DriverOps
export type OpParams<Op extends DriverOp> = (typeof DriverOps)[Op]["params"]["Type"]
export type OpResult<Op extends DriverOp> = (typeof DriverOps)[Op]["result"]["Type"]
export type OpError<Op extends DriverOp> = (typeof DriverOps)[Op]["error"]["Type"]
