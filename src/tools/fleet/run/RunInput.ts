import * as Schema from "effect/Schema"
import { intBetween, optional, withDefault } from "../../../domain/config/fields.ts"
import { Id, LIMITS, NonEmptyText, Text } from "../../../domain/fleet/wire/basics.ts"
import { Compare, Mode } from "../../../domain/fleet/wire/task.ts"

const Words = Schema.Array(NonEmptyText)
const Globs = Schema.Union([NonEmptyText, Words])

/** The longest that a timer can run. */
export const MAX_WAIT_MS = 2 ** 31 - 1

export const DEFAULT_TIMEOUT_MS = 3_600_000

export const RunInput = Schema.Struct({
  command_argv: withDefault(
    Schema.Array(Text),
    [],
    "Program and arguments; no shell. A split fills in {index} (from 0), {shard} (from 1), {total}, or {items}.",
  ),
  job: optional(NonEmptyText, "A job of the project's farhand.yaml. Any command_argv is added to its command."),
  wait: withDefault(Schema.Boolean, false, "Return the verdict from this call."),
  wait_ms: withDefault(intBetween(0, MAX_WAIT_MS), 600_000, "With wait: how long."),
  sync: withDefault(
    Schema.Boolean,
    false,
    "Send this working tree, uncommitted files included, and run in a copy of it.",
  ),
  setup: optional(
    Schema.Union([Words, Schema.Array(Words)]),
    'With sync: an argv such as ["npm","ci"], or a list of them. Runs first, and again when dependencies change.',
  ),
  env: optional(Schema.Record(Schema.String, Text), "Variables for setup and the command."),
  lock_files: optional(Words, "More files whose change repeats setup, relative to the project."),
  clean: withDefault(Schema.Boolean, false, "With sync: start from an empty work tree."),
  include: optional(Words, "With sync: new files that look like credentials and may travel."),
  machines: optional(Words, "Names or ids. Default: all. One that is offline makes the verdict partial."),
  ssh: optional(
    Words,
    "Run on these SSH hosts instead, with sync and no relay. Each needs allowCommands in the config.",
  ),
  os: optional(Words, "Only machines with one of: windows, macos, linux."),
  labels: optional(Words, "Only machines with all of these labels."),
  online: withDefault(Schema.Boolean, false, "Ask only for the machines that are online now."),
  wait_for_machines: withDefault(Schema.Boolean, false, "Hold an offline machine's work for up to timeout_ms."),
  requirements: optional(
    Schema.Struct({
      toolchain: Schema.optionalKey(Schema.Record(Schema.String, Schema.String)),
      platform: Schema.optionalKey(Words),
    }),
    'A machine that fails them refuses, e.g. {"toolchain":{"node":">=22"}}.',
  ),
  mode: optional(Mode, "replicate (default) runs it everywhere and compares; split shares out slices or items."),
  index_total: optional(intBetween(1, LIMITS.slices), "Split: the number of slices. Default 1."),
  assignments: optional(
    Schema.Record(Schema.String, Schema.Array(Schema.Natural)),
    "Split: machine name to its slice indexes.",
  ),
  items: optional(
    Schema.Array(NonEmptyText).check(Schema.isMaxLength(LIMITS.items)),
    "Split: machines pull batches of these into {items}.",
  ),
  items_glob: optional(NonEmptyText, "As items, from the files that match here."),
  batch_size: optional(intBetween(1, LIMITS.items), "The most items in a batch."),
  retry: optional(intBetween(0, LIMITS.retries), "Run what fails again up to this often; what then passes is flaky."),
  rerun_of: optional(Id, "A task_id: run only its failed items, slices or machines. Needs no other key."),
  compare: optional(Compare, "Default: a test runner's output by tests, other output as text. lines: in any order."),
  junit: optional(Globs, "Glob of JUnit files that the command writes; tests are then compared, not text."),
  artifacts: optional(Globs, "Glob of files to hash, compare and fetch."),
  cwd_rel: withDefault(Text, ".", "Folder inside the project; globs start there."),
  timeout_ms: withDefault(intBetween(1, LIMITS.timeoutMs), DEFAULT_TIMEOUT_MS, "For each execution."),
  write: withDefault(Schema.Boolean, false, "The command is meant to change files."),
  write_scope: optional(Words, "With write: the paths that it may change."),
  require_exclusive_write: withDefault(
    Schema.Boolean,
    false,
    "With write: refuse if more than one machine would run it.",
  ),
  halt: withDefault(Schema.Literals(["never", "now"]), "never", "now: a lost machine's slice is run again elsewhere."),
})
export type RunInput = typeof RunInput.Type
