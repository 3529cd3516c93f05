import * as Command from "effect/cli/Command"
import { fleetFlags } from "../fleet/flags.ts"
import { lazily } from "../lazily.ts"

export const pair = Command.make(
  "pair",
  fleetFlags,
  lazily(async () => (await import("../fleet/operate.ts")).makePairingCode),
).pipe(
  Command.withDescription("Make a pairing code for one more machine"),
  Command.withExamples([{ command: "farhand pair" }]),
)
