import * as NodeRuntime from "@effect/platform-node/NodeRuntime"
import * as NodeServices from "@effect/platform-node/NodeServices"
import * as CliConfig from "effect/cli/CliConfig"
import * as CliError from "effect/cli/CliError"
import * as CliOutput from "effect/cli/CliOutput"
import * as Command from "effect/cli/Command"
import * as GlobalFlag from "effect/cli/GlobalFlag"
import * as Console from "effect/Console"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import * as Predicate from "effect/Predicate"
import * as References from "effect/References"
import { version } from "../version.ts"
import { ExitCode, exitCodeOf, setExitCode } from "./exitCodes.ts"
import { watchOutput } from "./watchOutput.ts"

/** The stock presenter prints the whole help on stdout after a usage error, where a script expects data. */
const presenter: CliOutput.Presenter = {
  present: (event) =>
    event._tag === "InvalidInvocation"
      ? Console.error(
          `${event.errors.map((error) => error.message).join("\n")}\nSee ${event.commandPath.join(" ")} --help.`,
        )
      : CliOutput.defaultPresenter.present(event),
}

const report = (error: unknown) => {
  if (CliError.isCliError(error) && error._tag === "ShowHelp")
    return setExitCode(error.errors.length ? ExitCode.usage : 0)
  const message = Predicate.hasProperty(error, "message") ? error.message : error
  return Effect.andThen(Console.error(String(message)), setExitCode(exitCodeOf(error)))
}

/** A failure prints its message on stderr and sets the exit code. */
export const runCommand = <Name extends string, Input, ContextInput, E>(
  command: Command.Command<Name, Input, ContextInput, E, Command.Environment>,
  args: ReadonlyArray<string>,
) =>
  Command.runWith(command, { version })(args).pipe(
    Effect.catch(report),
    Effect.provide(
      Layer.mergeAll(
        NodeServices.layer,
        CliOutput.layerPresenter(presenter),
        CliConfig.layer({ builtIns: [GlobalFlag.Help, GlobalFlag.Version, GlobalFlag.Completions] }),
      ),
    ),
    Effect.provideService(References.LogToStderr, true),
  )

/** Runs a command as this process. */
export const runCli = <Name extends string, Input, ContextInput, E>(
  command: Command.Command<Name, Input, ContextInput, E, Command.Environment>,
  args: ReadonlyArray<string> = process.argv.slice(2),
): void => {
  watchOutput()
  NodeRuntime.runMain(runCommand(command, args))
}
