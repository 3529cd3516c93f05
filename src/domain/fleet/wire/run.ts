import * as Schema from "effect/Schema"
import { Report } from "../Report.ts"
import { Id, NullableString, Strings, Time } from "./basics.ts"
import { Absentee, Project } from "./device.ts"
import { Envelope, EnvelopeStatus } from "./envelope.ts"
import { Mode, SplitKind, Task } from "./task.ts"

const { optionalKey, NullOr } = Schema

/** `expired` is a lost machine: it went silent, was revoked, or was restarted while the command may have run. */
export const LeaseState = Schema.Literals(["offered", "running", "done", "refused", "expired", "cancelled"])
export type LeaseState = typeof LeaseState.Type

export const Phase = Schema.Literals(["preparing", "running", "finalizing"])

/** One piece of work on one machine. (`machine_id`, `index`, `attempt`) is unique in a task. */
export const Lease = Schema.Struct({
  machine_id: Id,
  machine_name: Schema.String,
  index: Schema.Natural,
  /** From 1; higher when the slice was handed on or retried. */
  attempt: Schema.Natural,
  /** Counts the retries from 1. The try before has the same machine and index. */
  retry: optionalKey(Schema.Natural),
  state: LeaseState,
  /** A code, such as `MISSING_NODE`. */
  refusal_reason: NullableString,
  /** Why the relay refused or closed it. */
  message: optionalKey(Schema.String),
  dedupe_key: Schema.String,
  phase: NullOr(Phase),
  progress: NullOr(Schema.Finite),
  offered_at: Time,
  started_at: NullOr(Time),
  ended_at: NullOr(Time),
  /** The status of the result that counts. */
  outcome: optionalKey(EnvelopeStatus),
  /** The batch, in a queue. */
  items: optionalKey(Strings),
  /** In a split: its work, if it had any, went to other machines. Nothing that it reports can count as a result. */
  superseded: optionalKey(Schema.Boolean),
})
export type Lease = typeof Lease.Type

export const LeaseRecord = Schema.Struct({
  ...Lease.fields,
  /** The one result of this lease. Null when the relay itself refused it, and until the machine reports. */
  envelope: NullOr(Envelope),
  /** Keys that the envelope lacks, and `envelope_sha256` when that hash is wrong. Any makes it unverifiable. */
  validation_errors: Strings,
  /** Came after the verdict or after the work was handed on: kept, never counted. */
  late_envelope: optionalKey(Envelope),
  /** The end of the live output of a lease that has no envelope. */
  output_so_far: optionalKey(Schema.Struct({ stdout: Schema.String, stderr: Schema.String })),
})
export type LeaseRecord = typeof LeaseRecord.Type

/** Everything known of a run: the input of the verdict. */
export const RunRecord = Schema.Struct({
  task: Task,
  /** In the order they were made. */
  leases: Schema.Array(LeaseRecord),
  absent: Schema.Array(Absentee),
  /** Parts of the selection that no paired machine meets, such as "os windows". */
  unmatched: optionalKey(Strings),
  cancelled: Schema.Boolean,
  /** Set once, when nothing is running any more. */
  finished_at: NullOr(Time),
})
export type RunRecord = typeof RunRecord.Type

export const isOpen = (lease: Pick<Lease, "state">): boolean => lease.state === "offered" || lease.state === "running"

/** One line of the history. */
export const RunSummary = Schema.Struct({
  task_id: Id,
  mode: Mode,
  split: NullOr(SplitKind),
  command_argv: Strings,
  env: Report.fields.env,
  project: optionalKey(Project),
  cwd_rel: Schema.String,
  base_commit: NullableString,
  created_at: Time,
  created_by: NullableString,
  finished_at: NullOr(Time),
  index_total: Schema.Natural,
  cancelled: Schema.Boolean,
  /** A machine was lost. */
  degraded: Schema.Boolean,
  /** The verdict, or `pending`. */
  status: Schema.String,
  reason: NullableString,
  failures: Report.fields.failures,
  /** How many executions passed only on a retry. */
  flaky: optionalKey(Schema.Natural),
  /** Machine ids. */
  leases: Strings,
  lease_states: Schema.Record(Schema.String, LeaseState),
  machine_names: Strings,
})
export type RunSummary = typeof RunSummary.Type

/** `aggregate` is the verdict as the relay froze it, and null until then. */
export const RunView = Schema.Struct({ run: RunRecord, aggregate: NullOr(Report) })
export type RunView = typeof RunView.Type
