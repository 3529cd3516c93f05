import * as Argument from "effect/cli/Argument"
import * as Command from "effect/cli/Command"
import * as Option from "effect/Option"
import { configFlag, jsonFlag } from "../flags.ts"
import { hostArgument } from "../desktop/hostArgument.ts"
import { lazily } from "../lazily.ts"

export const doctor = Command.make(
  "doctor",
  {
    host: hostArgument.pipe(Argument.optional, Argument.map(Option.getOrUndefined)),
    config: configFlag,
    json: jsonFlag,
  },
  lazily(async () => (await import("../desktop/manageHost.ts")).doctor),
).pipe(
  Command.withDescription("Check each step on the way to a desktop, and print the fix for the one that fails"),
  Command.withShortDescription("Check the way to a desktop"),
  Command.withExamples([
    { command: "farhand doctor", description: "Check the default machine" },
    {
      command: "farhand doctor ann@10.0.0.5",
      description: "Check one that is not configured yet, with your own SSH keys",
    },
  ]),
)
