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
    variables: Flag.String("var").pipe(
      Flag.withMetavar("NAME=TEXT"),
      Flag.withDescription("Give one of the script's params a value (repeatable)"),
      Flag.atLeast(0),
    ),
    csv: optionalFlag(
      Flag.String("csv").pipe(Flag.withMetavar("FILE")),
      "Run it once for each row. The header names the params",
    ),
    fromRow: optionalFlag(Flag.Int("from-row"), "Start at this row, numbered as in a spreadsheet"),
    toRow: optionalFlag(Flag.Int("to-row"), "End with this row"),
    encoding: optionalFlag(
      Flag.String("encoding").pipe(Flag.withMetavar("NAME")),
      "The CSV file's encoding if it is not Unicode, such as windows-1252 or gbk",
    ),
    check: switchFlag("check", "Only parse it, and check the variables and rows"),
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
    {
      command: "farhand vma form.vma --csv people.csv",
      description: "Run it for each row, up to the first that fails",
    },
    { command: "farhand vma form.vma --check", description: "Find syntax errors without running anything" },
  ]),
)
