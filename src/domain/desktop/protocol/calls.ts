/** What a driver can be told to do. It does just that: which calls make an action is the engine's choice. */
import * as Schema from "effect/Schema"
import { MODIFIERS } from "../keyChord.ts"
import { Point } from "./shapes.ts"

const { Array: List, Boolean: Flag, Number: Num, String: Text, Literal, Literals, Struct, Union, optional } = Schema

export const Button = Literals(["left", "right", "middle"])
export type Button = typeof Button.Type

/** One character, which a driver looks up in the keyboard layout, or a key by the name that `parseKey` gives it. */
export const Key = Union([Struct({ char: Text }), Struct({ name: Text })])
export type Key = typeof Key.Type

const Modifiers = List(Literals(MODIFIERS))

export const Chord = Struct({ modifiers: Modifiers, key: Key })
export type Chord = typeof Chord.Type

/** An element, which is scrolled into sight if the pointer must reach it, or a point as it was seen. */
export const Place = Union([
  Struct({ key: Text }),
  Struct({
    ...Point.fields,
    /** The pixels round the point must still resemble this frame. */
    frame: optional(Text),
    /** The key of an element that must still be at the point. */
    over: optional(Text),
  }),
])
export type Place = typeof Place.Type

export const PatternCall = Literals([
  "invoke",
  "toggle",
  "expand",
  "collapse",
  "select",
  "addToSelection",
  "removeFromSelection",
  "scrollIntoView",
  "setValue",
  "setRangeValue",
])
export type PatternCall = typeof PatternCall.Type

/** The id of another window, in which a real drag must end. Its `to` is then a point on the screen as it is now. */
const into = optional(Num)

export const Call = Union([
  Struct({ kind: Literal("pattern"), pattern: PatternCall, value: optional(Union([Text, Num])) }),
  /** Sets the value to what it is, followed by `text`. */
  Struct({ kind: Literal("append"), text: Text }),
  /** Takes back the last change of a text, which was `value` before. */
  Struct({ kind: Literal("restore"), value: Text }),
  /** Of the element, or of the list that it is a row of. Negative steps go up or left. */
  Struct({ kind: Literal("scroll"), horizontal: Flag, steps: Num, page: Flag }),
  /** In the background, only as far as that raises no window. */
  Struct({ kind: Literal("focus") }),
  /** For a field whose checks have `commits`: the app sees it left, and it keeps the focus. */
  Struct({ kind: Literal("commit") }),
  /** These two need the trait `caret`. */
  Struct({ kind: Literal("caret"), to: Literals(["all", "end"]) }),
  /** With `asKeys` as one character after the other, which masks and filters see. Otherwise as a paste would. */
  Struct({ kind: Literal("insert"), text: Text, asKeys: optional(Flag) }),
  /** Selects a row and asks the app for that row's context menu. */
  Struct({ kind: Literal("openMenu") }),

  Struct({ kind: Literal("click"), button: Button, count: Num, modifiers: Modifiers }),
  Struct({ kind: Literal("move") }),
  Struct({ kind: Literal("drag"), to: Place, into }),
  /** Positive is up, or right when `horizontal`. */
  Struct({ kind: Literal("wheel"), horizontal: Flag, notches: Num }),
  Struct({ kind: Literal("key"), chord: Chord }),
  Struct({ kind: Literal("text"), text: Text }),

  Struct({ kind: Literal("window"), action: Literals(["activate", "minimize", "maximize", "restore", "close"]) }),
  /** Restores the window first. What is left out stays as it is. */
  Struct({ kind: Literal("place"), x: optional(Num), y: optional(Num), width: optional(Num), height: optional(Num) }),
])
export type Call = typeof Call.Type

/**
 * One way to do something. A `real` one brings the window to the front and uses the real mouse and keyboard. A driver
 * that knows that the app would ignore any other sends nothing of it, and goes on to the next way.
 */
export const Way = Struct({ real: Flag, calls: List(Call) })
export type Way = typeof Way.Type

const mouse = { at: optional(Point), button: optional(Button) }

/** Real input. Without `at`, a mouse step happens where the pointer is. */
export const RawStep = Union([
  Struct({ kind: Literal("move"), at: Point }),
  Struct({ kind: Literal("click"), ...mouse, count: optional(Num) }),
  Struct({ kind: Literals(["down", "up"]), ...mouse }),
  Struct({ kind: Literal("drag"), ...mouse, at: Point, to: Point, into }),
  Struct({ kind: Literal("wheel"), at: optional(Point), notches: Num, horizontal: optional(Flag) }),
  Struct({ kind: Literals(["keyDown", "keyUp"]), key: Key }),
  Struct({ kind: Literal("keys"), chords: List(Chord) }),
  Struct({ kind: Literal("text"), text: Text }),
  Struct({ kind: Literal("sleep"), ms: Num }),
])
export type RawStep = typeof RawStep.Type
