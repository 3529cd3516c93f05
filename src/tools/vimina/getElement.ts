import * as Schema from "effect/Schema"
import { renderFound } from "../../domain/vimina/rendering.ts"
import { FoundControl } from "../../domain/vimina/results.ts"
import { Vimina } from "../../services/vimina/Vimina.ts"
import { readingTool } from "../Tool.ts"
import { host, windowToRead } from "./fields.ts"

export const viminaGetElement = readingTool({
  name: "vimina_getElement",
  description: "Find a control by part of its name, and give it a label.",
  input: Schema.Struct({ name: Schema.NonEmptyString, window: windowToRead, host }),
  output: FoundControl,
  render: renderFound,
  read: (input) => Vimina.use((vimina) => vimina.findByName(input)),
})
