import * as Result from "effect/Result"
import * as Schema from "effect/Schema"
import { intBetween } from "../../domain/config/fields.ts"
import { MAX_NOTCHES } from "../../domain/vimina/Action.ts"
import { actionTool } from "./declare.ts"
import { host } from "./fields.ts"

export const viminaScroll = actionTool({
  name: "vimina_scroll",
  description: "Turn the mouse wheel where the pointer is.",
  input: Schema.Struct({
    delta: intBetween(-MAX_NOTCHES, MAX_NOTCHES).annotate({ description: "Notches; positive is up." }),
    host,
  }),
  action: ({ delta }) =>
    delta === 0
      ? Result.fail("delta is 0. Give a positive number for up, a negative one for down.")
      : { kind: "scroll", delta },
})
