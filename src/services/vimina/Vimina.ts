import * as Context from "effect/Context"
import type * as Effect from "effect/Effect"
import type { Change } from "../../domain/Change.ts"
import type { ConnectionError, ResolveError } from "../../domain/desktop/connectionErrors.ts"
import type {
  Ambiguous,
  HelperFailed,
  HelperTimeout,
  NotFound,
  StaleObservation,
  Unsupported,
} from "../../domain/desktop/errors.ts"
import type { OpError } from "../../domain/desktop/protocol/ops.ts"
import type { Point, Rect } from "../../domain/desktop/protocol/shapes.ts"
import type { Entry } from "../../domain/desktop/recording/Entry.ts"
import type { StepError } from "../../domain/desktop/steps.ts"
import type { AttachmentFailed, InvalidInput } from "../../domain/errors.ts"
import type { Action, BackgroundClick, ClickStyle } from "../../domain/vimina/Action.ts"
import type * as E from "../../domain/vimina/errors.ts"
import type * as R from "../../domain/vimina/results.ts"
import type { Variables } from "../../domain/vimina/vma/parameters.ts"
import type { SecretUnavailable, SecretWouldBeLost } from "../../domain/secrets/errors.ts"
import type * as Desktop from "../desktop/Desktop.ts"

/** Why either engine can be out of reach. */
export type EngineError =
  | ResolveError
  | ConnectionError
  | HelperTimeout
  | HelperFailed
  | Unsupported
  | E.ViminaProcessError
export type LookError = EngineError | Desktop.ReadError
export type InputError = EngineError | Desktop.InputError
export type ClickError = EngineError | Exclude<StepError, { readonly _tag: "NeedsRealInput" }>
export type SecretError = SecretUnavailable | SecretWouldBeLost

/** A change that is worked out but not made. `run` makes exactly that change. */
export interface Prepared<A, Error> {
  readonly change: Change | undefined
  readonly run: Effect.Effect<A, Error>
  /** How a recorded script would do it. It is asked after `run`, since it may look at what the app showed. */
  readonly recorded?: Effect.Effect<ReadonlyArray<Entry>>
}

export interface On {
  /** A name from `machines`; the default machine when absent. */
  readonly host?: string | undefined
}

/**
 * Label-and-script automation, on Farhand's own desktop connection or through `Vimina.exe serve`. Labels, scripts,
 * variables and held keys belong to the calling conversation. It asks for no approval itself.
 */
export class Vimina extends Context.Service<
  Vimina,
  {
    readonly info: (on: On) => Effect.Effect<R.EngineInfo>
    readonly windows: (on: On) => Effect.Effect<ReadonlyArray<R.ListedWindow>, EngineError | OpError<"windows">>
    /** An empty title means the window in front. A scan from offset 0 ends the labels of every other control. */
    readonly scan: (
      input: On & { readonly title: string; readonly all: boolean; readonly offset: number; readonly full?: boolean },
    ) => Effect.Effect<R.Scan, LookError>
    /** These two add the control that they find to the conversation's labels. */
    readonly findByName: (
      input: On & { readonly name: string; readonly window?: string },
    ) => Effect.Effect<R.FoundControl, LookError>
    readonly findAt: (input: On & Point & { readonly window?: string }) => Effect.Effect<R.FoundControl, LookError>
    readonly mousePosition: (on: On) => Effect.Effect<Point, EngineError | OpError<"pointer">>
    readonly screenshot: (
      input: On & { readonly filename?: string | undefined; readonly region?: Rect | undefined },
    ) => Effect.Effect<R.Screenshot, EngineError | OpError<"capture"> | AttachmentFailed>

    readonly prepare: (
      on: On,
      action: Action,
    ) => Effect.Effect<Prepared<R.Done, InputError | ClickError>, LookError | SecretError>
    readonly prepareBackgroundClick: (
      on: On,
      click: BackgroundClick,
    ) => Effect.Effect<Prepared<R.Done, ClickError | E.BackendClickRefused>, LookError | E.BackendClickRefused>
    /** Without `host`, the label's own machine. */
    readonly prepareClick: (
      input: On & ClickStyle & { readonly label: string },
    ) => Effect.Effect<
      Prepared<R.Done, ClickError>,
      EngineError | E.UnknownLabel | Ambiguous | StaleObservation | NotFound
    >
    /** Lets go of the keys and buttons that this conversation left down. */
    readonly releaseHeld: Effect.Effect<void>

    readonly prepareScript: (
      input: On & { readonly script: string; readonly background: boolean; readonly variables?: Variables },
    ) => Effect.Effect<
      Prepared<R.ScriptReport, E.ScriptFailed | E.ScriptStopped | E.ScriptRunning>,
      EngineError | E.ScriptSyntaxError | InvalidInput | SecretError
    >
    /** These four address the conversation's running script, else its latest. `host` narrows them to one machine. */
    readonly scriptReport: (on: On) => Effect.Effect<R.ScriptReport, ResolveError | Unsupported>
    /** Returns once the script has ended and its keys are released. */
    readonly stopScript: (on: On) => Effect.Effect<R.ScriptReport, ResolveError | Unsupported>
    readonly pauseScript: (on: On) => Effect.Effect<R.ScriptReport, ResolveError | Unsupported>
    readonly prepareResume: (on: On) => Effect.Effect<Prepared<R.ScriptReport, InputError>, EngineError>
  }
>()("dsh-farhand/Vimina") {}
