import * as Schema from "effect/Schema"
import { renderFound } from "../../domain/vimina/rendering.ts"
import { FoundControl } from "../../domain/vimina/results.ts"
import { Vimina } from "../../services/vimina/Vimina.ts"
import { readingTool } from "../Tool.ts"
import { host, point, windowToRead } from "./fields.ts"

export const viminaGetControlAt = readingTool({
  name: "vimina_getControlAt",
  description: "Find the smallest control at a point, and give it a label.",
  input: Schema.Struct({ ...point, window: windowToRead, host }),
  output: FoundControl,
  render: renderFound,
  read: (input) => Vimina.use((vimina) => vimina.findAt(input)),
})
