/** Takes a synced run from its packs to a work tree that is laid out, checked and set up. */
import { posix } from "node:path"
import * as Effect from "effect/Effect"
import { NotRun } from "../../../domain/fleet/agent/errors.ts"
import { SyncRefused } from "../../../domain/fleet/anchorErrors.ts"
import type { ExpectedAnchors } from "../../../domain/fleet/anchors.ts"
import { moreTreesOf, type OfferSync } from "../../../domain/fleet/wire/sync.ts"
import { RelayLink } from "../../../services/fleet/agent/RelayLink.ts"
import type { Job } from "../../../services/fleet/agent/Job.ts"
import type { WorkTree } from "../../../services/fleet/agent/WorkTrees.ts"
import { folderInside, refuse } from "../agent/admit.ts"
import { remove } from "./disk.ts"
import { checkFit, empty, ensureRoot, inspect, layOut } from "./layOut.ts"
import { dropHistories, lendRepositories, receiveHistory } from "./lend.ts"
import { anchorFields, mismatched, unlessCancelled } from "./notRun.ts"
import { EMPTY_RECORD, type Held, readRecord, updateRecord } from "./record.ts"
import { setUp } from "./setUp.ts"
import { isOvergrown, receive, type Store, tidy } from "./store.ts"
import type { UserCheckout } from "./userCheckout.ts"

const MAX_RECENT_TREES = 8
/** The slices of a split come one by one, and other runs may come between them. */
const SPLIT_WAIT_MS = 3_600_000

const INHERITED_SETUP =
  "This run has no setup, and used what an earlier run's setup left here, which may be out of date. " +
  "Give that setup again, or start from nothing with --clean."

const isSameAs = (one: Omit<Held, "wantedUntil">) => (other: Held) =>
  one.commit === other.commit && one.tree === other.tree && `${one.moreTrees ?? ""}` === `${other.moreTrees ?? ""}`

const isWhole = ({ wantedUntil }: Held, place: number) => place === 0 || wantedUntil > Date.now()

/** Records what is laid out now, and keeps the store from growing or holding on to deleted files. */
const settle = Effect.fnUntraced(function* (store: Store, latest: Held, deleted: boolean) {
  const record = readRecord(store.folder)
  const isSame = isSameAs(latest)
  const wantedUntil = Math.max(latest.wantedUntil, record.held.find(isSame)?.wantedUntil ?? 0)
  const held = [{ ...latest, wantedUntil }, ...record.held.filter((older) => !isSame(older))].slice(0, MAX_RECENT_TREES)
  const tidyAt = deleted ? 0 : record.tidyAt
  yield* updateRecord(store.folder, () => ({ held, tidyAt }))
  if ((tidyAt ?? Infinity) > Date.now() && !(yield* isOvergrown(store))) return
  const whole = held.filter(isWhole)
  yield* tidy(store, whole, held)
  const again = whole.length > 1 && tidyAt !== null ? Math.max(...whole.map(({ wantedUntil }) => wantedUntil)) : null
  yield* updateRecord(store.folder, () => ({ tidyAt: again }))
})

