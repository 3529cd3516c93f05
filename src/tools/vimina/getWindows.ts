import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { renderWindows } from "../../domain/vimina/rendering.ts"
import { ListedWindow } from "../../domain/vimina/results.ts"
import { Vimina } from "../../services/vimina/Vimina.ts"
import { readingTool } from "../Tool.ts"
import { onHost } from "./fields.ts"

export const viminaGetWindows = readingTool({
  name: "vimina_getWindows",
  description: "List the open windows.",
  input: onHost,
  output: Schema.Struct({ ok: Schema.Literal(true), windows: Schema.Array(ListedWindow) }),
  render: ({ windows }) => renderWindows(windows),
  read: (input) =>
    Effect.map(
      Vimina.use((vimina) => vimina.windows(input)),
      (windows) => ({ ok: true as const, windows }),
    ),
})
