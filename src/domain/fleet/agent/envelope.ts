import { redact, redactArgv } from "../../secrets/redact.ts"
import { FINGERPRINT_ALGO } from "../anchors.ts"
import { badEndings } from "../runners/badEndings.ts"
import { readTranscript } from "../runners/transcript.ts"
import { unpackCases } from "../TestResults.ts"
import { toTime } from "../wire/basics.ts"
import type { Profile } from "../wire/device.ts"
import type { CompleteEnvelope, Facts, Output } from "../wire/envelope.ts"
import { commandHash, envelopeHash, normalizeCwd, SHELL_ID } from "../wire/hashes.ts"
import type { Offer } from "../wire/task.ts"
import { listed } from "../wording.ts"
import { hidingFor, redactItems } from "./hiding.ts"
import { type Captured, outputCapture } from "./outputCapture.ts"

/** What became of an offer. The rest of an envelope follows from the offer and the machine. */
export type Findings = Partial<CompleteEnvelope> & Pick<CompleteEnvelope, "status">

export const CANCELLED_EARLY: Findings = { status: "cancelled", message: "It was cancelled before it started." }

/** Lays further findings over `first`. Warnings, notes and messages add up. */
export const merged = (first: Findings, ...further: ReadonlyArray<Partial<Findings> | false>): Findings => {
  const parts = [first, ...further.filter((part) => part !== false)]
  const message = parts.flatMap((part) => part.message || []).join(" ")
  const notes = parts.flatMap((part) => part.notes ?? [])
  return Object.assign(
    {},
    ...parts,
    { warnings: [...new Set(parts.flatMap((part) => part.warnings ?? []))] },
    message && { message },
    notes.length > 0 && { notes },
  )
}

export const MAX_LISTED_PATHS = 200
const V1_EXCERPT_CHARS = 4096

const firstOf = ({ head }: Output) => head.slice(0, V1_EXCERPT_CHARS)
const lastOf = ({ head, tail }: Output) => (tail || head).slice(-V1_EXCERPT_CHARS)

export const outputFields = (stdout: Captured, stderr: Captured) => ({
  stdout: stdout.output,
  stdout_sha256: stdout.sha256,
  stdout_bytes: stdout.bytes,
  stdout_normalized_sha256: stdout.output.normalized_sha256 ?? null,
  stdout_head: firstOf(stdout.output),
  stdout_tail: lastOf(stdout.output),
  stderr: stderr.output,
  stderr_sha256: stderr.sha256,
  stderr_bytes: stderr.bytes,
  stderr_head: firstOf(stderr.output),
  stderr_tail: lastOf(stderr.output),
})

/** The relay reads test runners' output itself, but only where it gets all of it. */
export const runnerFields = (
  argv: ReadonlyArray<string>,
  stdout: string | undefined,
  stderr: string | undefined,
  facts: Facts | undefined,
) => {
  if (stdout === undefined || stderr === undefined) return {}
  const transcript = readTranscript({ stdout, stderr }, facts?.project_root ?? [])
  // A silent runner's output is never cut, so the relay judges that itself.
  return { ...(transcript && { transcript }), bad_endings: badEndings(argv, stdout, stderr, true) }
}

/** Canonical JSON cannot hold half of a surrogate pair, which cutting a text can leave. */
const sealed = (envelope: Omit<CompleteEnvelope, "envelope_sha256">): CompleteEnvelope => {
  const wellFormed = JSON.parse(
    JSON.stringify(envelope, (_, value) => (typeof value === "string" ? value.toWellFormed() : value)),
  )
  return { ...wellFormed, envelope_sha256: envelopeHash(wellFormed) }
}

