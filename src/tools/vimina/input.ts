import * as Schema from "effect/Schema"
import { MAX_TEXT_LENGTH } from "../../domain/vimina/Action.ts"
import { actionTool } from "./declare.ts"
import { host, windowToRaise } from "./fields.ts"

export const viminaInput = actionTool({
  name: "vimina_input",
  description: "Type text in any language into the focused control with the real keyboard.",
  input: Schema.Struct({
    text: Schema.NonEmptyString.check(Schema.isMaxLength(MAX_TEXT_LENGTH)),
    window: windowToRaise,
    host,
  }),
  action: ({ text, window }) => ({ kind: "input", text, window }),
})
