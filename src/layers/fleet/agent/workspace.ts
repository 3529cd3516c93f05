import { rmSync } from "node:fs"
import { join } from "node:path"
import * as Data from "effect/Data"
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import type { Scope } from "effect/Scope"
import * as Semaphore from "effect/Semaphore"
import { type Findings, MAX_LISTED_PATHS } from "../../../domain/fleet/agent/envelope.ts"
import { type AnchorCheck, type Anchors, type ExpectedAnchors, GitId } from "../../../domain/fleet/anchors.ts"
import type { AnchorMismatch } from "../../../domain/fleet/wire/envelope.ts"
import { sha256 } from "../../../domain/sha256.ts"
import type { OfferSync, Setup } from "../../../domain/fleet/wire/sync.ts"
import type { Offer } from "../../../domain/fleet/wire/task.ts"
import { folderInside, refuse } from "./admit.ts"
import { CANCELLED_EARLY, launch } from "./launch.ts"
import { insist } from "./relayLink.ts"
import type { Job, Worker } from "./Worker.ts"

/** The job ends here, before its command. */
export class NotRun extends Data.TaggedError("NotRun")<{ readonly findings: Findings }> {}

/** A checkout whose anchors matched. */
export interface Workspace {
  readonly project: string
  readonly before: Anchors
  readonly baseline?: string
  readonly setup?: Findings["setup"]
}

export const anchorFields = (anchors: Anchors) => ({
  pre_tree_fingerprint: anchors.tree,
  pre_head_commit: anchors.commit,
  head_commit: anchors.commit,
  dirty_before: anchors.dirty,
  line_endings: anchors.lineEndings,
})

export const unverifiable = (mismatch: AnchorMismatch, message: string, more: Partial<Findings> = {}) =>
  new NotRun({ findings: { status: "unverifiable", anchor_mismatches: [mismatch], message, ...more } })

const isGitId = Schema.is(GitId)

const expectedOf = ({
  base_commit: commit,
  base_tree: tree,
  base_uncommitted: uncommitted,
}: Offer): Effect.Effect<ExpectedAnchors, NotRun> =>
  isGitId(commit) && isGitId(tree)
    ? Effect.succeed({ commit, tree, uncommitted })
    : Effect.fail(
        unverifiable(
          isGitId(commit)
            ? { anchor: "tree", expected: tree, actual: null }
            : { anchor: "commit", expected: commit, actual: null },
          "The run does not name a commit and a tree to check against, so nothing was run. Send base_commit and base_tree.",
        ),
      )

const matched = ({ actual, mismatch, paths }: AnchorCheck, expected: ExpectedAnchors, synced: boolean) => {
  if (mismatch === null) return Effect.succeed(actual)
  const listed = {
    paths: paths.slice(0, MAX_LISTED_PATHS),
    paths_omitted: Math.max(0, paths.length - MAX_LISTED_PATHS),
  }
  const message = synced
    ? "The synced files differ from the dispatcher's, so nothing was run. What setup writes must be in .gitignore."
    : `This machine ${mismatch === "commit" ? "is at another commit" : "has other files"}, so nothing was run.`
  return Effect.fail(
    unverifiable(
      { anchor: mismatch, expected: expected[mismatch], actual: actual[mismatch], ...listed },
      message,
      anchorFields(actual),
    ),
  )
}

const unlessCancelled = <A, E>(job: Job, work: Effect.Effect<A, E>) =>
  Effect.raceFirst(work, Effect.andThen(job.cancelled, Effect.fail(new NotRun({ findings: CANCELLED_EARLY }))))

const runSetup = Effect.fnUntraced(function* (
  worker: Worker,
  job: Job,
  project: string,
  prefix: string,
  { argv, lock_files }: Setup,
) {
  const locks = yield* worker.sync.lockState(prefix, lock_files)
  const wanted = { command: sha256(JSON.stringify(argv)), prefix, lockFiles: lock_files, locks }
  const last = yield* worker.sync.lastSetup
  if (last?.command === wanted.command && last.prefix === prefix && last.locks === locks) return undefined
  // A setup that stops half way leaves neither the old dependencies nor the new.
  yield* worker.sync.recordSetup(null)
  const ran = yield* launch(worker, job, argv, project, project)
  const setup = { exit_code: ran.exit_code ?? null, duration_ms: ran.duration_ms ?? 0 }
  if (ran.status === "ok") yield* worker.sync.recordSetup(wanted)
  return { ran, setup }
})

