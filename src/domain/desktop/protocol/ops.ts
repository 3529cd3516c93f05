/** Every operation of the helper: its parameters, its result, and the errors it can have. */
import * as Schema from "effect/Schema"
import * as E from "../errors.ts"
import { Element, Point, ProcessIdentity, Rect, Snapshot, WindowInfo } from "./shapes.ts"
import type { Accessibility, Condition, ElementTarget, ExpectedWindow, ReadOptions, WindowRef } from "./shapes.ts"
import { type InputMode, type RawStep, type Step, StepOutcome } from "./steps.ts"

const { Array: List, Boolean: Flag, Number: Num, String: Text, Literals, NullOr, Struct, optionalKey } = Schema

type Codec = Schema.Codec<unknown, unknown>
type None = Record<string, never>
const Nothing = Struct({})

const op =
  <const Changes extends boolean, const Common extends ReadonlyArray<Codec>>(changes: Changes, common: Common) =>
  <Params>() =>
  <Result extends Codec, const Errors extends ReadonlyArray<Codec>>(result: Result, ...errors: Errors) => ({
    /** A changing request is never sent twice: its lost reply is asked for with `recall`. */
    changes,
    result,
    error: Schema.Union([...common, ...errors] as const),
    /** Only its type is used. */
    params: undefined as Params | undefined,
  })
const reading = op(false, [E.HelperTimeout, E.HelperFailed])
const changing = op(true, [E.HelperTimeout, E.HelperFailed, E.UnknownOutcome])

const lookupErrors = [E.NotFound, E.Ambiguous] as const
const treeErrors = [...lookupErrors, E.DesktopLocked, E.ElevatedTarget, E.AppHung, E.UiaFailed] as const
const elementErrors = [...treeErrors, E.StaleObservation, E.ProcessChanged, E.Unsupported] as const

export interface Sourced {
  /** Default `auto`. */
  readonly accessibility?: Accessibility
}
export interface OnElement extends Sourced {
  readonly window: ExpectedWindow
  readonly target: ElementTarget
}

/** Who sends input. It waits while another conversation has the turn, and never combines with another holder's keys. */
export interface Sender {
  readonly conversation?: string
  /** Who answers for keys and buttons left down: a conversation, or its script. */
  readonly holder?: string
}

