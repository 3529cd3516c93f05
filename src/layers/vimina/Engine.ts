import type * as Effect from "effect/Effect"
import type { Host } from "../../domain/desktop/Host.ts"
import type { OpError } from "../../domain/desktop/protocol/ops.ts"
import type { Point, Rect } from "../../domain/desktop/protocol/shapes.ts"
import type { InvalidInput } from "../../domain/errors.ts"
import type { Action, BackgroundClick, ClickStyle } from "../../domain/vimina/Action.ts"
import type { BackendClickRefused, ScriptSyntaxError } from "../../domain/vimina/errors.ts"
import type { Labelled, Seen, Source } from "../../domain/vimina/labels.ts"
import type * as R from "../../domain/vimina/results.ts"
import type { Variables } from "../../domain/vimina/vma/parameters.ts"
import type { ImageLimits } from "../../services/Attachments.ts"
import type {
  ClickError,
  EngineError,
  InputError,
  LookError,
  Prepared,
  SecretError,
} from "../../services/vimina/Vimina.ts"
import type { Job } from "./ScriptRun.ts"

export interface Reading {
  readonly source: Source
  readonly controls: ReadonlyArray<Seen>
  readonly nextOffset?: number | undefined
  readonly notes: ReadonlyArray<string>
}

/** The controls that a look-up found, best first. */
export interface Finding {
  readonly source: Source
  readonly controls: ReadonlyArray<Seen>
  /** What Vimina.exe said of a control whose place it left out. Such a control cannot be labelled. */
  readonly unplaced?: { readonly name: string; readonly type: string } | undefined
}

export interface Picture {
  readonly png: Uint8Array
  readonly rect: Rect
  /** The image's size, which is smaller than `rect` when it had to shrink. */
  readonly width: number
  readonly height: number
}

/** What differs between the two engines. Labels, the life of a script and saved pictures are common to both. */
export interface Engine {
  readonly name: R.EngineName
  readonly describe: (host: Host) => Effect.Effect<Pick<R.EngineInfo, "version" | "apiPort" | "auth">, EngineError>
  readonly windows: (host: Host) => Effect.Effect<ReadonlyArray<R.ListedWindow>, EngineError | OpError<"windows">>
  readonly scan: (host: Host, title: string, all: boolean, offset: number) => Effect.Effect<Reading, LookError>
  readonly findByName: (host: Host, name: string, window: string | undefined) => Effect.Effect<Finding, LookError>
  readonly findAt: (host: Host, at: Point, window: string | undefined) => Effect.Effect<Finding, LookError>
  readonly mousePosition: (host: Host) => Effect.Effect<Point, EngineError | OpError<"pointer">>
  readonly capture: (host: Host, region: Rect | undefined) => Effect.Effect<Picture, EngineError | OpError<"capture">>
  /** The same picture within an image store's limits, if the engine can scale. */
  readonly captureWithin: (host: Host, region: Rect, limits: ImageLimits) => Effect.Effect<Picture | undefined>
  readonly prepare: (
    host: Host,
    action: Action,
  ) => Effect.Effect<Prepared<R.Done, InputError | ClickError>, LookError | SecretError>
  readonly prepareBackgroundClick: (
    host: Host,
    click: BackgroundClick,
  ) => Effect.Effect<Prepared<R.Done, ClickError | BackendClickRefused>, LookError | BackendClickRefused>
  readonly prepareClick: (
    control: Labelled,
    style: ClickStyle,
  ) => Effect.Effect<Prepared<R.Done, ClickError>, EngineError>
  /** `host` runs only if the script needs a machine. */
  readonly prepareScript: (
    host: Effect.Effect<Host, EngineError>,
    script: string,
    variables: Variables,
  ) => Effect.Effect<Job, EngineError | ScriptSyntaxError | InvalidInput | SecretError>
  readonly releaseHeld: Effect.Effect<void>
}

/** The result of an action that was approved as `act`. */
export const done = (
  act: string,
  confirmed: boolean,
  { note, ...rest }: Pick<R.Done, "windowTitle" | "x" | "y"> & { readonly note?: string | undefined } = {},
): R.Done => ({
  ok: true,
  success: true,
  message: `${confirmed ? "Done" : "Sent, not confirmed"}: ${act}.${note === undefined ? "" : ` Note: ${note}.`}`,
  confirmed,
  ...rest,
})
