/** The real mouse and keyboard, as X11 or a Wayland compositor offers them. */
import * as Effect from "effect/Effect"
import {
  type AppHung,
  type DesktopLocked,
  InputBlocked,
  type UnknownOutcome,
  type Unsupported,
} from "../../../domain/desktop/errors.ts"
import { quotedLabel } from "../../../domain/desktop/labels.ts"
import type { Button, Chord, Key } from "../../../domain/desktop/protocol/calls.ts"
import type { Point } from "../../../domain/desktop/protocol/shapes.ts"
import type { Desktop } from "./desktop.ts"
import { pause } from "./Pending.ts"
import type { Window } from "./Window.ts"

const DRAG_STEPS = 12

type Sending<A = void> = Effect.Effect<A, AppHung | DesktopLocked | InputBlocked | UnknownOutcome | Unsupported>

/** Runs before each run of keys, and fails if they would reach the wrong window. It gives the wait for them to be read. */
export type KeyGate = Sending<Sending<unknown>>

/** A caller who took a refusal in mid text for "nothing was typed" would type the start twice. */
export const afterSending = (count: number, gate: KeyGate): KeyGate =>
  count === 0
    ? gate
    : Effect.catchTag(gate, "InputBlocked", ({ detail }) =>
        Effect.fail(new InputBlocked({ detail: `${count} characters were typed, and then ${detail}` })),
      )

export interface Aim {
  /** The window that must lie there, if it is not the intended one. */
  readonly into?: number | undefined
  /** An open menu takes any press outside it as the order to close, except on its menu bar. */
  readonly whileMenuIsOpen?: boolean
}

export interface Devices {
  readonly move: (to: Point) => Sending
  readonly click: (button: Button, count: number, modifiers?: Chord["modifiers"]) => Sending
  readonly wheel: (horizontal: boolean, notches: number) => Sending
  readonly button: (button: Button, down: boolean) => Sending
  /** From where the pointer is. */
  readonly drag: (from: Point, to: Point, button: Button) => Sending
  readonly key: (key: Key, down: boolean) => Sending
  readonly chord: (chord: Chord, gate: KeyGate, times?: number) => Sending
  readonly text: (text: string, gate: KeyGate) => Sending
}

export interface RealInput {
  readonly devices: Devices
  /** Brings a window to the front, or the dialog that blocks it. `beside` are dialogs that must not keep the keyboard. */
  readonly activate: (desktop: Desktop, window: Window, beside?: ReadonlyArray<number>) => Sending
  /** Moves the pointer to where a button is about to be pressed. Without `at`, checks where it is. */
  readonly aim: (at: Point | undefined, how?: Aim) => Sending
  readonly pointer: Effect.Effect<Point | undefined>
  readonly keyGate: KeyGate
  readonly waitForApp: Sending<unknown>
  /** The window that the last input went to. */
  readonly receiver: () => Window | undefined
  /** The user at the desktop was asked for it just now, so what was read before is out of date. */
  readonly hadToAsk: boolean
}

/** Toolkits begin a drag only after several motions. */
export const glide = Effect.fnUntraced(function* (from: Point, to: Point, move: Devices["move"]) {
  for (let step = 1; step <= DRAG_STEPS; step++) {
    yield* pause(15)
    const along = (start: number, end: number) => Math.round(start + ((end - start) * step) / DRAG_STEPS)
    yield* move({ x: along(from.x, to.x), y: along(from.y, to.y) })
  }
  yield* pause(60)
})

export const nameOf = (window: Window | undefined) =>
  window ? `the window ${quotedLabel(window.info.title)}` : "no known window"
