import * as Command from "effect/cli/Command"
import * as Flag from "effect/cli/Flag"
import { Toolset } from "../../../domain/Toolset.ts"
import { configFlag, optionalFlag, switchFlag } from "../flags.ts"
import { lazily } from "../lazily.ts"

export const mcp = Command.make(
  "mcp",
  {
    config: configFlag,
    toolsets: optionalFlag(
      Flag.String("toolsets").pipe(
        Flag.withMetavar("LIST"),
        Flag.map((list) => list.split(",").map((name) => name.trim() as Toolset)),
        Flag.filter(
          (names) => names.every((name) => Toolset.literals.includes(name)),
          () => `some of ${Toolset.literals.join(",")}`,
        ),
      ),
      "List only these, such as desktop,fleet (default: the config's toolsets, else all)",
    ),
    brief: switchFlag("brief", "Only a model reads the results, so give it basedOn as a short id"),
    clientApproves: switchFlag(
      "client-approves",
      "The MCP client asks its user before each tool call, so do not ask again",
    ),
  },
  lazily(async () => (await import("../../mcp/serve.ts")).serveMcp),
).pipe(
  Command.withDescription("Serve the tools over MCP on stdio"),
  Command.withExamples([
    { command: "farhand mcp --brief --toolsets desktop,fleet", description: "The command to give an MCP client" },
  ]),
)
