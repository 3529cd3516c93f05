import * as Schema from "effect/Schema"
import { TestCase, TestStatus } from "./TestResults.ts"
import { NullableString, Strings } from "./wire/basics.ts"

export const Verdict = Schema.Literals([
  "consistent",
  "divergent-platform",
  "divergent",
  "partial",
  "failed",
  "unverifiable",
])
export type Verdict = typeof Verdict.Type

/** `pending` until nothing is still running. */
export const RunStatus = Schema.Literals([...Verdict.literals, "pending"])
export type RunStatus = typeof RunStatus.Type

/** Whether the command passed everywhere with nothing unexplained. */
export const passes = (status: string): boolean => status === "consistent" || status === "divergent-platform"

const PartialReason = Schema.Literals(["mixed", "lost", "refused", "incomplete"])

export const Outcome = Schema.Literals(["ok", "failed", "refused", "unverifiable", "expired", "cancelled", "pending"])
export type Outcome = typeof Outcome.Type

/** How long a failure has lasted, over the runs of one command in one project. */
export const Age = Schema.Struct({
  /** It did not fail the last time that it ran. */
  new: Schema.Boolean,
  /** The runs in a row in which it failed, this one included, and the first of them. */
  runs: Schema.Int,
  since: Schema.String,
  since_at: Schema.String,
})
export type Age = typeof Age.Type

/** One execution: a machine's run of the command, of one slice or of one batch of items. */
export const MachineRow = Schema.Struct({
  machine_id: Schema.String,
  machine_name: Schema.String,
  index: Schema.Int,
  attempt: Schema.Int,
  lease_state: Schema.String,
  outcome: Outcome,
  status: NullableString,
  refusal_reason: NullableString,
  exit_code: Schema.NullOr(Schema.Int),
  reasons: Strings,
  /** The machine's name, with the slice or batch in a split. */
  label: Schema.String,
  /** Its work went to other machines, so it does not count. */
  superseded: Schema.Boolean,
  /** It failed, and a later try counts for what failed. */
  retried: Schema.optionalKey(Schema.Boolean),
  /** Of its youngest failure. Left out when no earlier run tells. */
  age: Schema.optionalKey(Age),
  os: NullableString,
  duration_ms: Schema.NullOr(Schema.Finite),
  items: Schema.optionalKey(Strings),
  /** Those of `items` whose tests failed; all of them when the runner does not say which. */
  failed_items: Schema.optionalKey(Strings),
  changed_paths: Strings,
  warnings: Strings,
  /** Its place in the report's `outputs`. */
  output: Schema.NullOr(Schema.Int),
})
export type MachineRow = typeof MachineRow.Type

/** What a group of executions printed, shortened in the middle when long. */
export const OutputGroup = Schema.Struct({
  labels: Strings,
  stdout: Schema.String,
  stderr: Schema.String,
  /** The command was cancelled, lost or still running, and this is its output so far. */
  unfinished: Schema.optionalKey(Schema.Boolean),
})
export type OutputGroup = typeof OutputGroup.Type

export const Difference = Schema.Struct({
  field: Schema.String,
  /** By machine id. */
  values: Schema.Record(Schema.String, Schema.String),
  /** Whether the machines' platforms, toolchains or speeds explain all of it. */
  explained: Schema.Boolean,
  /** Unified diffs from the first group of machines to each of the others. */
  diffs: Schema.Array(Schema.Struct({ from: Schema.String, to: Schema.String, unified: Schema.String })),
})
export type Difference = typeof Difference.Type

export const AnchorProblem = Schema.Struct({
  machine_name: Schema.String,
  anchor: Schema.Literals(["commit", "tree", "command", "envelope"]),
  problem: Schema.String,
  paths: Strings,
})
export type AnchorProblem = typeof AnchorProblem.Type

