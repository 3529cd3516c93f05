import * as Result from "effect/Result"
import * as Schema from "effect/Schema"
import { readChord } from "../../domain/vimina/keys.ts"
import { actionTool } from "./declare.ts"
import { host, windowToRaise } from "./fields.ts"

export const viminaKey = actionTool({
  name: "vimina_key",
  description: "Press a key or chord on the real keyboard.",
  input: Schema.Struct({
    keys: Schema.String.annotate({ description: "Such as Enter or Ctrl+A." }),
    window: windowToRaise,
    host,
  }),
  action: ({ keys, window }) => Result.map(readChord(keys), (chord) => ({ kind: "key", chord, window })),
})
