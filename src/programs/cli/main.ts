import * as Command from "effect/cli/Command"
import { commands } from "./commands/index.ts"
import { withSeparator } from "./commands/run.ts"
import { runCli } from "./runCli.ts"

const args = process.argv.slice(2)

runCli(
  Command.make("farhand").pipe(
    Command.withDescription(
      "Work on all of your machines: drive a Windows or Linux desktop, or run a command everywhere and compare.\n" +
        "  The config is ~/.dsh/farhand/config.yaml, unless --config, FARHAND_CONFIG, FARHAND_HOME or DSH_HOME says otherwise.",
    ),
    Command.withExamples([
      { command: "farhand doctor office-pc", description: "Check that a machine can be driven" },
      { command: "farhand call app_list", description: "List its windows" },
      { command: "farhand run -- npm test", description: "Run the tests on every paired machine" },
    ]),
    Command.withSubcommands(commands),
  ),
  args[0] === "run" ? ["run", ...withSeparator(args.slice(1))] : args,
)
