import * as Command from "effect/cli/Command"
import { fleetFlags, runArgument } from "../fleet/flags.ts"
import { lazily } from "../lazily.ts"

export const cancel = Command.make(
  "cancel",
  { run: runArgument, ...fleetFlags },
  lazily(async () => (await import("../fleet/operate.ts")).cancelRun),
).pipe(
  Command.withDescription("Stop a run on every machine"),
  Command.withExamples([{ command: "farhand cancel last" }]),
)
