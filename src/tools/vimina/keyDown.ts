import * as Result from "effect/Result"
import * as Schema from "effect/Schema"
import { readKey } from "../../domain/vimina/keys.ts"
import { actionTool } from "./declare.ts"
import { host, oneKey } from "./fields.ts"

export const viminaKeyDown = actionTool({
  name: "vimina_keyDown",
  description: "Press a key and hold it until vimina_keyUp.",
  input: Schema.Struct({ keys: oneKey, host }),
  action: ({ keys }) => Result.map(readKey(keys), (key) => ({ kind: "keyDown", key })),
})
