import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { lines } from "../../domain/desktop/rendering.ts"
import { toolNames, usageGuide } from "../../domain/vimina/guide.ts"
import { EngineInfo } from "../../domain/vimina/results.ts"
import { Vimina } from "../../services/vimina/Vimina.ts"
import { readingTool } from "../Tool.ts"
import { onHost } from "./fields.ts"

export const viminaInfo = readingTool({
  name: "vimina_info",
  description: "Read this first: how to use the vimina_ tools, and whether the machine is reachable.",
  input: onHost,
  output: Schema.Struct({
    ok: Schema.Literal(true),
    ...EngineInfo.fields,
    tools: Schema.Array(Schema.String),
    usageGuide: Schema.String,
  }),
  render: ({ engine, version, machine, problem, usageGuide }) =>
    lines(
      `Engine: ${engine}${version ? ` ${version}` : ""}. ${problem ? `Not reachable: ${problem}` : `Connected to ${machine}.`}`,
      usageGuide,
    ),
  read: (input) =>
    Effect.map(
      Vimina.use((vimina) => vimina.info(input)),
      (info) => ({ ok: true as const, ...info, tools: toolNames, usageGuide }),
    ),
})