/** A run with other lock files and no setup may install by itself, or be of a project that clears the dependencies away. */
const forgetOutdatedSetup = Effect.fnUntraced(function* ({ sync }: Worker) {
  const last = yield* sync.lastSetup
  if (last && last.locks !== (yield* sync.lockState(last.prefix, last.lockFiles))) yield* sync.recordSetup(null)
})

const synced = Effect.fnUntraced(function* (
  worker: Worker,
  job: Job,
  expected: ExpectedAnchors,
  { packs, prefix, setup }: OfferSync,
) {
  const { sync, verifier, link } = worker
  const baseline = expected.tree
  const files = packs.map((_, at) => join(worker.state, `incoming-${at}.pack`))
  const check = verifier.verify(sync.root, expected, { baseline })
  const layOut = (packs: ReadonlyArray<string>, rewrite: boolean) =>
    Effect.andThen(sync.layOut(expected.commit, baseline, packs, rewrite), check)

  const checked = yield* unlessCancelled(
    job,
    Effect.gen(function* () {
      yield* Effect.forEach(packs, (pack, at) => insist(link.download(pack, files[at]!), 8)).pipe(
        Effect.catch((error) =>
          refuse("SYNC_FAILED", `Cannot fetch the files from the relay (${error.message}). Run it again.`),
        ),
      )
      const first = yield* layOut(files, false)
      return first.mismatch === null ? first : yield* layOut([], true)
    }),
  ).pipe(Effect.ensuring(Effect.sync(() => files.forEach((file) => rmSync(file, { force: true })))))

  const before = yield* matched(checked, expected, true)
  const project = yield* folderInside(sync.root, prefix)
  yield* Effect.forkScoped(sync.survey)
  if (!setup) yield* forgetOutdatedSetup(worker)
  const installed = setup && (yield* runSetup(worker, job, project, prefix, setup))
  if (!installed) return { project, before, baseline }
  if (installed.ran.status !== "ok") {
    const message =
      `The setup command did not succeed, so the command was not run. ${installed.ran.message ?? ""}`.trim()
    return yield* new NotRun({
      findings: { ...installed.ran, ...anchorFields(before), setup: installed.setup, message },
    })
  }
  return { project, before: yield* matched(yield* check, expected, true), baseline, setup: installed.setup }
})

const REMEMBERED_RUNS = 16

/**
 * Gives each job a checkout whose anchors match. The slices of one run on one machine share it: they may find what
 * their forerunners wrote there, and no other change. Jobs of different runs must not overlap.
 */
export const workspaces = (worker: Worker) => {
  const runs = new Map<string, { workspace: Workspace; users: number; leftAs: Anchors | undefined }>()
  const oneAtATime = Semaphore.makeUnsafe(1)
  const take = ({ project, baseline }: Workspace) =>
    Effect.orElseSucceed(worker.verifier.take(project, { baseline }), () => undefined)

  const prepare = Effect.fnUntraced(function* (
    job: Job,
  ): Effect.fn.Return<Workspace, Effect.Error<ReturnType<typeof synced>>, Scope> {
    const expected = yield* expectedOf(job.offer)
    if (job.offer.sync) return yield* synced(worker, job, expected, job.offer.sync)
    const checked = yield* unlessCancelled(job, worker.verifier.verify(worker.project, expected))
    return { project: worker.project, before: yield* matched(checked, expected, false) }
  })

  const join = Effect.fnUntraced(function* (job: Job) {
    const key = `${job.offer.task_id} ${job.offer.base_commit} ${job.offer.base_tree} ${job.offer.sync !== undefined}`
    const known = runs.get(key)
    if (known?.users) return known
    if (known?.leftAs) {
      const now = yield* take(known.workspace)
      if (now?.tree === known.leftAs.tree && now.commit === known.workspace.before.commit) return known
    }
    const run = { workspace: yield* prepare(job), users: 0, leftAs: undefined }
    runs.delete(key)
    if (job.offer.mode === "split") runs.set(key, run)
    if (runs.size > REMEMBERED_RUNS) runs.delete(runs.keys().next().value!)
    return run
  })

  return Effect.fnUntraced(function* (job: Job) {
    const run = yield* oneAtATime.withPermit(Effect.tap(join(job), (run) => Effect.sync(() => run.users++)))
    yield* Effect.addFinalizer(() => Effect.sync(() => run.users--))
    /** The anchors once the command has run; undefined when they cannot be taken. */
    const after = oneAtATime.withPermit(
      Effect.tap(take(run.workspace), (anchors) => Effect.sync(() => (run.leftAs = anchors))),
    )
    return { ...run.workspace, after }
  })
}

export type Workspaces = ReturnType<typeof workspaces>
