/** What the engine can be asked to do, and what it answers. */
import type * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import type { SecretWouldBeLost } from "../secrets/errors.ts"
import type { ConnectionError } from "./connectionErrors.ts"
import type { Modifier } from "./keyChord.ts"
import type { Button, Chord, PatternCall } from "./protocol/calls.ts"
import type { GuardFailed } from "./protocol/guard.ts"
import type { Sight } from "./protocol/looks.ts"
import type { Refusal } from "./protocol/ops.ts"
import { Element, type ExpectedWindow, type Point, type WindowInfo, type WindowRef } from "./protocol/shapes.ts"

const { Array: List, Number: Num, String: Text, Struct, optionalKey } = Schema

/** Case-insensitive. A target must match whole; a search or wait matches substrings of all but `controlType`. */
export interface Selector {
  readonly name?: string
  readonly controlType?: string
  readonly automationId?: string
  readonly value?: string
}

const identity = { key: Text, controlType: optionalKey(Text), name: optionalKey(Text) }

/** An element as it was seen. It is stale once a field that is given differs. It holds no secret and may be stored. */
export const ExpectedElement = Struct({
  ...identity,
  /** Only checked, unchecked and mixed are compared. */
  states: optionalKey(Element.fields.states),
  /** The checksum of a row's other cells. */
  cells: optionalKey(Num),
  /** Other elements that must be as they were too. */
  beside: optionalKey(List(Struct(identity))),
  /** Not compared. It lets the engine choose how to act without asking first. */
  assumed: optionalKey(
    Struct({
      patterns: Element.fields.patterns,
      states: Element.fields.states,
      traits: Element.fields.traits,
      rect: Element.fields.rect,
    }),
  ),
})
export type ExpectedElement = typeof ExpectedElement.Type

/** A selector is looked up in the window's open menu, else in the dialog that blocks it, else in the window. */
export type ElementTarget = ExpectedElement | { readonly selector: Selector }

/** With `frame`, the pixels round the point must still resemble that frame. With `over`, that element must still be there. */
export interface PointTarget extends Point {
  readonly frame?: string
  readonly over?: ExpectedElement
}

export type Target = ElementTarget | PointTarget

export interface ReadOptions<Root = ExpectedElement> {
  /** Default 500. */
  readonly maxElements?: number
  /** Default 32. */
  readonly maxDepth?: number
  /** Default 1,000. */
  readonly maxValueLength?: number
  /** Elements, or matches, to skip. */
  readonly offset?: number
  /** Read this element and what is under it. */
  readonly root?: Root
  /** Return only matches. `text` matches the name, value or automation id. */
  readonly search?: Selector & { readonly text?: string }
  /** Give the first 200 elements a `color`. */
  readonly pixels?: boolean
  /** Keep the window's pixels for later point targets. */
  readonly keepFrame?: boolean
}

/** `gone` waits for the opposite. */
export type Condition =
  | { readonly kind: "element"; readonly window?: WindowRef; readonly selector: Selector; readonly gone?: boolean }
  | { readonly kind: "window"; readonly window: WindowRef; readonly gone?: boolean }
  | { readonly kind: "foreground"; readonly window?: WindowRef; readonly gone?: boolean }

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
      /** A marker of a hidden secret in it stands for that secret of the same field. */
      readonly text: string
      /** `insert` types at the caret. `fill` replaces, but not the text of a document. */
      readonly mode: "fill" | "replace" | "append" | "insert"
      /** Put the old value back when the read-back differs. */
      readonly rollback?: boolean
      /** Set the element's value outright, as `invoke` does. */
      readonly byPattern?: boolean
      /** The text is a named secret. No result shows it, and it goes only where this says. */
      readonly secret?: "password field" | "any field"
    }
  | { readonly kind: "key"; readonly chord: Chord }
  | {
      readonly kind: "scroll"
      readonly target?: Target
      readonly direction: "up" | "down" | "left" | "right"
      readonly amount: number
      readonly page?: boolean
    }
  | { readonly kind: "move"; readonly target: Target }
  /** With `into`, `to` is in that other window. */
  | { readonly kind: "drag"; readonly target: Target; readonly to: Target; readonly into?: ExpectedWindow }
  | {
      readonly kind: "invoke"
      readonly target: ElementTarget
      readonly pattern: PatternCall
      readonly value?: string | number
      /** Put the old number back if `setRangeValue` ends at another than was asked for. */
      readonly rollback?: boolean
    }
  | {
      readonly kind: "window"
      readonly action: WindowAction
      readonly x?: number
      readonly y?: number
      readonly width?: number
      readonly height?: number
    }
  /** Without a window in `until`, the action's own. */
  | { readonly kind: "wait"; readonly until: Condition; readonly timeoutMs: number }
  | { readonly kind: "sleep"; readonly ms: number }