export const HelperOps = {
  /** Renews the lease on held keys. */
  ping: reading<None>()(Nothing),
  status: reading<None>()(
    Struct({
      instance: Text,
      processId: Num,
      sessionId: Num,
      user: Text,
      elevated: Flag,
      desktop: Literals(["active", "locked", "disconnected", "secure"]),
      windows: Text,
      powershell: Text,
      dpiAwareness: Literals(["per-monitor-v2", "per-monitor", "system"]),
    }),
  ),
  /** Collects garbage first. */
  stats: reading<None>()(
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
  shutdown: reading<None>()(Nothing),

  /** Visible, titled, uncloaked top-level windows, front to back. */
  windows: reading<None>()(Struct({ windows: List(WindowInfo) })),
  window: reading<{ readonly window: WindowRef }>()(WindowInfo, ...lookupErrors),
  displays: reading<None>()(
    Struct({ displays: List(Struct({ index: Num, rect: Rect, workArea: Rect, primary: Flag, scale: Num })) }),
  ),
  /** The pointer, the window in front, and the window under `at` (default: under the pointer). */
  pointer: reading<{ readonly at?: Point }>()(
    Struct({ cursor: Point, foreground: optionalKey(WindowInfo), under: optionalKey(WindowInfo) }),
    E.DesktopLocked,
  ),

  read: reading<Sourced & ReadOptions & { readonly window: WindowRef }>()(Snapshot, ...treeErrors, E.StaleObservation),
  /** Looks one element up, and checks it as an action would. */
  element: reading<OnElement>()(Element, ...elementErrors),
  readText: reading<OnElement & { readonly maxLength: number }>()(
    Struct({ text: Text, truncated: Flag, selectionText: optionalKey(Text) }),
    ...elementErrors,
  ),
  readTable: reading<OnElement & { readonly maxCells: number; readonly firstRow?: number }>()(
    Struct({
      rowCount: Num,
      columnCount: Num,
      cells: List(List(Text)),
      columnHeaders: optionalKey(List(Text)),
      truncated: Flag,
    }),
    ...elementErrors,
  ),
  /** The reply's bytes are a PNG. Give one of `region`, `display` and `window`; with none it is the primary display. */
  capture: reading<
    Sourced & {
      readonly window?: WindowRef
      readonly display?: number | "all"
      readonly region?: Rect
      readonly maxSide?: number
      readonly maxBytes?: number
      readonly marks?: ReadonlyArray<{ readonly label: string; readonly rect: Rect }>
      /** Also read the window's elements. If that fails, the picture comes without them. */
      readonly read?: ReadOptions
    }
  >()(
    Struct({
      /** The part of the screen shown; `width` and `height` are the image's. */
      rect: Rect,
      width: Num,
      height: Num,
      window: optionalKey(WindowInfo),
      frame: optionalKey(Text),
      /** The window could not draw itself, so the image shows these windows in front of it. */
      coveredBy: List(WindowInfo),
      snapshot: optionalKey(Snapshot),
    }),
    ...lookupErrors,
    E.DesktopLocked,
    E.Unsupported,
  ),
  /** Running out of `timeoutMs` is a result, so give the request a later deadline. `matches` are the elements that met it. */
  wait: reading<Sourced & { readonly until: Condition; readonly timeoutMs: number; readonly read?: ReadOptions }>()(
    Struct({ met: Flag, window: optionalKey(WindowInfo), matches: List(Element), snapshot: optionalKey(Snapshot) }),
    ...treeErrors,
  ),

  /** Fails as a whole only before the first step. After that each failure is a step's outcome, and unreached steps are absent. */
  act: changing<
    Sourced &
      Sender & {
        readonly window: ExpectedWindow
        readonly steps: ReadonlyArray<Step>
        readonly input: InputMode
        readonly continueOnError?: boolean
        /** How to read the window afterwards. Absent: do not settle or read. */
        readonly read?: ReadOptions
        /** The window behind this one, and how to read it, for when this one closes or is a dialog that does not block it. */
        readonly owner?: { readonly windowId: number; readonly read: ReadOptions } | undefined
      }
  >()(
    Struct({
      steps: List(StepOutcome),
      /** Null when the process has ended. */
      processAfter: NullOr(ProcessIdentity),
      /** The window is gone or hidden. */
      closed: Flag,
      /** Absent when the window closed or could not be read; `note` says why not. */
      snapshot: optionalKey(Snapshot),
      /** Windows, dialogs and menus of the process that were not there before. */
      opened: List(WindowInfo),
      /** The first three of `opened`, read like the window. */
      openedSnapshots: optionalKey(List(Snapshot)),
      /** Absent when the owner has closed too. */
      ownerSnapshot: optionalKey(Snapshot),
      note: optionalKey(Text),
    }),
    E.StaleObservation,
    E.ProcessChanged,
    E.DesktopLocked,
    E.ElevatedTarget,
    E.AppHung,
    E.InputBlocked,
  ),
  /** Stops at the first failure, and then releases all that `holder` holds. */
  input: changing<
    Sender & {
      readonly steps: ReadonlyArray<RawStep>
      /** Each step is refused unless this window, or a pop-up of it, would receive it. Releases are never refused. */
      readonly expect?: ExpectedWindow
      /** Bring this window to the front first. */
      readonly activate?: WindowRef
      readonly restorePointer?: boolean
    }
  >()(
    Struct({ cursor: Point, receiver: optionalKey(WindowInfo), held: Num }),
    ...lookupErrors,
    E.StaleObservation,
    E.ProcessChanged,
    E.DesktopLocked,
    E.ElevatedTarget,
    E.AppHung,
    E.InputBlocked,
    E.Unsupported,
  ),
  /** Lets go of what `holder` holds, or of all that this client holds. */
  release: reading<{ readonly holder?: string }>()(Struct({ released: Num })),
  /** Keeps the turn at the desktop for the conversation, for 8 seconds from now, or gives it up. */
  turn: reading<Sender & { readonly keep: boolean }>()(Nothing, E.InputBlocked, E.DesktopLocked),

  /** `processId` and `executablePath` are the window's when one appeared within `waitMs` (default 6,000). */
  launch: changing<
    Sourced &
      Sender & {
        readonly name: string
        readonly args?: ReadonlyArray<string>
        readonly waitMs?: number
        readonly read?: ReadOptions
      }
  >()(
    Struct({
      processId: NullOr(Num),
      executablePath: NullOr(Text),
      window: optionalKey(WindowInfo),
      /** The app brought a window that it already had to the front. */
      reused: Flag,
      exitCode: optionalKey(Num),
      snapshot: optionalKey(Snapshot),
    }),
    ...lookupErrors,
    E.DesktopLocked,
    E.InputBlocked,
    E.Unsupported,
  ),
  /** Null when the clipboard holds no text. */
  clipboardGet: reading<None>()(Struct({ text: NullOr(Text) })),
  clipboardSet: changing<{ readonly text: string }>()(Nothing),
  processes: reading<None>()(
    Struct({ processes: List(Struct({ pid: Num, name: Text, executablePath: NullOr(Text), mainWindowTitle: Text })) }),
  ),
  /** `name` is matched whole, with or without `.exe`. Without `force` the process's windows are asked to close. */
  kill: changing<{ readonly pid?: number; readonly name?: string; readonly force?: boolean }>()(
    Struct({ killedPids: List(Num), failed: List(Struct({ pid: Num, reason: Text })) }),
    E.NotFound,
  ),
  notify: changing<{ readonly title: string; readonly message: string; readonly appId: string }>()(Nothing),
  /** Shows a box with an OK button, and returns once it is on the screen. */
  messageBox: changing<{ readonly title: string; readonly text: string }>()(
    Struct({ window: optionalKey(WindowInfo) }),
  ),
  beep: changing<{ readonly frequency?: number; readonly ms?: number }>()(Nothing),
  /** The script's process tree is ended at `timeoutMs` or on cancel. Give the request a later deadline. */
  powershell: changing<{ readonly script: string; readonly timeoutMs: number; readonly maxOutputLength: number }>()(
    Struct({ exitCode: NullOr(Num), stdout: Text, stderr: Text, truncated: Flag, timedOut: Flag }),
  ),
  /** The reply's bytes are the file. A relative path starts in the user's profile. */
  fileRead: reading<{ readonly path: string; readonly maxBytes: number }>()(
    Struct({ path: Text }),
    E.NotFound,
    E.FileTooLarge,
    E.Unsupported,
  ),
  /** The request's bytes replace the file in one step. */
  fileWrite: changing<{ readonly path: string; readonly createDirectories: boolean }>()(
    Struct({ path: Text, bytesWritten: Num }),
    E.NotFound,
    E.Unsupported,
  ),
  /** Removes one file or empty folder. */
  fileDelete: changing<{ readonly path: string }>()(Nothing, E.NotFound, E.Unsupported),
  fileList: reading<{ readonly path: string; readonly maxEntries: number }>()(
    Struct({
      path: Text,
      entries: List(Struct({ name: Text, kind: Literals(["file", "directory"]), sizeBytes: Num, modifiedAt: Text })),
      truncated: Flag,
    }),
    E.NotFound,
    E.Unsupported,
  ),
}

export type HelperOp = keyof typeof HelperOps
export type OpParams<Op extends HelperOp> = NonNullable<(typeof HelperOps)[Op]["params"]>
export type OpResult<Op extends HelperOp> = (typeof HelperOps)[Op]["result"]["Type"]
export type OpError<Op extends HelperOp> = (typeof HelperOps)[Op]["error"]["Type"]
