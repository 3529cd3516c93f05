import { renderScript, scriptFacts } from "../../domain/vimina/rendering.ts"
import { ScriptReport } from "../../domain/vimina/results.ts"
import { Vimina } from "../../services/vimina/Vimina.ts"
import { readingTool } from "../Tool.ts"
import { onHost } from "./fields.ts"

export const viminaVmaStatus = readingTool({
  name: "vimina_vmaStatus",
  description: "Get the state, line and variables of the running or latest script.",
  input: onHost,
  output: ScriptReport,
  render: (report) => renderScript(report, 5),
  audit: scriptFacts,
  read: (input) => Vimina.use((vimina) => vimina.scriptReport(input)),
})