/** A relay of release 0.1, known by its sending no key, drops the fields that it does not know. */
const forOlderRelay = (findings: Findings): Findings => {
  const { tests, unmatched, items_not_run = [], files_left_early = [] } = findings
  const missing = [...(unmatched?.junit ?? []), ...(unmatched?.artifacts ?? []), ...items_not_run, ...files_left_early]
  return merged(
    findings,
    tests !== undefined && { tests: { cases: unpackCases(tests) ?? [], unreadable: tests.unreadable } },
    missing.length > 0 && {
      message: `There is no result for ${listed(missing)}. This relay is too old to count that in its verdict: update it.`,
    },
  )
}

export const envelopeFor = (offer: Offer, profile: Profile, found: Findings): CompleteEnvelope => {
  const findings = offer.secret_key === undefined ? forOlderRelay(found) : found
  const silence = outputCapture("utf-8").end()
  const hiding = hidingFor(offer)
  const hide = (text: string) => redact(text, hiding)
  const now = toTime(Date.now())
  const { task_id, attempt, dedupe_key, machine_id, index, index_total, mode, base_commit, base_tree, command_argv } =
    offer
  return sealed({
    envelope_version: "1.0",
    task_id,
    attempt,
    dedupe_key,
    machine_id,
    index,
    index_total,
    mode,
    base_commit,
    base_tree,
    command_argv: redactArgv(command_argv, hiding),
    machine_name: profile.machine_name,
    platform: profile.platform,
    caps: profile.caps,
    cwd_rel: normalizeCwd(offer.cwd_rel) ?? offer.cwd_rel,
    command_hash: commandHash(command_argv, offer.cwd_rel, offer.env),
    shell_id: SHELL_ID,
    pre_tree_fingerprint: null,
    post_tree_fingerprint: null,
    fingerprint_algo: FINGERPRINT_ALGO,
    fingerprint_error: null,
    head_commit: null,
    dirty_before: null,
    started_at: now,
    ended_at: now,
    duration_ms: 0,
    exit_code: null,
    refusal_reason: null,
    warnings: [],
    untracked: [],
    diff_numstat: [],
    ...(offer.write && { write: true }),
    ...outputFields(silence, silence),
    ...findings,
    ...(findings.message && { message: hide(findings.message) }),
    ...(findings.items_not_run && {
      items_not_run: redactItems(command_argv, findings.items_not_run, { key: hiding.key }),
    }),
    ...(findings.files_left_early && { files_left_early: findings.files_left_early.map(hide) }),
    ...(findings.notes && { notes: findings.notes.map(hide) }),
  })
}

const excerpt = (output: Output): Output => {
  if (output.head.length + output.tail.length <= 2 * V1_EXCERPT_CHARS) return output
  const [head, tail] = [firstOf(output), lastOf(output)]
  const cut = Buffer.byteLength(output.head + output.tail) - Buffer.byteLength(head + tail)
  return { ...output, head, tail, omitted_bytes: output.omitted_bytes + cut }
}

const wholeOf = (output: Output | undefined) => (output?.omitted_bytes === 0 ? output.head + output.tail : undefined)

const withExcerpts = (envelope: CompleteEnvelope): CompleteEnvelope =>
  sealed({
    ...envelope,
    ...runnerFields(envelope.command_argv, wholeOf(envelope.stdout), wholeOf(envelope.stderr), envelope.facts),
    ...(envelope.stdout && { stdout: excerpt(envelope.stdout) }),
    ...(envelope.stderr && { stderr: excerpt(envelope.stderr) }),
    warnings: [...new Set([...envelope.warnings, "OUTPUT_TRUNCATED"])],
  })

const withoutTests = ({ transcript, ...envelope }: CompleteEnvelope): CompleteEnvelope =>
  sealed({
    ...envelope,
    ...(envelope.tests && {
      tests: { cases: [], unreadable: [{ path: "*", problem: "The results are more than the relay takes." }] },
    }),
  })

/** For a relay or a proxy that finds an envelope too large: each step gives up more. Status and hashes stay. */
export const SHRINKING_STEPS = [withExcerpts, withoutTests]
