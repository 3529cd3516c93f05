import * as Command from "effect/cli/Command"
import * as Flag from "effect/cli/Flag"
import { fleetFlags } from "../fleet/flags.ts"
import { lazily } from "../lazily.ts"

export const history = Command.make(
  "history",
  {
    limit: Flag.Int("limit").pipe(Flag.withDescription("How many (default: 20)"), Flag.withDefault(20)),
    ...fleetFlags,
  },
  lazily(async () => (await import("../fleet/operate.ts")).listRuns),
).pipe(
  Command.withDescription("List runs and their verdicts, newest first"),
  Command.withExamples([{ command: "farhand history --limit 5" }]),
)
