import * as Cause from "effect/Cause"
import * as Effect from "effect/Effect"
import { expand, undeclaredWrites } from "../../../domain/fleet/agent/command.ts"
import { envelopeFor, type Findings, MAX_LISTED_PATHS } from "../../../domain/fleet/agent/envelope.ts"
import { commandHash, normalizeCwd } from "../../../domain/fleet/wire/hashes.ts"
import { unmetRequirement } from "../../../domain/fleet/wire/requirements.ts"
import type { Offer } from "../../../domain/fleet/wire/task.ts"
import { listed } from "../../../domain/fleet/wording.ts"
import { isBareName } from "../findProgram.ts"
import { admit, folderInside, refuse } from "./admit.ts"
import { hashFile, type Match, MAX_COLLECTED_FILES, readReports, watchFiles } from "./collectFiles.ts"
import { launch } from "./launch.ts"
import { factsOf, USUAL_TOOLS } from "./machine.ts"
import { insist } from "./relayLink.ts"
import type { Job, Worker } from "./Worker.ts"
import { anchorFields, unverifiable, type Workspaces } from "./workspace.ts"

/** All that can be refused without looking at the files, so that no sync is done for a command that will not run. */
const gate = Effect.fnUntraced(function* (worker: Worker, offer: Offer, argv: ReadonlyArray<string>) {
  const { requirements = {}, sync } = offer
  const tools = yield* worker.versions(Object.keys(requirements.toolchain ?? {}))
  const unmet = unmetRequirement(requirements, { os: worker.profile.platform.os, tools })
  if (unmet) return yield* refuse(unmet.code, unmet.message)
  if (sync && !worker.config.acceptSync) {
    return yield* refuse(
      "SYNC_NOT_ACCEPTED",
      "This machine does not take synced files. Restart its agent with --accept-sync.",
    )
  }
  if (offer.items?.length === 0) {
    return yield* refuse("EMPTY_BATCH", "The batch has no items, and some programs would then run everything.")
  }
  // A program that is named by its path may be among the files still to come.
  for (const words of [argv, ...(sync?.setup ? [sync.setup.argv] : [])].filter(([program = ""]) =>
    isBareName(program),
  )) {
    yield* admit(worker.allow, words, { project: worker.project, cwd: worker.project, env: worker.env })
  }
  const leaves = (glob: string) =>
    /^([\\/]|[a-z]:)/i.test(glob) || normalizeCwd(`${offer.cwd_rel}/${glob}`) === undefined
  if (leaves(".")) {
    return yield* refuse("CWD_OUTSIDE_PROJECT", `${offer.cwd_rel} leads out of the project. Name a folder inside it.`)
  }
  const outside = [...(offer.junit ?? []), ...(offer.artifacts ?? [])].find(leaves)
  if (outside) {
    return yield* refuse(
      "PATH_OUTSIDE_PROJECT",
      `${outside} leads out of the project. Give a glob relative to the command's folder.`,
    )
  }

  const actual = commandHash(offer.command_argv, offer.cwd_rel)
  if (offer.command_hash !== undefined && offer.command_hash !== actual) {
    return yield* unverifiable(
      { anchor: "command", expected: offer.command_hash, actual },
      "The command is not the one that was hashed, so nothing was run.",
    )
  }
})

/** The result is spooled before the uploads, which may take long, so that a crash during them does not lose it. */
const withArtifacts = Effect.fnUntraced(function* (
  worker: Worker,
  job: Job,
  findings: Findings,
  files: ReadonlyArray<Match>,
) {
  const { offer } = job
  const hashed = []
  for (const { file, path, bytes } of files) {
    const sha256 = yield* Effect.orElseSucceed(hashFile(file), () => undefined)
    if (sha256 !== undefined) hashed.push({ file, artifact: { path, bytes, sha256, stored: false } })
  }
  const result: Findings = {
    ...findings,
    artifacts: hashed.map(({ artifact }) => artifact),
    warnings: [...(findings.warnings ?? []), ...(hashed.length < files.length ? ["ARTIFACT_UNREADABLE"] : [])],
  }
  yield* Effect.ignore(worker.spool.finished(offer, envelopeFor(offer, worker.profile, result)))
  const uploads = hashed.map(({ file, artifact }) =>
    insist(worker.link.upload(artifact.sha256, offer.task_id, file), 6).pipe(
      Effect.map(() => (artifact.stored = true)),
      Effect.ignore,
    ),
  )
  yield* Effect.raceFirst(Effect.all(uploads, { concurrency: 4 }), job.cancelled)
  return result
})

