import { renderScript } from "../../domain/vimina/rendering.ts"
import { ScriptReport } from "../../domain/vimina/results.ts"
import { readingTool } from "../Tool.ts"
import { withVimina } from "./declare.ts"
import { onHost } from "./fields.ts"

export const viminaVmaLog = readingTool({
  name: "vimina_vmaLog",
  description: "Get the log of the running or latest script.",
  input: onHost,
  output: ScriptReport,
  render: (report) => renderScript({ ...report, variables: {} }, report.log.length),
  read: (input) => withVimina((vimina) => vimina.scriptReport(input)),
})
