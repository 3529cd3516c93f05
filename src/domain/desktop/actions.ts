/** The input of each kind of action. A tool takes one kind; `multi_action` takes them all. */
import * as Schema from "effect/Schema"
import { intBetween, optional, withDefault } from "../config/fields.ts"
import { waitFields } from "./conditions.ts"
import { MODIFIERS } from "./keyChord.ts"
import { PatternCall } from "./protocol/calls.ts"
import { Coordinate, elementFields, ElementId, pointFields } from "./targets.ts"

const { Literal, Literals, Struct, optionalKey } = Schema

const TypedText = Schema.String.check(Schema.isMaxLength(10_000))

export const clickFields = {
  button: withDefault(Literals(["left", "right", "middle"]), "left", ""),
  count: withDefault(intBetween(1, 3), 1, "2 is a double click."),
  modifiers: optionalKey(Schema.Array(Literals(MODIFIERS))),
  selectionMode: optional(Literals(["select", "add", "remove", "toggle"]), "For list items."),
}

export const typeFields = {
  ...elementFields,
  text: optionalKey(TypedText),
  secret: optional(Schema.NonEmptyString, "In place of text: the name of a password in the config."),
  mode: optional(
    Literals(["replace", "append", "insert"]),
    "Default: replace, or insert with no element. A document with text needs one.",
  ),
}

export const keyFields = { keys: Schema.String.annotate({ description: "Such as Enter or Ctrl+S." }) }

export const scrollFields = {
  ...elementFields,
  direction: Literals(["up", "down", "left", "right", "page-up", "page-down"]),
  amount: withDefault(intBetween(1, 10_000), 3, "Lines, or pages."),
}

export const moveFields = {
  drag: optionalKey(
    Struct({
      toElement: optionalKey(Schema.NonEmptyString),
      toX: optionalKey(Coordinate),
      toY: optionalKey(Coordinate),
      toWindowId: optionalKey(Schema.Int),
      toElementId: optionalKey(ElementId),
    }),
  ),
}

export const invokeFields = {
  ...elementFields,
  pattern: PatternCall,
  value: optional(Schema.Union([TypedText, Schema.Finite]), "For setValue or setRangeValue."),
}

export const windowFields = {
  action: Literals(["activate", "minimize", "maximize", "restore", "move", "resize", "close"]),
  x: optionalKey(Coordinate),
  y: optionalKey(Coordinate),
  width: optionalKey(intBetween(1, 32_767)),
  height: optionalKey(intBetween(1, 32_767)),
}

export const Action = Schema.Union([
  Struct({ kind: Literal("click"), ...pointFields, ...clickFields }),
  Struct({ kind: Literal("type"), ...typeFields }),
  Struct({ kind: Literal("key"), ...keyFields }),
  Struct({ kind: Literal("scroll"), ...scrollFields }),
  Struct({ kind: Literal("move"), ...pointFields, ...moveFields }),
  Struct({ kind: Literal("invoke"), ...invokeFields }),
  Struct({ kind: Literal("window_control"), ...windowFields }),
  Struct({ kind: Literal("wait_for"), ...waitFields }),
  Struct({ kind: Literal("sleep"), ms: intBetween(0, 60_000) }),
])
export type Action = typeof Action.Type
