import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import * as Semaphore from "effect/Semaphore"
import { NotRun } from "../../../domain/fleet/agent/errors.ts"
import { UnverifiableAnchor } from "../../../domain/fleet/anchorErrors.ts"
import { type Anchors, type ExpectedAnchors, isGitId } from "../../../domain/fleet/anchors.ts"
import { stepsOf } from "../../../domain/fleet/setup.ts"
import { Feature } from "../../../domain/fleet/wire/device.ts"
import type { OfferSync } from "../../../domain/fleet/wire/sync.ts"
import type { Offer } from "../../../domain/fleet/wire/task.ts"
import { AgentMachine } from "../../../services/fleet/agent/AgentMachine.ts"
import { Commands } from "../../../services/fleet/agent/Commands.ts"
import type { Job } from "../../../services/fleet/agent/Job.ts"
import type { RelayLink } from "../../../services/fleet/agent/RelayLink.ts"
import { type WorkTree, WorkTrees } from "../../../services/fleet/agent/WorkTrees.ts"
import { AnchorVerifier } from "../../../services/fleet/AnchorVerifier.ts"
import { SettingsLive } from "../../SettingsLive.ts"
import { AnchorVerifierGit } from "../git/AnchorVerifierGit.ts"
import { checkoutOpener } from "../git/checkout.ts"
import { identifyProject } from "../git/lineage.ts"
import { workFolders } from "./folders.ts"
import { heldHistories } from "./lend.ts"
import { anchorFields, mismatched, unlessCancelled } from "./notRun.ts"
import { readRecord } from "./record.ts"
import { openStore } from "./store.ts"
import { syncedTree } from "./syncedTree.ts"
import { userCheckout } from "./userCheckout.ts"

/** The machine's own git, with its cache in the agent's state folder. */
export const AgentAnchorsLive = Layer.unwrap(
  AgentMachine.useSync(({ ownEnv, state }) =>
    Layer.provide(AnchorVerifierGit, SettingsLive({}, { ...ownEnv, FARHAND_HOME: state })),
  ),
)

const noCheckout = (directory: string) =>
  Effect.fail(new UnverifiableAnchor({ directory, reason: "NOT_A_REPO", detail: "this agent takes only synced runs" }))

const expectedOf = ({ base_commit: commit, base_tree: tree, base_uncommitted: uncommitted }: Offer) => {
  if (isGitId(commit) && isGitId(tree)) return Effect.succeed<ExpectedAnchors>({ commit, tree, uncommitted })
  const missing = isGitId(commit)
    ? ({ anchor: "tree", expected: tree } as const)
    : ({ anchor: "commit", expected: commit } as const)
  const message =
    "The run does not name a commit and a tree to check against, so nothing was run. Send base_commit and base_tree."
  return Effect.fail(
    new NotRun({ findings: { status: "unverifiable", anchor_mismatches: [{ ...missing, actual: null }], message } }),
  )
}

/** For a dispatcher or relay of release 0.1, which names none. */
const SHARED_TREE = { id: "000000000000", name: "project" }

const REMEMBERED_SPLITS = 64

/** A run on this machine. Its slices share one checkout: they may find what earlier ones wrote there, and no other change. */
interface Run {
  readonly tree: WorkTree
  users: number
  leftAs: Anchors | undefined
}

