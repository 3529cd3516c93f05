import { renderScript, scriptFacts } from "../../domain/vimina/rendering.ts"
import { ScriptReport } from "../../domain/vimina/results.ts"
import { viminaChangingTool } from "./declare.ts"
import { onHost } from "./fields.ts"

export const viminaVmaResume = viminaChangingTool({
  name: "vimina_vmaResume",
  description: "Let a paused script go on.",
  input: onHost,
  output: ScriptReport,
  render: (report) => renderScript(report, 5),
  audit: scriptFacts,
  prepare: (vimina, input) => vimina.prepareResume(input),
})
