import * as Schema from "effect/Schema"
import { optional, withDefault } from "../../domain/config/fields.ts"
import { renderScript, scriptFacts } from "../../domain/vimina/rendering.ts"
import { ScriptReport } from "../../domain/vimina/results.ts"
import { viminaChangingTool } from "./declare.ts"
import { host } from "./fields.ts"

export const viminaRunVma = viminaChangingTool({
  name: "vimina_runVma",
  description: "Run a VMA script: many steps under one approval. vimina_info gives the syntax.",
  input: Schema.Struct({
    script: Schema.NonEmptyString,
    variables: optional(Schema.Record(Schema.String, Schema.String), "Texts for the script's params, by name."),
    background: withDefault(Schema.Boolean, false, "Return at once; follow it with vimina_vmaStatus."),
    host,
  }),
  output: ScriptReport,
  render: (report) => renderScript(report),
  audit: scriptFacts,
  prepare: (vimina, input) => vimina.prepareScript(input),
})
