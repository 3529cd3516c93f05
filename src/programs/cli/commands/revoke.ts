import * as Argument from "effect/cli/Argument"
import * as Command from "effect/cli/Command"
import { fleetFlags } from "../fleet/flags.ts"
import { lazily } from "../lazily.ts"

export const revoke = Command.make(
  "revoke",
  {
    machine: Argument.String("MACHINE").pipe(Argument.withDescription("A name or id from `farhand devices`")),
    ...fleetFlags,
  },
  lazily(async () => (await import("../fleet/operate.ts")).revokeMachine),
).pipe(
  Command.withDescription("Unpair a machine; its token stops working at once"),
  Command.withExamples([{ command: "farhand revoke old-laptop" }]),
)
