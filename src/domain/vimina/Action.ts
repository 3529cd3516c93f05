import { type Key, type KeyChord, formatChord, isTyping } from "../desktop/keyChord.ts"
import { maskedText, quoted } from "../desktop/labels.ts"
import type { Point } from "../desktop/protocol/shapes.ts"
import type { Button, RawStep } from "../desktop/protocol/calls.ts"
import { counted } from "../counted.ts"

export interface ClickStyle {
  readonly right: boolean
  readonly double: boolean
}

/** A click that moves neither the pointer nor the focus. `window` is the title of the window that must get it. */
export interface BackgroundClick extends ClickStyle {
  readonly at: Point
  readonly window?: string | undefined
}

/** One act of the real mouse or keyboard. `window` is a title; that window is brought to the front first. */
export type Action = { readonly window?: string | undefined } & (
  | { readonly kind: "activate"; readonly window: string }
  | ({ readonly kind: "click"; readonly at?: Point | undefined } & ClickStyle)
  | { readonly kind: "move"; readonly at: Point }
  | { readonly kind: "drag"; readonly at: Point; readonly to: Point }
  | { readonly kind: "mouseDown" | "mouseUp"; readonly at: Point; readonly button: Button }
  | { readonly kind: "scroll"; readonly at?: Point | undefined; readonly delta: number }
  | { readonly kind: "input"; readonly text: string }
  /** Types the secret that the config has under that name. */
  | { readonly kind: "inputSecret"; readonly secret: string }
  | { readonly kind: "key"; readonly chord: KeyChord }
  | { readonly kind: "keyDown" | "keyUp"; readonly key: Key }
)

export type RawAction = Exclude<Action, { readonly kind: "inputSecret" }>

export const usesKeyboard = ({ kind }: Action): boolean => /^(?:input|key)/.test(kind)

export const clickOptions = ({ right, double }: ClickStyle) =>
  ({ button: right ? "right" : "left", count: double ? 2 : 1 }) as const

export const clickVerb = ({ right, double }: ClickStyle): string =>
  `${double ? "double-" : ""}${right ? "right-" : ""}click`

const point = ({ x, y }: Point) => `${x},${y}`

const keyWords = (verb: string, chord: KeyChord, place: string) =>
  isTyping(chord)
    ? { act: `${verb} a character key ${place} with the real keyboard`, detail: formatChord(chord) }
    : { act: `${verb} ${formatChord(chord)} ${place} with the real keyboard` }

/** The act and the detail of the approval question. `window` is the receiving window in words. */
export const describeAction = (action: Action, window: string): { readonly act: string; readonly detail?: string } => {
  const place = `in ${window}`
  const mouse = (what: string) => ({ act: `${what} ${place} with the real mouse` })
  switch (action.kind) {
    case "activate":
      return { act: `bring ${window} to the front` }
    case "click":
      return mouse(`${clickVerb(action)} at ${action.at ? point(action.at) : "the pointer"}`)
    case "move":
      return mouse(`point at ${point(action.at)}`)
    case "drag":
      return mouse(`drag from ${point(action.at)} to ${point(action.to)}`)
    case "mouseDown":
      return mouse(`press and hold the ${action.button} button at ${point(action.at)}`)
    case "mouseUp":
      return mouse(`release the ${action.button} button at ${point(action.at)}`)
    case "scroll":
      return mouse(`scroll ${action.delta > 0 ? "up" : "down"} by ${Math.abs(action.delta)}`)
    case "input":
      return {
        act: `type ${counted(Array.from(action.text).length, "character")} ${place} with the real keyboard`,
        detail: action.text,
      }
    case "inputSecret":
      return { act: `type the secret ${quoted(action.secret)} ${place} with the real keyboard` }
    case "key":
      return keyWords("press", action.chord, place)
    case "keyDown":
    case "keyUp":
      return keyWords(action.kind === "keyDown" ? "hold down" : "release", { modifiers: [], key: action.key }, place)
  }
}

/** The detail in place of that, when the keys may go to a password field. */
export const maskedDetail = (action: Action): string => maskedText(action.kind === "input" ? action.text : "?")

export const describeBackgroundClick = (click: BackgroundClick, window: string): string =>
  `${clickVerb(click)} at ${point(click.at)} in ${window} in the background`

/** The action as raw input. */
export const rawSteps = (action: RawAction): Array<RawStep> => {
  switch (action.kind) {
    case "activate":
      return []
    case "click":
      return [{ kind: "click", ...(action.at && { at: action.at }), ...clickOptions(action) }]
    case "move":
      return [{ kind: "move", at: action.at }]
    case "drag":
      return [{ kind: "drag", at: action.at, to: action.to }]
    case "mouseDown":
    case "mouseUp":
      return [{ kind: action.kind === "mouseDown" ? "down" : "up", at: action.at, button: action.button }]
    case "scroll":
      return [{ kind: "wheel", ...(action.at && { at: action.at }), notches: action.delta }]
    case "input":
      return [{ kind: "text", text: action.text }]
    case "key":
      return [{ kind: "keys", chords: [action.chord] }]
    case "keyDown":
    case "keyUp":
      return [{ kind: action.kind, key: action.key }]
  }
}

/** Bounds of an action, the same for a tool call and a script. Window messages carry coordinates in 16 bits. */
export const MAX_COORDINATE = 32_767
export const MAX_NOTCHES = 1000
export const MAX_TEXT_LENGTH = 10_000
