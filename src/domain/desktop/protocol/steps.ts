/** The steps of an `act` request, which are checked against an observation, and of an `input` request, which are raw. */
import * as Schema from "effect/Schema"
import * as E from "../errors.ts"
import type { Condition, ElementTarget, Point, Target } from "./shapes.ts"

export type Button = "left" | "right" | "middle"
export type Modifier = "ctrl" | "shift" | "alt" | "win"

/** A virtual-key code, or one character, which the helper looks up in the target's keyboard layout. Letters carry no Shift. */
export type Key = { readonly vk: number } | { readonly char: string }

export interface Chord {
  readonly modifiers: ReadonlyArray<Modifier>
  readonly key: Key
}

export type InvokePattern =
  | "invoke"
  | "toggle"
  | "expand"
  | "collapse"
  | "select"
  | "addToSelection"
  | "removeFromSelection"
  | "scrollIntoView"
  | "setValue"
  | "setRangeValue"

export type WindowAction = "activate" | "minimize" | "maximize" | "restore" | "move" | "resize" | "close"

export type Step =
  | {
      readonly kind: "click"
      readonly target: Target
      readonly button?: Button
      readonly count?: number
      readonly modifiers?: ReadonlyArray<Modifier>
      /** Falls back to an ordinary click on an element that cannot be selected. */
      readonly selectionMode?: "select" | "add" | "remove" | "toggle"
    }
  | {
      readonly kind: "type"
      /** The focused control when absent. */
      readonly target?: ElementTarget
      readonly text: string
      /** `insert` types at the caret. */
      readonly mode: "replace" | "append" | "insert"
      /** Put the old value back when the read-back differs. */
      readonly rollback?: boolean
    }
  | { readonly kind: "keys"; readonly chords: ReadonlyArray<Chord> }
  | {
      readonly kind: "scroll"
      readonly target?: Target
      readonly direction: "up" | "down" | "left" | "right"
      readonly amount: number
      readonly page?: boolean
    }
  | { readonly kind: "move"; readonly target: Target }
  | { readonly kind: "drag"; readonly target: Target; readonly to: Target }
  | {
      readonly kind: "invoke"
      readonly target: ElementTarget
      readonly pattern: InvokePattern
      readonly value?: string | number
    }
  | {
      readonly kind: "window"
      readonly action: WindowAction
      readonly x?: number
      readonly y?: number
      readonly width?: number
      readonly height?: number
    }
  /** Fails with `HelperTimeout` when the condition is not met. */
  | { readonly kind: "wait"; readonly until: Condition; readonly timeoutMs: number }
  | { readonly kind: "sleep"; readonly ms: number }

/** `background` never takes the focus or the pointer; `fallback` does when nothing else works; `real` always does. */
export type InputMode = "background" | "fallback" | "real"

export const StepError = Schema.Union([
  E.StaleObservation,
  E.ProcessChanged,
  E.DesktopLocked,
  E.ElevatedTarget,
  E.AppHung,
  E.NotFound,
  E.Ambiguous,
  E.Unsupported,
  E.NeedsRealInput,
  E.InputBlocked,
  E.NotApplied,
  E.UiaFailed,
  E.HelperTimeout,
  E.UnknownOutcome,
  E.HelperFailed,
])
export type StepError = typeof StepError.Type

export const StepOutcome = Schema.Union([
  Schema.Struct({
    ok: Schema.Literal(true),
    /** `posted` covers every window message. */
    delivered: Schema.Literals(["uia", "posted", "hardware", "none"]),
    /** True when the effect was read back; false when it was only sent. */
    confirmed: Schema.Boolean,
    detail: Schema.optionalKey(Schema.String),
  }),
  Schema.Struct({ ok: Schema.Literal(false), error: StepError, restored: Schema.optionalKey(Schema.Boolean) }),
])
export type StepOutcome = typeof StepOutcome.Type

/** Real input. Without `at`, a mouse step happens where the pointer is. */
export type RawStep =
  | { readonly kind: "move"; readonly at: Point }
  | { readonly kind: "click"; readonly at?: Point; readonly button?: Button; readonly count?: number }
  | { readonly kind: "down" | "up"; readonly at?: Point; readonly button?: Button }
  | { readonly kind: "drag"; readonly at: Point; readonly to: Point; readonly button?: Button }
  /** Notches; positive is up, or right when `horizontal`. */
  | { readonly kind: "wheel"; readonly at?: Point; readonly notches: number; readonly horizontal?: boolean }
  | { readonly kind: "keyDown" | "keyUp"; readonly key: Key }
  | { readonly kind: "keys"; readonly chords: ReadonlyArray<Chord> }
  | { readonly kind: "text"; readonly text: string }
  | { readonly kind: "sleep"; readonly ms: number }
