import * as Argument from "effect/cli/Argument"
import type * as Command from "effect/cli/Command"
import * as Flag from "effect/cli/Flag"
import * as Struct from "effect/Struct"
import { optionalFlag, switchFlag } from "../flags.ts"
import { fleetFlags, repeatedFlag, runArgument, textFlag } from "./flags.ts"

/** Undefined when it is left out, so that `--no-sync` can overrule a job. */
const jobSwitch = (name: string, description: string) => optionalFlag(Flag.Boolean(name), description)

export const runFlags = {
  command: Argument.String("COMMAND").pipe(
    Argument.withDescription("The program and its arguments, after --; with --job, more arguments for its command"),
    Argument.atLeast(0),
  ),
  job: textFlag("job", "NAME", "Run this job of the project's farhand.yaml; other flags replace its keys"),
  on: repeatedFlag("on", "NAME", "Run only on this machine"),
  ssh: repeatedFlag("ssh", "HOST", "Run on this SSH host, with --sync and no relay, pairing or service"),
  os: repeatedFlag("os", "OS", "Run only on windows, macos or linux"),
  labels: repeatedFlag("label", "LABEL", "Run only on machines with this label"),
  online: jobSwitch("online", "Ask only for the machines that are online now"),
  waitForMachines: jobSwitch("wait-for-machines", "Hold an offline machine's work for as long as --timeout-ms"),
  require: repeatedFlag("require", "TOOL@RANGE", "A machine without this version of a tool refuses"),
  sync: jobSwitch("sync", "Send this working tree, uncommitted files included, and run in a copy of it"),
  setup: repeatedFlag("setup", "COMMAND", "With --sync: a step to run first, and again when dependencies change"),
  env: repeatedFlag("env", "NAME=VALUE", "A variable for setup and the command; NAME alone passes on its value here"),
  lockFiles: repeatedFlag("lock-file", "PATH", "One more file whose change repeats --setup"),
  clean: jobSwitch("clean", "With --sync: start from an empty work tree"),
  include: repeatedFlag("include", "PATH", "With --sync: a new file that looks like credentials and may travel"),
  split: optionalFlag(
    Flag.Int("split").pipe(Flag.withMetavar("N")),
    "Run N slices, filling in {index}, {shard} and {total}",
  ),
  assign: repeatedFlag("assign", "NAME=0,1", "Give these slices to this machine"),
  itemsGlob: textFlag("items", "GLOB", "Share out the matching files in batches, filling in {items}"),
  items: repeatedFlag("item", "TEXT", "Share out this item"),
  batchSize: optionalFlag(Flag.Int("batch-size"), "The most items in one batch"),
  retry: optionalFlag(
    Flag.Int("retry").pipe(Flag.withMetavar("N")),
    "Run what fails again, up to N times on the same machine; what then passes is named as flaky",
  ),
  compare: optionalFlag(
    Flag.Literals("compare", ["text", "lines", "exit_code"]),
    "What must be equal; lines may come in any order (default: a test runner's tests, else text)",
  ),
  junit: repeatedFlag("junit", "GLOB", "JUnit files that the command writes; tests are then compared, not text"),
  artifacts: repeatedFlag("artifacts", "GLOB", "Files to hash, compare and fetch"),
  write: repeatedFlag("write", "PATH", "A path that the command is meant to change"),
  project: textFlag("project", "DIR", "The git checkout here (default: the config, or the current folder)"),
  cwd: textFlag("cwd", "DIR", "The folder inside the project in which the command runs"),
  timeoutMs: optionalFlag(
    Flag.Int("timeout-ms"),
    "The longest that one execution may take (default: 3600000, an hour)",
  ),
  detach: switchFlag("detach", "Print the run's id and leave; `farhand report --wait` gives the verdict"),
  quiet: switchFlag("quiet", "Print only the verdict, and the evidence if it is no pass"),
  ...fleetFlags,
}

export const rerunFlags = {
  run: runArgument,
  ...Struct.pick(runFlags, ["on", "env", "include", "retry", "project", "detach", "quiet"]),
  ...fleetFlags,
}
export type RerunFlags = Command.Command.Config.Infer<typeof rerunFlags>
export type RunFlags = Command.Command.Config.Infer<typeof runFlags>
