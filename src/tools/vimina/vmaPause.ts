import { renderScript, scriptFacts } from "../../domain/vimina/rendering.ts"
import { ScriptReport } from "../../domain/vimina/results.ts"
import { Vimina } from "../../services/vimina/Vimina.ts"
import { readingTool } from "../Tool.ts"
import { onHost } from "./fields.ts"

export const viminaVmaPause = readingTool({
  name: "vimina_vmaPause",
  description: "Pause the running script before its next action. The process engine cannot.",
  input: onHost,
  output: ScriptReport,
  render: (report) => renderScript(report, 5),
  audit: scriptFacts,
  read: (input) => Vimina.use((vimina) => vimina.pauseScript(input)),
})
