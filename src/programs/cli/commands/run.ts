import * as Command from "effect/cli/Command"
import * as CommandSpec from "effect/cli/CommandSpec"
import * as Option from "effect/Option"
import { runFlags } from "../fleet/runFlags.ts"
import { lazily } from "../lazily.ts"

export const run = Command.make(
  "run",
  runFlags,
  lazily(async () => (await import("../fleet/runOnFleet.ts")).runOnFleet),
).pipe(
  Command.withDescription(
    "Run a command on the paired machines and give a verdict. Ctrl+C cancels it. " +
      "Exit codes: 0 consistent or divergent-platform, 1 failed or an error, 2 bad arguments, 3 divergent, 4 partial, 5 unverifiable, 6 no verdict yet",
  ),
  Command.withShortDescription("Run a command on the fleet"),
  Command.withExamples([
    {
      command: "farhand run --ssh mac --ssh win -- npm test",
      description: "Test the working tree on two SSH hosts, which need only Node and git",
    },
    {
      command: `farhand run --sync --setup "npm ci" -- npm test`,
      description: "Test the working tree, as it is, on every machine",
    },
    { command: "farhand run --job test --retry 1", description: "Run a job of farhand.yaml, and retry what fails" },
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
