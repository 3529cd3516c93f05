import * as Schema from "effect/Schema"
import * as Struct from "effect/Struct"
import { BadEndings, TestResults, Transcript } from "../TestResults.ts"
import { BlobFile, Id, NullableString, Sha256, Strings, Time } from "./basics.ts"
import { Caps, Platform } from "./device.ts"
import { syncFindings } from "./sync.ts"

const { optionalKey, NullOr } = Schema

/** `lost`: the agent was restarted and the command may have run. */
export const EnvelopeStatus = Schema.Literals([
  "ok",
  "nonzero_exit",
  "timeout",
  "crashed",
  "refused",
  "unverifiable",
  "cancelled",
  "lost",
])
export type EnvelopeStatus = typeof EnvelopeStatus.Type

/** The keys that W2M requires. Null counts as present. */
const required = {
  envelope_version: Schema.String,
  task_id: Id,
  attempt: Schema.Natural,
  dedupe_key: Schema.String,
  machine_id: Id,
  machine_name: Schema.String,
  platform: NullOr(Platform),
  caps: NullOr(Caps),
  index: Schema.Natural,
  index_total: Schema.Natural,
  mode: Schema.String,
  cwd_rel: Schema.String,
  base_commit: NullableString,
  base_tree: NullableString,
  pre_tree_fingerprint: NullableString,
  post_tree_fingerprint: NullableString,
  fingerprint_algo: NullableString,
  fingerprint_error: NullableString,
  /** HEAD after the run. */
  head_commit: NullableString,
  dirty_before: NullOr(Schema.Boolean),
  /** The offer's, placeholders included. */
  command_argv: Strings,
  command_hash: NullableString,
  shell_id: Schema.String,
  started_at: NullOr(Time),
  ended_at: NullOr(Time),
  duration_ms: NullOr(Schema.Finite),
  exit_code: NullOr(Schema.Int),
  status: EnvelopeStatus,
  refusal_reason: NullableString,
  stdout_sha256: NullableString,
  stdout_bytes: NullOr(Schema.Natural),
  stderr_sha256: NullableString,
  stderr_bytes: NullOr(Schema.Natural),
  warnings: Strings,
  envelope_sha256: Schema.String,
}

/** One stream as text. `head` is all of it unless `omitted_bytes` is above 0. */
export const Output = Schema.Struct({
  head: Schema.String,
  tail: Schema.String,
  omitted_bytes: Schema.Natural,
  /** Some bytes did not decode, so only the raw hash may be compared. */
  undecodable: optionalKey(Schema.Boolean),
  /** Of the whole decoded text, with colour codes, line endings and trailing blank lines evened out. */
  normalized_sha256: optionalKey(Sha256),
  /** A secret was hidden in the text, so each hash of this stream is an HMAC of the plain hash under the run's key. */
  keyed: optionalKey(Schema.Boolean),
})
export type Output = typeof Output.Type

export const AnchorMismatch = Schema.Struct({
  anchor: Schema.Literals(["commit", "tree", "command"]),
  expected: NullableString,
  /** Null when it could not be taken. */
  actual: NullableString,
  paths: optionalKey(Strings),
  paths_omitted: optionalKey(Schema.Natural),
  note: optionalKey(Schema.String),
})
export type AnchorMismatch = typeof AnchorMismatch.Type

/** What the verdict's masks need. Each folder comes in every spelling that output may show. */
export const Facts = Schema.Struct({
  project_root: Strings,
  home: Strings,
  temp: Strings,
  /** Minutes east of UTC, by which a local clock reading is held against the run. */
  utc_offset_min: optionalKey(Schema.Finite),
})
export type Facts = typeof Facts.Type

const optional = {
  signal: NullableString,
  write: Schema.Boolean,
  stdout_normalized_sha256: NullableString,
  stdout_head: NullableString,
  stdout_tail: NullableString,
  stderr_head: NullableString,
  stderr_tail: NullableString,
  untracked: Strings,
  diff_numstat: Schema.Array(
    Schema.Struct({
      path: Schema.String,
      added: NullOr(Schema.Natural),
      deleted: NullOr(Schema.Natural),
      is_binary: Schema.Boolean,
    }),
  ),
  toolchain: Schema.Record(Schema.String, NullableString),

  // Added to W2M's.
  /** Why it was refused, crashed or lost, and what to do. */
  message: Schema.String,
  stdout: Output,
  stderr: Output,
  facts: Facts,
  /** HEAD before the run. */
  pre_head_commit: NullableString,
  anchor_mismatches: Schema.Array(AnchorMismatch),
  changed_paths: Strings,
  changed_paths_omitted: Schema.Natural,
  line_endings: Schema.Literals(["lf", "crlf"]),
  /** What the JUnit files said. */
  tests: TestResults,
  /** What test runners printed. Sent only when a stream is cut. */
  transcript: Transcript,
  /** Sent only when a stream is cut. */
  bad_endings: BadEndings,
  artifacts: Schema.Array(BlobFile),
  /** The globs, placeholders filled in, that matched no file. A JUnit file counts only if this command wrote it. */
  unmatched: Schema.Struct({ junit: Strings, artifacts: Strings }),
  /** The agent knew the test runner, and wrote each item so that the runner reads it as that one file. */
  items_quoted: Schema.Boolean,
  /** Items that there is reason to think the command left out. */
  items_not_run: Strings,
  /** Files that node:test passed without reporting the tests that their source declares. */
  files_left_early: Strings,
  /** Sentences for the report. They change no verdict. */
  notes: Strings,
  ...syncFindings,
}

const optionalFields = Schema.Struct(optional).mapFields(Struct.map(optionalKey)).fields

/** What our agent sends. */
export const CompleteEnvelope = Schema.Struct({ ...required, ...optionalFields })
export type CompleteEnvelope = typeof CompleteEnvelope.Type

/** What the relay keeps. An incomplete envelope is kept too, and makes its run unverifiable. */
export const Envelope = Schema.Struct({
  ...Schema.Struct(required).mapFields(Struct.map(optionalKey)).fields,
  ...optionalFields,
  task_id: Id,
})
export type Envelope = typeof Envelope.Type

export const missingKeys = (envelope: Envelope): Array<string> =>
  Object.keys(required).filter((key) => !(key in envelope))
