import * as Result from "effect/Result"
import * as Schema from "effect/Schema"
import { optional } from "../../domain/config/fields.ts"
import { MAX_TEXT_LENGTH } from "../../domain/vimina/Action.ts"
import { actionTool } from "./declare.ts"
import { host, windowToRaise } from "./fields.ts"

export const viminaInput = actionTool({
  name: "vimina_input",
  description: "Type text in any language into the focused control with the real keyboard.",
  input: Schema.Struct({
    text: Schema.optionalKey(Schema.NonEmptyString.check(Schema.isMaxLength(MAX_TEXT_LENGTH))),
    secret: optional(Schema.NonEmptyString, "In place of text: the name of a secret in the config."),
    window: windowToRaise,
    host,
  }),
  action: ({ text, secret, window }) => {
    if (text !== undefined && secret === undefined) return { kind: "input", text, window }
    if (secret !== undefined && text === undefined) return { kind: "inputSecret", secret, window }
    return Result.fail("give exactly one of text and secret.")
  },
})
