import * as Schema from "effect/Schema"
import { withDefault } from "../../domain/config/fields.ts"
import { renderScan } from "../../domain/vimina/rendering.ts"
import { Scan } from "../../domain/vimina/results.ts"
import { Vimina } from "../../services/vimina/Vimina.ts"
import { readingTool } from "../Tool.ts"
import { scanFields } from "./fields.ts"

export const viminaScan = readingTool({
  name: "vimina_scan",
  description: "List a window's controls, each with a label for vimina_clickLabel.",
  input: Schema.Struct({
    title: withDefault(Schema.String, "", "Part of the window's title. Empty: the one in front."),
    ...scanFields,
  }),
  output: Scan,
  render: renderScan,
  audit: ({ total }) => ({ total }),
  read: (input) => Vimina.use((vimina) => vimina.scan(input)),
})
