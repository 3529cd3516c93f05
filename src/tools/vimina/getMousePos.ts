import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { Vimina } from "../../services/vimina/Vimina.ts"
import { readingTool } from "../Tool.ts"
import { onHost } from "./fields.ts"

export const viminaGetMousePos = readingTool({
  name: "vimina_getMousePos",
  description: "Get the pointer's position in screen pixels.",
  input: onHost,
  output: Schema.Struct({ ok: Schema.Literal(true), x: Schema.Finite, y: Schema.Finite }),
  render: ({ x, y }) => `The pointer is at ${x},${y}.`,
  read: (input) =>
    Effect.map(
      Vimina.use((vimina) => vimina.mousePosition(input)),
      (at) => ({ ok: true as const, ...at }),
    ),
})
