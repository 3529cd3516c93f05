import { renderScript } from "../../domain/vimina/rendering.ts"
import { ScriptReport } from "../../domain/vimina/results.ts"
import { Vimina } from "../../services/vimina/Vimina.ts"
import { readingTool } from "../Tool.ts"
import { onHost } from "./fields.ts"

export const viminaVmaLog = readingTool({
  name: "vimina_vmaLog",
  description: "Get the log of the running or latest script.",
  input: onHost,
  output: ScriptReport,
  render: (report) => renderScript({ ...report, variables: {} }, report.log.length),
  read: (input) => Vimina.use((vimina) => vimina.scriptReport(input)),
})
