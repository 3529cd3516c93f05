import { renderScript, scriptFacts } from "../../domain/vimina/rendering.ts"
import { ScriptReport } from "../../domain/vimina/results.ts"
import { readingTool } from "../Tool.ts"
import { withVimina } from "./declare.ts"
import { onHost } from "./fields.ts"

export const viminaVmaStatus = readingTool({
  name: "vimina_vmaStatus",
  description: "Get the state, line and variables of the running or latest script.",
  input: onHost,
  output: ScriptReport,
  render: (report) => renderScript(report, 5),
  audit: scriptFacts,
  read: (input) => withVimina((vimina) => vimina.scriptReport(input)),
})