/** Jobs of different runs must not overlap. */
export const WorkTreesLive = Layer.effect(
  WorkTrees,
  Effect.gen(function* () {
    const { config, profile, project, state, ownEnv, abilities, forOneRun } = yield* AgentMachine
    const verifier = yield* AnchorVerifier
    const commands = yield* Commands
    const services = yield* Effect.context<AgentMachine | Commands | RelayLink>()
    const open = forOneRun ? noCheckout : checkoutOpener(state, ownEnv)
    const checkout = userCheckout(open, project)
    const folders = workFolders(state, ownEnv)
    const oneAtATime = yield* Semaphore.make(1)
    const splits = new Map<string, Run>()
    /** By work tree id. */
    const lastRunIn = new Map<string, string>()
    if (config.acceptSync) yield* folders.prune

    const inCheckout = Effect.fnUntraced(function* (job: Job, expected: ExpectedAnchors) {
      const { mismatch, ...check } = yield* unlessCancelled(job, verifier.verify(project, expected))
      if (mismatch) {
        const message = `This machine ${mismatch === "commit" ? "is at another commit" : "has other files"}, so nothing was run.`
        return yield* mismatched(mismatch, check, expected, message)
      }
      const before = check.actual
      const after = Effect.gen(function* () {
        const anchors = yield* verifier.take(project)
        return { anchors, changed: yield* verifier.changedPaths(project, before, anchors) }
      }).pipe(Effect.orElseSucceed(() => undefined))
      return { project, before, after, findings: anchorFields(before) } satisfies WorkTree
    })

    const inWorkTree = Effect.fnUntraced(function* (job: Job, sync: OfferSync, expected: ExpectedAnchors) {
      const { id, name } = sync.work_tree ?? SHARED_TREE
      const store = openStore(yield* folders.open(id), name, ownEnv, abilities)
      const syncing = Effect.provideContext(syncedTree(store, checkout, job, sync, expected), services)
      return yield* Effect.ensuring(syncing, folders.prune)
    })

    const join = Effect.fnUntraced(function* (job: Job) {
      const { task_id, mode, sync } = job.offer
      const expected = yield* expectedOf(job.offer)
      const key = `${task_id} ${expected.commit} ${expected.tree} ${sync !== undefined}`
      const place = sync && (sync.work_tree ?? SHARED_TREE).id
      const known = splits.get(key)
      if (known?.users) return known
      if (known?.leftAs && (!place || lastRunIn.get(place) === key)) {
        const now = (yield* known.tree.after)?.anchors
        if (now?.tree === known.leftAs.tree && now.commit === expected.commit) return known
      }
      if (place) lastRunIn.delete(place)
      const tree = sync
        ? yield* inWorkTree(job, { ...sync, clean: sync.clean === true && !known }, expected)
        : yield* inCheckout(job, expected)
      const run: Run = { tree, users: 0, leftAs: undefined }
      if (mode !== "split") return run
      if (place) lastRunIn.set(place, key)
      splits.delete(key)
      splits.set(key, run)
      if (splits.size > REMEMBERED_SPLITS) splits.delete(splits.keys().next().value!)
      return run
    })

    const held = Effect.gen(function* () {
      const idsIn = (folder: string) => {
        const [latest] = readRecord(folder).held
        return latest
          ? [latest.tree, latest.commit, ...(latest.moreTrees ?? []), ...heldHistories(folder).slice(0, 1)]
          : []
      }
      return {
        sync_has: yield* checkout.commits,
        sync_trees: Object.fromEntries((yield* folders.list).map(({ id, folder }) => [id, idsIn(folder)])),
      }
    })

    return WorkTrees.of({
      enter: Effect.fn("WorkTrees.enter")(function* (job) {
        for (const step of stepsOf(job.offer.sync?.setup)) yield* commands.check(step)
        const { run, first } = yield* oneAtATime.withPermit(
          Effect.map(join(job), (run) => ({ run, first: run.users++ === 0 && run.leftAs === undefined })),
        )
        yield* Effect.addFinalizer(() => Effect.sync(() => run.users--))
        const after = Effect.tap(run.tree.after, (found) => Effect.sync(() => (run.leftAs = found?.anchors)))
        const { setup: _, ...withoutSetup } = run.tree.findings
        return { ...run.tree, after: oneAtATime.withPermit(after), findings: first ? run.tree.findings : withoutSetup }
      }),

      announce: Effect.gen(function* () {
        const features = [...(profile.features ?? []), Feature.workTrees, Feature.repositories]
        return {
          project: yield* identifyProject(open, project),
          ...(config.acceptSync && { features, ...(yield* held) }),
        }
      }).pipe(Effect.withSpan("WorkTrees.announce")),

      afterRun: Effect.fn("WorkTrees.afterRun")((offer) =>
        offer.sync && config.acceptSync ? held : Effect.succeed({}),
      ),
    })
  }),
)
