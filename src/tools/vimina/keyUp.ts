import * as Result from "effect/Result"
import * as Schema from "effect/Schema"
import { readKey } from "../../domain/vimina/keys.ts"
import { actionTool } from "./declare.ts"
import { host, oneKey } from "./fields.ts"

export const viminaKeyUp = actionTool({
  name: "vimina_keyUp",
  description: "Release a key.",
  input: Schema.Struct({ keys: oneKey, host }),
  action: ({ keys }) => Result.map(readKey(keys), (key) => ({ kind: "keyUp", key })),
})
