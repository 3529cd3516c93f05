import * as Command from "effect/cli/Command"
import * as Flag from "effect/cli/Flag"
import { configFlag, optionalFlag } from "../flags.ts"
import { hostArgument } from "../desktop/hostArgument.ts"
import { lazily } from "../lazily.ts"

export const trust = Command.make(
  "trust",
  {
    host: hostArgument,
    fingerprint: optionalFlag(
      Flag.String("fingerprint").pipe(Flag.withMetavar("SHA256:...")),
      "Accept this key, and no other, without asking",
    ),
    config: configFlag,
  },
  lazily(async () => (await import("../desktop/manageHost.ts")).trust),
).pipe(
  Command.withDescription(
    "Show a new machine's SSH host key and remember it after a yes. It never replaces a key on record",
  ),
  Command.withShortDescription("Accept a machine's SSH host key"),
  Command.withExamples([
    { command: "farhand trust office", description: "Ask at the terminal" },
    { command: "farhand trust office --fingerprint SHA256:uNiV...", description: "In a script" },
  ]),
)
