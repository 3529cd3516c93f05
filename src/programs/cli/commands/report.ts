import * as Command from "effect/cli/Command"
import * as Flag from "effect/cli/Flag"
import { switchFlag } from "../flags.ts"
import { fleetFlags, runArgument, textFlag } from "../fleet/flags.ts"
import { lazily } from "../lazily.ts"

export const report = Command.make(
  "report",
  {
    run: runArgument,
    format: Flag.Literals("format", ["md", "json", "junit", "html"]).pipe(
      Flag.withDescription("(default: md)"),
      Flag.withDefault("md"),
    ),
    out: textFlag("out", "FILE", "Write the report to this file"),
    wait: switchFlag("wait", "Wait for the verdict first"),
    ...fleetFlags,
  },
  lazily(async () => (await import("../fleet/operate.ts")).printReport),
).pipe(
  Command.withDescription(
    "Print a run's report and fetch its artifacts. Exit codes: those of `farhand run`, and 6 while there is no verdict",
  ),
  Command.withShortDescription("Print a run's report"),
  Command.withExamples([
    { command: "farhand report", description: "The last run, as Markdown" },
    {
      command: "farhand report last --format html --out report.html",
      description: "One page with a side-by-side diff",
    },
  ]),
)
