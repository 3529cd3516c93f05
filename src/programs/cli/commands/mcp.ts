import * as Command from "effect/cli/Command"
import { configFlag, switchFlag } from "../flags.ts"
import { lazily } from "../lazily.ts"

export const mcp = Command.make(
  "mcp",
  {
    config: configFlag,
    clientApproves: switchFlag(
      "client-approves",
      "The MCP client asks its user before each tool call, so do not ask again",
    ),
  },
  lazily(async () => (await import("../../mcp/serve.ts")).serveMcp),
).pipe(
  Command.withDescription("Serve every tool over MCP on stdio"),
  Command.withExamples([
    { command: "farhand mcp --config farhand.yaml", description: "The command to give an MCP client" },
  ]),
)
