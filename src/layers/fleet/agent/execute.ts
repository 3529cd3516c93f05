import * as Cause from "effect/Cause"
import * as Effect from "effect/Effect"
import { expand, undeclaredWrites } from "../../../domain/fleet/agent/command.ts"
import { CANCELLED_EARLY, type Findings, MAX_LISTED_PATHS, merged } from "../../../domain/fleet/agent/envelope.ts"
import { NotRun } from "../../../domain/fleet/agent/errors.ts"
import { hidingFor } from "../../../domain/fleet/agent/hiding.ts"
import type { Offer } from "../../../domain/fleet/wire/task.ts"
import { withCachesFolded } from "../../../domain/fleet/verdict/cacheFolders.ts"
import { listed } from "../../../domain/fleet/wording.ts"
import { redact } from "../../../domain/secrets/redact.ts"
import { AgentMachine } from "../../../services/fleet/agent/AgentMachine.ts"
import { Commands } from "../../../services/fleet/agent/Commands.ts"
import type { Job } from "../../../services/fleet/agent/Job.ts"
import { Spool } from "../../../services/fleet/agent/Spool.ts"
import { type WorkTree, WorkTrees } from "../../../services/fleet/agent/WorkTrees.ts"
import { folderInside } from "./admit.ts"
import { makeArtifactCheck, makeArtifactSender } from "./artifacts.ts"
import { marksOf, readReports, watchFiles } from "./collectFiles.ts"
import { gate } from "./gate.ts"
import { sharedCheckout } from "./sharedCheckout.ts"
import { USUAL_TOOLS } from "./toolVersions.ts"

const refused = ({ reason, message }: { readonly reason: string; readonly message: string }) =>
  Effect.succeed<Findings>({ status: "refused", refusal_reason: reason, message })

const changesIn = Effect.fnUntraced(function* (tree: WorkTree, offer: Offer) {
  const { anchors, changed } = (yield* tree.after) ?? {}
  const undeclared = withCachesFolded(undeclaredWrites(offer, changed ?? []))
  const paths = withCachesFolded(changed ?? [])
  return [
    { post_tree_fingerprint: anchors?.tree ?? null, head_commit: anchors?.commit ?? tree.before.commit },
    (tree.before.dirty || anchors?.dirty === true) && { warnings: ["DIRTY_WORKTREE"] },
    changed
      ? {
          changed_paths: paths.slice(0, MAX_LISTED_PATHS),
          changed_paths_omitted: Math.max(0, paths.length - MAX_LISTED_PATHS),
        }
      : { warnings: ["FINGERPRINT_UNAVAILABLE"], message: "What the command changed could not be found out." },
    undeclared.length > 0 && {
      warnings: ["UNDECLARED_WRITE"],
      message: `It changed ${listed(undeclared)}, outside the run's write scope. Nothing was undone.`,
    },
  ]
})

/** Gives the function that takes an offer from its checks to its findings. Whatever goes wrong is a finding too. */
export const makeExecute = Effect.gen(function* () {
  const machine = yield* AgentMachine
  const commands = yield* Commands
  const workTrees = yield* WorkTrees
  const spool = yield* Spool
  const takeTurn = yield* sharedCheckout(machine.project)
  const checkArtifacts = makeArtifactCheck()
  const sendArtifacts = yield* makeArtifactSender

  const run = Effect.fnUntraced(function* (job: Job) {
    const { offer } = job
    yield* spool.accepted(offer)
    yield* gate(machine, offer)
    yield* commands.check(offer.command_argv, offer)
    if (!offer.sync) {
      yield* Effect.raceFirst(takeTurn(offer), Effect.andThen(job.cancelled, new NotRun({ findings: CANCELLED_EARLY })))
    }
    const tree = yield* workTrees.enter(job)
    const { project } = tree
    const cwd = yield* folderInside(project, offer.cwd_rel)
    const reportsAfter = yield* watchFiles(project, cwd, expand(offer.junit ?? [], offer))
    const artifactsAfter = yield* watchFiles(project, cwd, expand(offer.artifacts ?? [], offer))

    const ran = yield* commands.run(job, offer.command_argv, { project, cwd })

    const [reports, artifacts] = [yield* reportsAfter, yield* artifactsAfter]
    const checked = checkArtifacts(offer, artifacts)
    const unmatched = { junit: reports.globsWithout(marksOf(reports.written)), artifacts: checked.unmatched }
    const findings = merged(
      ran,
      tree.findings,
      ...(yield* changesIn(tree, offer)),
      { toolchain: yield* machine.versions(USUAL_TOOLS) },
      Boolean(offer.junit?.length) && { tests: yield* readReports(project, reports.written, hidingFor(offer)) },
      unmatched.junit.length + unmatched.artifacts.length > 0 && { unmatched },
      reports.untouched.length > 0 && {
        warnings: ["STALE_FILES"],
        message: `Left out, because this command did not write them: ${listed(reports.untouched.map(({ path }) => path))}.`,
      },
      checked.findings,
    )
    return offer.artifacts?.length ? yield* sendArtifacts(job, findings, artifacts) : findings
  }, Effect.scoped)

  return Effect.fn("Agent.execute")((job: Job) =>
    run(job).pipe(
      Effect.catchTags({
        NotRun: ({ findings }) => Effect.succeed(findings),
        OfferRefused: refused,
        SyncRefused: refused,
        AgentStopped: ({ message }) => refused({ reason: "SPOOL_UNWRITABLE", message }),
        UnverifiableAnchor: ({ reason, message }) =>
          Effect.succeed<Findings>({
            status: "unverifiable",
            anchor_mismatches: [{ anchor: "tree", expected: job.offer.base_tree, actual: null, note: message }],
            fingerprint_error: reason,
            warnings: ["FINGERPRINT_UNAVAILABLE"],
            message,
          }),
      }),
      Effect.catchCause((cause) =>
        Effect.succeed<Findings>({
          status: "crashed",
          warnings: ["AGENT_ERROR"],
          message: `The agent failed: ${redact(Cause.pretty(cause)).slice(0, 1000)}`,
        }),
      ),
    ),
  )
})
