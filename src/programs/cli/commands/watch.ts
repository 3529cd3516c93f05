import * as Command from "effect/cli/Command"
import * as Flag from "effect/cli/Flag"
import { configFlag, hostArgument, jsonFlag, optionalFlag } from "../flags.ts"
import { lazily } from "../lazily.ts"

export const watch = Command.make(
  "watch",
  {
    host: hostArgument,
    port: optionalFlag(Flag.Int("port"), "The port on 127.0.0.1 (default: a free one)"),
    config: configFlag,
    json: jsonFlag,
  },
  lazily(async () => (await import("../desktop/watchHost.ts")).watchHost),
).pipe(
  Command.withDescription(
    "Print the address of a page that shows a machine's screen and every action on it, with a Stop button. Ctrl+C ends it",
  ),
  Command.withShortDescription("Watch a desktop, and stop what is done there"),
  Command.withExamples([{ command: "farhand watch office", description: "Watch the machine called office" }]),
)
