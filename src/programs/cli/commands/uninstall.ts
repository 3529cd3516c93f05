import * as Command from "effect/cli/Command"
import { configFlag } from "../flags.ts"
import { hostArgument } from "../desktop/hostArgument.ts"
import { lazily } from "../lazily.ts"

export const uninstall = Command.make(
  "uninstall",
  { host: hostArgument, config: configFlag },
  lazily(async () => (await import("../desktop/manageHost.ts")).uninstall),
).pipe(
  Command.withDescription(
    "Stop the helper on a Windows machine, and remove its files and any task. The next call puts it back",
  ),
  Command.withShortDescription("Remove the helper from a Windows machine"),
  Command.withExamples([
    { command: "farhand uninstall default", description: "Clean the machine of the `ssh` section" },
  ]),
)
