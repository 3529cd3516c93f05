/** The facts that must still hold when a request runs. The engine chooses them, and a driver only compares. */
import * as Schema from "effect/Schema"
import { Element, Pattern, State, Trait, WindowInfo } from "./shapes.ts"

const { Array: List, Boolean: Flag, Number: Num, String: Text, Literals, Struct, optional, optionalKey } = Schema

/** About one element of the window or of its pop-ups. Each field that is given must be equal. */
export const Facts = Struct({
  key: Text,
  /** The other facts need to hold only if it still exists. */
  mayBeGone: optional(Flag),
  controlType: optional(Text),
  name: optional(Text),
  checksum: optional(Num),
  enabled: optional(Flag),
  patterns: optional(List(Pattern)),
  traits: optional(List(Trait)),
  has: optional(List(State)),
  lacks: optional(List(State)),
})
export type Facts = typeof Facts.Type

/** Nothing was sent. The engine words this as a stale observation, or plans again, so no caller ever sees it. */
export class GuardFailed extends Schema.TaggedError<GuardFailed>()("GuardFailed", {
  reason: Literals([
    /** Those at `index` in the guard. */
    "facts",
    /** The window takes no input, because of `dialog` if there is one. Or the element takes none, being behind `now`. */
    "blocked",
    /** `dialog` lies over the point. */
    "covered",
    "resized",
    /** The point is not in the window. */
    "outside",
    /** The element `over` is no longer at the point. */
    "moved",
    "pixels",
    /** The driver no longer keeps that `frame`. */
    "frame",
  ]),
  index: optionalKey(Num),
  /** Absent when the element has gone. */
  now: optionalKey(Element),
  dialog: optionalKey(WindowInfo),
}) {}
