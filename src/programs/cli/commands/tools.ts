import * as Argument from "effect/cli/Argument"
import * as Command from "effect/cli/Command"
import { configFlag, jsonFlag } from "../flags.ts"
import { lazily } from "../lazily.ts"

export const tools = Command.make(
  "tools",
  {
    name: Argument.String("TOOL").pipe(Argument.withDescription("Show this tool's parameters"), Argument.optional),
    config: configFlag,
    json: jsonFlag,
  },
  lazily(async () => (await import("../listTools.ts")).listTools),
).pipe(
  Command.withDescription("List the tools, or describe one"),
  Command.withExamples([{ command: "farhand tools click", description: "Show the parameters of click" }]),
)
