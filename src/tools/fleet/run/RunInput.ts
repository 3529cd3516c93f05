import * as Schema from "effect/Schema"
import { intBetween, optional, withDefault } from "../../../domain/config/fields.ts"
import { LIMITS, NonEmptyText, Text } from "../../../domain/fleet/wire/basics.ts"
import { Mode } from "../../../domain/fleet/wire/task.ts"

const Words = Schema.Array(NonEmptyText)
const Globs = Schema.Union([NonEmptyText, Words])

/** The longest that a timer can run. */
export const MAX_WAIT_MS = 2 ** 31 - 1

export const RunInput = Schema.Struct({
  command_argv: Schema.Array(Text).annotate({
    description:
      "Program and arguments; no shell. A split fills in {index} (from 0), {shard} (from 1), {total}, or {items}.",
  }),
  wait: withDefault(Schema.Boolean, false, "Return the verdict from this call."),
  wait_ms: withDefault(intBetween(0, MAX_WAIT_MS), 600_000, "With wait: how long."),
  sync: withDefault(
    Schema.Boolean,
    false,
    "Send this working tree, uncommitted files included, and run in a copy of it.",
  ),
  setup: optional(Words, 'With sync: an argv such as ["npm","ci"], run first and whenever a lock file changes.'),
  lock_files: optional(Words, "For setup, relative to the project. Default: the usual lock files."),
  machines: optional(Words, "Names or ids. Default: all."),
  os: optional(Words, "Only machines with one of: windows, macos, linux."),
  labels: optional(Words, "Only machines with all of these labels."),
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
  compare: withDefault(Schema.Literals(["text", "lines", "exit_code"]), "text", "lines: in any order."),
  junit: optional(Globs, "Glob of JUnit files that the command writes; tests are then compared, not text."),
  artifacts: optional(Globs, "Glob of files to hash, compare and fetch."),
  cwd_rel: withDefault(Text, ".", "Folder inside the project; globs start there."),
  timeout_ms: withDefault(intBetween(1, LIMITS.timeoutMs), 300_000, "For each execution."),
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
