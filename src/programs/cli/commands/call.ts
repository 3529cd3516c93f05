import * as Argument from "effect/cli/Argument"
import * as Command from "effect/cli/Command"
import { configFlag, jsonFlag } from "../flags.ts"
import { lazily } from "../lazily.ts"

export const call = Command.make(
  "call",
  {
    name: Argument.String("TOOL").pipe(Argument.withDescription("A name from `farhand tools`")),
    input: Argument.String("JSON").pipe(
      Argument.withDescription("The tool's arguments, or - to read them from stdin"),
      Argument.withDefault("{}"),
    ),
    config: configFlag,
    json: jsonFlag,
  },
  lazily(async () => (await import("../callTool.ts")).callTool),
).pipe(
  Command.withDescription("Call one tool. Exit codes: 0 ok, 1 failed, 2 bad arguments or config, 77 not approved"),
  Command.withShortDescription("Call one tool"),
  Command.withExamples([
    { command: `farhand call screen_read '{"window":"Notepad"}'`, description: "Read a window" },
    {
      command: `farhand call click '{"basedOn":{"observationId":"ID","windowId":42},"element":"e3"}'`,
      description: "Act on what an earlier call saw; asks at the terminal first",
    },
  ]),
)