export const TestSummary = Schema.Struct({
  total: Schema.Int,
  passed: Schema.Int,
  failed: Schema.Int,
  skipped: Schema.Int,
  /** Tests that failed or were flaky somewhere, or did not end alike everywhere. */
  findings: Schema.Array(
    Schema.Struct({
      test: Schema.String,
      finding: Schema.String,
      statuses: Schema.Record(Schema.String, Schema.Literals([...TestStatus.literals, "absent"])),
      message: Schema.optionalKey(Schema.String),
      age: Schema.optionalKey(Age),
    }),
  ),
  /** Every test, by the execution that ran it. A file stands for its tests where the runner names only files. */
  runs: Schema.Array(Schema.Struct({ label: Schema.String, cases: Schema.Array(TestCase) })),
})
export type TestSummary = typeof TestSummary.Type

/** An execution that failed, and of which something then passed on a retry. */
export const Flaky = Schema.Struct({
  label: Schema.String,
  tries: Schema.Int,
  /** In a queue: the items that had failed; all of the batch when the runner does not say which. */
  items: Schema.optionalKey(Strings),
  tests: Strings,
})
export type Flaky = typeof Flaky.Type

/** A flaky test's finding also lists the machines on which that test failed for good, so its statuses cannot tell. */
export const isFailure = ({ finding }: TestSummary["findings"][number]): boolean => finding.startsWith("fails ")

export const ArtifactRow = Schema.Struct({
  path: Schema.String,
  /** Null in a split, where each slice makes its own files. */
  equal: Schema.NullOr(Schema.Boolean),
  copies: Schema.Array(
    Schema.Struct({ label: Schema.String, sha256: Schema.String, bytes: Schema.Int, stored: Schema.Boolean }),
  ),
})
export type ArtifactRow = typeof ArtifactRow.Type

/** W2M's aggregate, with added fields. */
export const Report = Schema.Struct({
  protocol_version: Schema.Int,
  task_id: Schema.String,
  status: RunStatus,
  reason: Schema.NullOr(PartialReason),
  /** The finding in one sentence. */
  summary: Schema.String,
  computed_at: Schema.String,
  command_argv: Strings,
  /** The variables that the run set, less their secrets. */
  env: Schema.optionalKey(Schema.Record(Schema.String, Schema.String)),
  mode: Schema.String,
  split: NullableString,
  /** `text`, `lines`, `exit_code` or `tests`. */
  compare: Schema.String,
  synced: Schema.Boolean,
  index_total: Schema.Int,
  halt: Schema.String,
  write: Schema.Boolean,
  created_at: Schema.String,
  created_by: NullableString,
  cancelled: Schema.Boolean,
  expected: Schema.Struct({ base_commit: NullableString, base_tree: NullableString, command_hash: Schema.String }),
  machines: Schema.Array(MachineRow),
  /** Paired machines that did not take part. */
  absent: Schema.Array(
    Schema.Struct({ machine_id: Schema.String, machine_name: Schema.String, reason: Schema.String }),
  ),
  steps: Schema.Array(Schema.Struct({ step: Schema.Int, name: Schema.String, passed: Schema.NullOr(Schema.Boolean) })),
  anchor_problems: Schema.Array(AnchorProblem),
  /** What was asked for and has no result: machines, slices, items, reports and artifacts. */
  missing: Strings,
  differences: Schema.Array(Difference),
  /** The kinds of difference between the outputs that were evened out or explained. */
  masks: Strings,
  outputs: Schema.Array(OutputGroup),
  tests: Schema.optionalKey(TestSummary),
  flaky: Schema.optionalKey(Schema.Array(Flaky)),
  /** How many of its failures are new and old. Left out when no earlier run tells. */
  failures: Schema.optionalKey(Schema.Struct({ new: Schema.Int, old: Schema.Int })),
  artifacts: Schema.Array(ArtifactRow),
  notes: Strings,
  counts: Schema.Struct({
    refused: Schema.Int,
    unverifiable: Schema.Int,
    ok: Schema.Int,
    failed: Schema.Int,
    expired: Schema.Int,
    cancelled: Schema.Int,
    pending: Schema.Int,
  }),
})
export type Report = typeof Report.Type
