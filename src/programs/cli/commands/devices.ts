import * as Command from "effect/cli/Command"
import { fleetFlags } from "../fleet/flags.ts"
import { lazily } from "../lazily.ts"

export const devices = Command.make(
  "devices",
  fleetFlags,
  lazily(async () => (await import("../fleet/operate.ts")).listDevices),
).pipe(
  Command.withDescription("List the paired machines"),
  Command.withExamples([{ command: "farhand devices --json" }]),
)
