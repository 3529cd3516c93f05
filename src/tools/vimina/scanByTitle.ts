import * as Schema from "effect/Schema"
import { renderScan } from "../../domain/vimina/rendering.ts"
import { Scan } from "../../domain/vimina/results.ts"
import { Vimina } from "../../services/vimina/Vimina.ts"
import { readingTool } from "../Tool.ts"
import { scanFields, title } from "./fields.ts"

export const viminaScanByTitle = readingTool({
  name: "vimina_scanByTitle",
  description: "vimina_scan for the window with this title.",
  input: Schema.Struct({ title, ...scanFields }),
  output: Scan,
  render: renderScan,
  audit: ({ total }) => ({ total }),
  read: (input) => Vimina.use((vimina) => vimina.scan(input)),
})