export type StepOf<Kind> = Extract<Step, { readonly kind: Kind }>

/** `background` never takes the focus or the pointer; `fallback` does when nothing else works; `real` always does. */
export type InputMode = "background" | "fallback" | "real"

export type StepError = Exclude<Refusal, GuardFailed> | SecretWouldBeLost | ConnectionError

export interface StepDone {
  readonly ok: true
  /** `posted` covers every window message. */
  readonly delivered: "uia" | "posted" | "hardware" | "none"
  /** True when the effect was read back; false when it was only sent. */
  readonly confirmed: boolean
  readonly detail?: string
}

export type StepOutcome = StepDone | { readonly ok: false; readonly error: StepError; readonly restored?: boolean }

/** What became of one step, and what the engine saw on the way. Nothing in it is redacted. */
export interface StepTrace {
  readonly step: Step
  readonly outcome: StepOutcome
  /** What a selector or the focus turned out to be. */
  readonly element: Element | undefined
  /** The window or dialog that has that element. */
  readonly foundIn: WindowInfo | undefined
  /** The element as it was read back. */
  readonly after: Element | undefined
  /** The last look, if the step sent anything: at the batch's window, or at the dialog in whose picture it acted. */
  readonly sight: (Omit<Sight, "subject"> & { readonly windowId: number }) | undefined
  /** The window that a wait ended on. */
  readonly awaited: WindowInfo | undefined
}

/** Steps in one window. No other input comes between them. */
export interface Batch {
  readonly window: ExpectedWindow
  readonly steps: ReadonlyArray<Step>
  readonly input: InputMode
  /** Whose held keys the steps may combine with. Default: nobody's. */
  readonly holder?: string | undefined
  /**
   * Asked when a step needs real input that `input` does not allow. After a yes the batch goes on as `fallback`, and
   * puts the pointer and the window in front back at its end.
   */
  readonly mayUseRealInput?: ((stepIndex: number) => Effect.Effect<boolean>) | undefined
  readonly continueOnError?: boolean | undefined
  /** Runs after each step, before the next. */
  readonly afterStep?: ((trace: StepTrace, stepIndex: number) => Effect.Effect<void>) | undefined
  /** Fields whose text the steps will replace. The batch is stale if one holds other text than was seen. */
  readonly replaces?: ReadonlyArray<{ readonly key: string; readonly checksum: number }> | undefined
  /** The window's elements as they were seen, by which a field that the steps opened is told from an old one. */
  readonly seen?: ReadonlyArray<{ readonly key: string; readonly exactName?: string }> | undefined
  /** How to read the window afterwards. Absent: do not. */
  readonly read?: ReadOptions | undefined
  /** The window behind this one, and how to read it, for when this one closes or is a dialog that does not block it. */
  readonly owner?: { readonly windowId: number; readonly read: ReadOptions } | undefined
}

export interface BatchResult extends Omit<Sight, "subject" | "window"> {
  /** Steps that were not reached are absent. */
  readonly steps: ReadonlyArray<StepOutcome>
  /** The window is gone. */
  readonly closed: boolean
  /** Why there is no snapshot. */
  readonly note?: string
}
