import { renderScript, scriptFacts } from "../../domain/vimina/rendering.ts"
import { ScriptReport } from "../../domain/vimina/results.ts"
import { Vimina } from "../../services/vimina/Vimina.ts"
import { readingTool } from "../Tool.ts"
import { onHost } from "./fields.ts"

export const viminaVmaStop = readingTool({
  name: "vimina_vmaStop",
  description: "Stop the running script and release its keys.",
  input: onHost,
  output: ScriptReport,
  render: (report) => renderScript(report, 5),
  audit: scriptFacts,
  read: (input) => Vimina.use((vimina) => vimina.stopScript(input)),
})
