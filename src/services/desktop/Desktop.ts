import * as Context from "effect/Context"
import type * as Effect from "effect/Effect"
import type { ConnectionError } from "../../domain/desktop/connectionErrors.ts"
import type { NotApplied } from "../../domain/desktop/errors.ts"
import type { Host } from "../../domain/desktop/Host.ts"
import type { GuardFailed } from "../../domain/desktop/protocol/guard.ts"
import type { DriverOp, OpError, OpParams, OpResult } from "../../domain/desktop/protocol/ops.ts"
import type { Element, ExpectedWindow, Snapshot, WindowInfo, WindowRef } from "../../domain/desktop/protocol/shapes.ts"
import type { Arrival, Focus, Typed } from "../../domain/desktop/rules/echo.ts"
import type * as S from "../../domain/desktop/steps.ts"
import type { SecretWouldBeLost } from "../../domain/secrets/errors.ts"
import type { Driver, Request } from "./Driver.ts"

/** The operations that no rule touches. */
export type PlainOp = Exclude<
  DriverOp,
  "list" | "find" | "look" | "readText" | "readTable" | "perform" | "input" | "release" | "turn"
>

export type ReadError = Exclude<OpError<"readText">, GuardFailed> | ConnectionError
export type InputError = OpError<"input"> | NotApplied | SecretWouldBeLost | ConnectionError

export interface OnElement {
  readonly window: ExpectedWindow
  readonly target: S.ElementTarget
}

export interface Waited {
  readonly met: boolean
  readonly window?: WindowInfo
  /** The elements that met the condition. */
  readonly matches: ReadonlyArray<Element>
  /** The answer rests on text that was read from a picture. */
  readonly inPicture?: boolean
  readonly snapshot?: Snapshot
}

/** The turn at a desktop, kept between requests so that no other conversation's input comes in between. */
export interface Turn<E = InputError> {
  readonly take: Effect.Effect<void, E>
  readonly giveUp: Effect.Effect<void>
  /** Takes it, keeps it while `work` runs, and gives it up for good. */
  readonly during: <A, E2>(work: Effect.Effect<A, E2>) => Effect.Effect<A, E | E2>
}

/**
 * The engine: every rule for reading and working a desktop, over any `Driver`. It approves nothing and keeps no
 * observation. Its errors are fit to show; its snapshots are not yet redacted. Input is sent as the `Caller`.
 */
export class Desktop extends Context.Service<
  Desktop,
  Pick<Driver["Service"], "resolve" | "hosts"> & {
    readonly request: Request<PlainOp>
    /** The result's `root` is the element that the `root` asked for turned out to be. */
    readonly read: (
      host: Host,
      params: S.ReadOptions<S.ElementTarget> & { readonly window: WindowRef },
    ) => Effect.Effect<Snapshot & { readonly root?: Pick<S.ExpectedElement, "key" | "controlType"> }, ReadError>
    /** A secret that only the element's name marks as one is hidden. For a key, `label` gives that name. */
    readonly readText: (
      host: Host,
      params: OnElement & { readonly maxLength: number; readonly label?: string | undefined },
    ) => Effect.Effect<OpResult<"readText">, ReadError>
    readonly readTable: (
      host: Host,
      params: OnElement & { readonly maxCells: number; readonly firstRow?: number },
    ) => Effect.Effect<OpResult<"readTable"> & { readonly truncated: boolean }, ReadError>
    /** `mayBePassword`: the focus is in a password field or, when it is in no field, the window has or asks for one. */
    readonly focusIn: (host: Host, window: ExpectedWindow) => Effect.Effect<Focus, ReadError>
    /** Whether text that has been typed was seen to be no password. */
    readonly arrivalOf: (host: Host, typed: Typed) => Effect.Effect<Arrival>
    /** Running out of time is a result. With `read`, the window is read at the end. */
    readonly wait: (
      host: Host,
      params: { readonly until: S.Condition; readonly timeoutMs: number; readonly read?: S.ReadOptions },
    ) => Effect.Effect<Waited, ReadError>

    /** Fails as a whole only when its window or the turn cannot be had for the first step. */
    readonly act: (host: Host, batch: S.Batch) => Effect.Effect<S.BatchResult, S.StepError>
    /** One step, whose failure is the call's. Nothing is read afterwards. */
    readonly step: (
      host: Host,
      params: Pick<S.Batch, "window" | "input" | "holder"> & { readonly step: S.Step },
    ) => Effect.Effect<S.StepDone, S.StepError>
    /** Real input. A `doubt` is about a text that was typed before. What it leaves down is held until `release`, a failed input, or the end of the Layer. */
    readonly input: (
      host: Host,
      params: Pick<OpParams<"input">, "steps" | "expect" | "activate"> & { readonly holder: string },
    ) => Effect.Effect<OpResult<"input"> & { readonly doubt?: string }, InputError>
    /** On every machine. Says whether anything was still down. */
    readonly release: (holder: string) => Effect.Effect<boolean>
    /** Whether any holder may have a key or button down there. */
    readonly holdsAnything: (host: Host) => Effect.Effect<boolean>
    /** Takes nothing yet. */
    readonly turn: (host: Host, holder: string) => Effect.Effect<Turn>
  }
>()("dsh-farhand/Desktop") {}