const run = Effect.fnUntraced(function* (worker: Worker, enter: Workspaces, job: Job) {
  const { offer } = job
  const argv = expand(offer.command_argv, offer)
  yield* gate(worker, offer, argv)
  const { project, before, setup, ...workspace } = yield* enter(job)
  const cwd = yield* folderInside(project, offer.cwd_rel)
  const reportsAfter = yield* watchFiles(project, cwd, expand(offer.junit ?? [], offer))
  const artifactsAfter = yield* watchFiles(project, cwd, expand(offer.artifacts ?? [], offer))

  const ran = yield* launch(worker, job, argv, project, cwd)

  const after = yield* workspace.after
  const changed =
    after && (yield* Effect.orElseSucceed(worker.verifier.changedPaths(project, before, after), () => undefined))
  const undeclared = undeclaredWrites(offer, changed ?? [])
  const [reports, artifacts] = [yield* reportsAfter, yield* artifactsAfter]
  const stale = [...reports.stale, ...artifacts.stale].map(({ path }) => path)
  const tooMany = artifacts.written.length > MAX_COLLECTED_FILES
  const remarks: ReadonlyArray<readonly [applies: boolean, warning: string, message?: string]> = [
    [before.dirty || after?.dirty === true, "DIRTY_WORKTREE"],
    [changed === undefined, "FINGERPRINT_UNAVAILABLE", "What the command changed could not be found out."],
    [
      undeclared.length > 0,
      "UNDECLARED_WRITE",
      `It changed ${listed(undeclared)}, outside the run's write scope. Nothing was undone.`,
    ],
    [stale.length > 0, "STALE_FILES", `Left out, because this command did not write them: ${listed(stale)}.`],
    [tooMany, "TOO_MANY_ARTIFACTS", `Only the first ${MAX_COLLECTED_FILES} artifacts were collected. Narrow the glob.`],
  ]
  const made = remarks.filter(([applies]) => applies)
  const message = [ran.message, ...made.map(([, , message]) => message)].filter(Boolean).join(" ")

  const findings: Findings = {
    ...ran,
    ...anchorFields(before),
    post_tree_fingerprint: after?.tree ?? null,
    head_commit: after?.commit ?? before.commit,
    facts: factsOf(project),
    toolchain: yield* worker.versions(USUAL_TOOLS),
    warnings: [...(ran.warnings ?? []), ...made.map(([, warning]) => warning)],
    ...(message && { message }),
    ...(setup && { setup }),
    ...(changed && {
      changed_paths: changed.slice(0, MAX_LISTED_PATHS),
      changed_paths_omitted: Math.max(0, changed.length - MAX_LISTED_PATHS),
    }),
    ...(offer.junit?.length && { tests: yield* readReports(project, reports.written) }),
  }
  return offer.artifacts?.length
    ? yield* withArtifacts(worker, job, findings, artifacts.written.slice(0, MAX_COLLECTED_FILES))
    : findings
}, Effect.scoped)

const refused = (reason: string, message: string) =>
  Effect.succeed<Findings>({ status: "refused", refusal_reason: reason, message })

/** Takes an offer from its checks to its findings. Whatever goes wrong is a finding too. */
export const execute = (worker: Worker, enter: Workspaces, job: Job): Effect.Effect<Findings> =>
  Effect.andThen(worker.spool.accepted(job.offer), run(worker, enter, job)).pipe(
    Effect.catchTags({
      NotRun: ({ findings }) => Effect.succeed(findings),
      OfferRefused: ({ reason, message }) => refused(reason, message),
      SyncRefused: ({ reason, message }) => refused(reason, message),
      AgentStopped: ({ message }) => refused("SPOOL_UNWRITABLE", message),
      UnverifiableAnchor: ({ reason, message }) =>
        Effect.succeed(
          unverifiable({ anchor: "tree", expected: job.offer.base_tree, actual: null, note: message }, message, {
            fingerprint_error: reason,
            warnings: ["FINGERPRINT_UNAVAILABLE"],
          }).findings,
        ),
    }),
    Effect.catchCause((cause) =>
      Effect.succeed<Findings>({
        status: "crashed",
        warnings: ["AGENT_ERROR"],
        message: `The agent failed: ${Cause.pretty(cause).slice(0, 1000)}`,
      }),
    ),
  )
