import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { intBetween } from "../../config/fields.ts"
import { Uncommitted } from "../anchors.ts"
import { Argv, Id, LIMITS, NonEmptyText, NullableString, Sha256, Strings, Text, Time } from "./basics.ts"
import { Project, Selection } from "./device.ts"
import { OfferSync, TaskSync } from "./sync.ts"

const { optionalKey } = Schema

export const Mode = Schema.Literals(["replicate", "split"])
export const SplitKind = Schema.Literals(["modulo", "explicit", "queue"])
export const Compare = Schema.Literals(["text", "lines", "exit_code"])

export const Requirements = Schema.Struct({
  /** Tool name to version range. */
  toolchain: optionalKey(Schema.Record(Schema.String, Schema.String)),
  platform: optionalKey(Strings),
})
export type Requirements = typeof Requirements.Type

/** Each step is on unless its key is false. */
export const ComparePolicy = Schema.Struct({
  strip_ansi: optionalKey(Schema.Boolean),
  normalize_crlf: optionalKey(Schema.Boolean),
  strip_trailing_blank_lines: optionalKey(Schema.Boolean),
})
export type ComparePolicy = typeof ComparePolicy.Type

/** What the caller wrote and every agent is told. */
const toldToAgents = {
  /** Variables for setup and the command. They are part of `command_hash`. */
  env: optionalKey(Schema.Record(Schema.String, Text)),
  requirements: optionalKey(Requirements),
  compare_policy: optionalKey(ComparePolicy),
  compare: optionalKey(Compare),
  write_scope: optionalKey(Strings),
  /** Globs, relative to `cwd_rel`. */
  junit: optionalKey(Schema.Array(NonEmptyText)),
  artifacts: optionalKey(Schema.Array(NonEmptyText)),
  /** Where `base_tree` differs from `base_commit`, so that a machine can name the paths of a mismatch. */
  base_uncommitted: optionalKey(Uncommitted),
}

/** What the caller wrote and only the relay and the verdict read. */
const keptByRelay = {
  require_exclusive_write: optionalKey(Schema.Boolean),
  created_by: optionalKey(Schema.NullOr(Text)),
  /** W2M's way to choose machines; read like `select.machines`. */
  target_machines: optionalKey(Schema.NullOr(Strings)),
  select: optionalKey(Selection),
  /** Ask only for the selected machines that are online now. */
  online: optionalKey(Schema.Boolean),
  /** Hold the work of a machine that is offline, for as long as `timeout_ms`. */
  wait_for_machines: optionalKey(Schema.Boolean),
  /** The caller's project, so that a machine which is known to hold another can be left out. */
  project: optionalKey(Project),
  /** Sentences for the report. They change no verdict. */
  notes: optionalKey(Schema.Array(Text)),
  /** The ids of the machines that a person approved. Any other is left out as if it were offline. */
  approved_machines: optionalKey(Strings),
  /** Explicit split: machine name or id to its indexes, which must cover 0 to `index_total` - 1 once each. */
  assignments: optionalKey(Schema.Record(Schema.String, Schema.Array(Schema.Natural))),
  /** Queue split: each item goes into `{items}` of exactly one batch that counts. */
  items: optionalKey(Schema.Array(NonEmptyText).check(Schema.isMaxLength(LIMITS.items))),
  /** The most items in one batch. */
  batch_size: optionalKey(intBetween(1, LIMITS.items)),
  /** How often what failed may run again, on the machine where it failed. */
  retry: optionalKey(intBetween(0, LIMITS.retries)),
  /** The run whose failures this one repeats. `assignments` may then leave slices out. */
  rerun_of: optionalKey(Id),
  /** Queue split: machine id to the items that no other machine may run. */
  pinned_items: optionalKey(Schema.Record(Schema.String, Strings)),
  sync: optionalKey(TaskSync),
}

const Halt = Schema.Literals(["never", "now"])

export const TaskRequest = Schema.Struct({
  command_argv: Argv,
  /** Fix it to make a retry safe: a second task of the same id gets `TASK_EXISTS`. */
  task_id: optionalKey(Id),
  command_hash: optionalKey(Sha256),
  mode: optionalKey(Mode),
  cwd_rel: optionalKey(Text),
  index_total: optionalKey(intBetween(1, LIMITS.slices)),
  timeout_ms: optionalKey(intBetween(1, LIMITS.timeoutMs)),
  write: optionalKey(Schema.Boolean),
  base_commit: optionalKey(Schema.NullOr(Text)),
  base_tree: optionalKey(Schema.NullOr(Text)),
  /** `now`: the slice of a lost machine goes to another, although it may have run. */
  halt: optionalKey(Halt),
  ...toldToAgents,
  ...keptByRelay,
})
export type TaskRequest = typeof TaskRequest.Type

const settled = {
  task_id: Id,
  mode: Mode,
  /** With its placeholders; `command_hash` is of this, so it is the same for every slice. */
  command_argv: Argv,
  cwd_rel: Schema.String,
  index_total: Schema.Natural,
  timeout_ms: Schema.Natural,
  write: Schema.Boolean,
  base_commit: NullableString,
  base_tree: NullableString,
  /** The key of the digests that stand for this run's secrets. The relay makes it, and erases it with the verdict. */
  secret_key: optionalKey(Schema.String),
}

/** A request that the relay accepted, with its defaults filled in. */
export const Task = Schema.Struct({
  ...settled,
  command_hash: Sha256,
  /** Null for replicate. In a queue, `index_total` is the number of items and a lease's `index` numbers its batch. */
  split: Schema.NullOr(SplitKind),
  halt: Halt,
  created_at: Time,
  /** Only inside the relay, until the verdict: the items that hold a secret, by their hidden text in `items`. */
  secret_items: optionalKey(Schema.Record(Schema.String, Schema.String)),
  ...toldToAgents,
  ...keptByRelay,
})
export type Task = typeof Task.Type

/** The indexes that a split into slices asks for. Only a rerun leaves some out. */
export const slicesOf = ({ assignments, index_total }: Task): Array<number> =>
  assignments
    ? Object.values(assignments)
        .flat()
        .toSorted((a, b) => a - b)
    : Array.from({ length: index_total }, (_, index) => index)

/** One lease, as its agent sees it. (`task_id`, `index`, `attempt`) names it on that machine. */
export const Offer = Schema.Struct({
  ...settled,
  machine_id: Id,
  index: Schema.Natural,
  attempt: Schema.Natural.pipe(Schema.withDecodingDefaultKey(Effect.succeed(1))),
  dedupe_key: Schema.String,
  /** Only a W2M relay leaves it out. */
  command_hash: optionalKey(Sha256),
  deadline: optionalKey(Time),
  ...toldToAgents,
  /** A queue batch; never empty. */
  items: optionalKey(Strings),
  sync: optionalKey(OfferSync),
})
export type Offer = typeof Offer.Type
