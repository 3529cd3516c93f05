import * as Schema from "effect/Schema"
import { renderDone } from "../../domain/vimina/rendering.ts"
import { Done } from "../../domain/vimina/results.ts"
import { viminaChangingTool } from "./declare.ts"
import { clickStyle, host } from "./fields.ts"

export const viminaClickLabel = viminaChangingTool({
  name: "vimina_clickLabel",
  description: "Click a control of the latest scan with the real mouse. Refused if it has gone or changed.",
  input: Schema.Struct({
    label: Schema.NonEmptyString.annotate({ description: "Its label, or its name if no other control has it." }),
    ...clickStyle,
    host,
  }),
  output: Done,
  render: renderDone,
  prepare: (vimina, { dbl, ...input }) => vimina.prepareClick({ ...input, double: dbl }),
})
