import { renderScript, scriptFacts } from "../../domain/vimina/rendering.ts"
import { ScriptReport } from "../../domain/vimina/results.ts"
import { readingTool } from "../Tool.ts"
import { withVimina } from "./declare.ts"
import { onHost } from "./fields.ts"

export const viminaVmaPause = readingTool({
  name: "vimina_vmaPause",
  description: "Pause the running script before its next action. The process engine cannot.",
  input: onHost,
  output: ScriptReport,
  render: (report) => renderScript(report, 5),
  audit: scriptFacts,
  read: (input) => withVimina((vimina) => vimina.pauseScript(input)),
})
