import * as Command from "effect/cli/Command"
import { rerunFlags } from "../fleet/runFlags.ts"
import { lazily } from "../lazily.ts"

export const rerun = Command.make(
  "rerun",
  rerunFlags,
  lazily(async () => (await import("../fleet/rerun.ts")).rerun),
).pipe(
  Command.withDescription(
    "Run a run's failed items, slices or machines again, on the files as they are now. Exit codes: those of `farhand run`",
  ),
  Command.withShortDescription("Run again what did not pass"),
  Command.withExamples([{ command: "farhand rerun", description: "After a fix: only what failed in the last run" }]),
)