const bringFiles = Effect.fnUntraced(function* (
  store: Store,
  checkout: UserCheckout,
  { offer }: Job,
  sync: OfferSync,
  expected: ExpectedAnchors,
) {
  const { commit, tree } = expected
  const link = yield* RelayLink
  const download = (pack: string, file: string) =>
    Effect.catch(link.download(pack, file), ({ message }) =>
      refuse("SYNC_FAILED", `Cannot fetch the files from the relay (${message}). Run it again.`),
    )
  const { repositories } = sync
  const version = { commit, tree, moreTrees: moreTreesOf(repositories, tree) }
  const isHere = readRecord(store.folder).held.filter(isWhole).some(isSameAs(version))
  const history = repositories?.history ?? null
  const [packs, historyPack] = history ? [sync.packs.slice(0, 1), sync.packs[1]] : [sync.packs]
  yield* sync.clean ? empty(store) : ensureRoot(store)
  yield* receive(store, commit, yield* checkout.objectsFor(commit), isHere ? [] : packs, download)
  if (history) yield* receiveHistory(store, history, historyPack ? (file) => download(historyPack, file) : undefined)
  const notes = yield* checkFit(store, tree)

  const attempt = Effect.gen(function* () {
    const { deleted, status } = yield* layOut(store, {
      tree,
      collects: Boolean(offer.artifacts?.length),
      shared: !sync.work_tree,
      attributes: repositories?.attributes,
    })
    const lent = yield* lendRepositories(store, expected, repositories)
    return { deleted, lent, ...(yield* inspect(store, expected, status)) }
  })
  const warm = yield* Effect.orElseSucceed(attempt, () => undefined)
  // Whatever a job has done to the files, it is gone in a new checkout.
  const { deleted, lent, ...found } = warm?.anchors.tree === tree ? warm : yield* Effect.andThen(empty(store), attempt)
  yield* settle(store, { ...version, wantedUntil: offer.mode === "split" ? Date.now() + SPLIT_WAIT_MS : 0 }, deleted)
  yield* dropHistories(store, history, deleted)
  return { ...found, notes: [...notes, ...lent] }
})

/** One job at a time may call it, and no job of another run may be using that work tree. */
export const syncedTree = Effect.fn("WorkTrees.sync")(function* (
  store: Store,
  checkout: UserCheckout,
  job: Job,
  sync: OfferSync,
  expected: ExpectedAnchors,
) {
  const laidOut = yield* unlessCancelled(job, bringFiles(store, checkout, job, sync, expected)).pipe(
    Effect.catchTag("UnverifiableAnchor", (error) =>
      Effect.gen(function* () {
        if (error.reason === "GIT_MISSING" || error.reason === "GIT_TOO_OLD") return yield* error
        // Objects that were announced may be gone or damaged, so the next run starts from nothing.
        yield* checkout.setTrusted(false)
        yield* Effect.andThen(
          updateRecord(store.folder, () => EMPTY_RECORD),
          remove(store.gitDir),
        )
        return yield* new SyncRefused({ reason: "SYNC_FAILED", subjects: [error.detail] })
      }),
    ),
  )
  yield* checkout.setTrusted(true)
  const { anchors: before, changed } = laidOut
  if (before.tree !== expected.tree) {
    const message = "The synced files differ from the dispatcher's, so nothing was run."
    return yield* mismatched("tree", { actual: before, paths: changed }, expected, message)
  }

  const project = yield* folderInside(store.root, sync.prefix)
  const inherits = !sync.setup && readRecord(store.folder).setups.length > 0
  const notes = [
    ...laidOut.notes,
    ...(inherits ? [INHERITED_SETUP] : []),
    ...(yield* checkout.notesOn(store, expected.commit)),
  ]
  const findings = { ...anchorFields(before), ...(notes.length > 0 && { notes }) }
  const setup =
    sync.setup &&
    (yield* Effect.catchTag(setUp(store, job, project, sync.setup), "NotRun", (failed) =>
      Effect.fail(new NotRun({ findings: { ...findings, ...failed.findings } })),
    ))
  const afterSetup = setup && (yield* inspect(store, expected))
  if (afterSetup && afterSetup.anchors.tree !== expected.tree) {
    // The next sync puts the files back, and must not then take the setup for done.
    yield* updateRecord(store.folder, () => ({ setups: [] }))
    const message = "Setup changed files of the project, so nothing was run. Make that change on the dispatcher."
    return yield* mismatched("tree", { actual: afterSetup.anchors, paths: afterSetup.changed }, expected, message)
  }

  const after = inspect(store, expected).pipe(
    Effect.map(({ anchors, changed }) => ({
      anchors,
      changed: changed.map((path) => posix.relative(`/${sync.prefix}`, `/${path}`)),
    })),
    Effect.orElseSucceed(() => undefined),
  )
  return { project, before, after, findings: { ...findings, ...(setup && { setup }) } } satisfies WorkTree
})
