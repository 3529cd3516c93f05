import * as Argument from "effect/cli/Argument"
import * as Command from "effect/cli/Command"
import * as Flag from "effect/cli/Flag"
import { configFlag, jsonFlag, optionalFlag, switchFlag } from "../flags.ts"
import { lazily } from "../lazily.ts"

export const vma = Command.make(
  "vma",
  {
    file: Argument.String("FILE").pipe(Argument.withDescription("A script, or - to read it from stdin")),
    host: optionalFlag(
      Flag.String("host").pipe(Flag.withMetavar("NAME")),
      "The machine to run it on (default: the configured one)",
    ),
    check: switchFlag("check", "Only parse it"),
    yes: switchFlag("yes", "Approve this script without being asked"),
    config: configFlag,
    json: jsonFlag,
  },
  lazily(async () => (await import("../runVma.ts")).runVma),
).pipe(
  Command.withDescription(
    "Run a VMA script and print its log. Exit codes: 0 finished, 1 failed, 2 does not parse, 77 not approved",
  ),
  Command.withShortDescription("Run a VMA script"),
  Command.withExamples([
    {
      command: "farhand vma form.vma --host office",
      description: "Show the script, ask, then run it; Ctrl+C stops it",
    },
    { command: "farhand vma form.vma --check", description: "Find syntax errors without running anything" },
  ]),
)
