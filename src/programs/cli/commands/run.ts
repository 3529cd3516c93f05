import * as Argument from "effect/cli/Argument"
import * as Command from "effect/cli/Command"
import * as CommandSpec from "effect/cli/CommandSpec"
import * as Flag from "effect/cli/Flag"
import * as Option from "effect/Option"
import { optionalFlag, switchFlag } from "../flags.ts"
import { fleetFlags, repeatedFlag, textFlag } from "../fleet/flags.ts"
import { lazily } from "../lazily.ts"

const flags = {
  command: Argument.String("COMMAND").pipe(
    Argument.withDescription("The program and its arguments, after --"),
    Argument.atLeast(1),
  ),
  on: repeatedFlag("on", "NAME", "Run only on this machine"),
  os: repeatedFlag("os", "OS", "Run only on windows, macos or linux"),
  labels: repeatedFlag("label", "LABEL", "Run only on machines with this label"),
  require: repeatedFlag("require", "TOOL@RANGE", "A machine without this version of a tool refuses"),
  sync: switchFlag("sync", "Send this working tree, uncommitted files included, and run in a copy of it"),
  setup: textFlag("setup", "COMMAND", "With --sync: words to run first, and again whenever a lock file changes"),
  lockFiles: repeatedFlag("lock-file", "PATH", "For --setup, in place of the usual lock files"),
  split: optionalFlag(
    Flag.Int("split").pipe(Flag.withMetavar("N")),
    "Run N slices, filling in {index}, {shard} and {total}",
  ),
  assign: repeatedFlag("assign", "NAME=0,1", "Give these slices to this machine"),
  itemsGlob: textFlag("items", "GLOB", "Share out the matching files in batches, filling in {items}"),
  items: repeatedFlag("item", "TEXT", "Share out this item"),
  batchSize: optionalFlag(Flag.Int("batch-size"), "The most items in one batch"),
  compare: optionalFlag(
    Flag.Literals("compare", ["text", "lines", "exit_code"]),
    "What must be equal; lines may come in any order (default: text)",
  ),
  junit: repeatedFlag("junit", "GLOB", "JUnit files that the command writes; tests are then compared, not text"),
  artifacts: repeatedFlag("artifacts", "GLOB", "Files to hash, compare and fetch"),
  write: repeatedFlag("write", "PATH", "A path that the command is meant to change"),
  project: textFlag("project", "DIR", "The git checkout here (default: the config, or the current folder)"),
  cwd: textFlag("cwd", "DIR", "The folder inside the project in which the command runs"),
  timeoutMs: optionalFlag(Flag.Int("timeout-ms"), "The longest that one execution may take (default: 300000)"),
  detach: switchFlag("detach", "Print the run's id and leave; `farhand report --wait` gives the verdict"),
  quiet: switchFlag("quiet", "No live output"),
  ...fleetFlags,
}
export type RunFlags = Command.Command.Config.Infer<typeof flags>

export const run = Command.make(
  "run",
  flags,
  lazily(async () => (await import("../fleet/runOnFleet.ts")).runOnFleet),
).pipe(
  Command.withDescription(
    "Run a command on the paired machines and give a verdict. Ctrl+C cancels it. " +
      "Exit codes: 0 consistent or divergent-platform, 1 failed or an error, 2 bad arguments, 3 divergent, 4 partial, 5 unverifiable",
  ),
  Command.withShortDescription("Run a command on the fleet"),
  Command.withExamples([
    {
      command: `farhand run --sync --setup "npm ci" -- npm test`,
      description: "Test the working tree, as it is, on every machine",
    },
    { command: `farhand run --split 4 -- npx vitest run "--shard={shard}/{total}"`, description: "Run four slices" },
    {
      command: `farhand run --items "test/**/*.test.js" -- node --test "{items}"`,
      description: "Let the machines pull test files, the longest first",
    },
  ]),
)

/**
 * The arguments of `farhand run`, with `--` before the program. Otherwise `farhand run node -v` would print our own
 * version and exit with 0. It cannot simply be demanded, because PowerShell drops it on the way to a script.
 */
export const withSeparator = (args: ReadonlyArray<string>): ReadonlyArray<string> => {
  const { flags } = Option.getOrThrow(CommandSpec.resolve(run, ["run"]))
  const takesValue = new Set(flags.filter(({ type }) => type._tag !== "Boolean").map(({ name }) => `--${name}`))
  let at = 0
  while (args[at]?.startsWith("-") && args[at] !== "--") at += takesValue.has(args[at]!) ? 2 : 1
  return at >= args.length || args[at] === "--" ? args : args.toSpliced(at, 0, "--")
}
