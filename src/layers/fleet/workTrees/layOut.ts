/** Makes a work tree's files equal a tree, and tells what they have become since. */
import { lstatSync, mkdirSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import * as Effect from "effect/Effect"
import { SyncRefused } from "../../../domain/fleet/anchorErrors.ts"
import type { Anchors, ExpectedAnchors } from "../../../domain/fleet/anchors.ts"
import { isManifest, stillDone } from "../../../domain/fleet/setup.ts"
import { listed } from "../../../domain/fleet/wording.ts"
import { onWindows } from "../../findProgram.ts"
import { caseClashes } from "../git/caseClashes.ts"
import { isAttributesFile } from "../git/conversionRules.ts"
import { addAll, diffTrees, listTree } from "../git/git.ts"
import { contentOf } from "../git/gitConfig.ts"
import { copyIndex } from "../git/indexFile.ts"
import { likelyHead } from "../git/seedIndex.ts"
import { readStatus, type Status } from "../git/status.ts"
import { onDisk, remove, unlockFolders } from "./disk.ts"
import { readRecord, updateRecord } from "./record.ts"
import type { Store } from "./store.ts"
import { holdsDependencies, ignoreWhatSetupMade, isCache, madeBy, removeUntracked } from "./untracked.ts"

/** A job may have deleted the folder, or put a link in its place. */
export const ensureRoot = Effect.fnUntraced(function* ({ root, index }: Store) {
  if (yield* onDisk(() => lstatSync(root, { throwIfNoEntry: false })?.isDirectory())) {
    return void (yield* onDisk(() => unlockFolders(root, () => true)))
  }
  yield* Effect.forEach([root, index], remove)
  yield* onDisk(() => mkdirSync(root))
})

/** Leaves only the store's objects. */
export const empty = Effect.fnUntraced(function* (store: Store) {
  yield* updateRecord(store.folder, () => ({ setups: [] }))
  yield* Effect.andThen(remove(store.root), ensureRoot(store))
})

/** Refuses a tree that this file system cannot hold, and gives notes on one that it holds only roughly. */
export const checkFit = Effect.fnUntraced(function* ({ git, abilities }: Store, tree: string) {
  if (abilities.symlinks && abilities.case_sensitive_fs) return []
  const entries = yield* listTree(git, tree)
  const clashes = abilities.case_sensitive_fs ? [] : caseClashes(entries.map(({ path }) => path))
  if (clashes.length > 0) return yield* new SyncRefused({ reason: "SYNC_CASE_CLASH", subjects: clashes })
  const links = abilities.symlinks ? [] : entries.filter(({ mode }) => mode === "120000").map(({ path }) => path)
  if (links.length === 0) return []
  return [
    "This machine cannot make symbolic links, so, as in any checkout here, each is a file that holds its target's name: " +
      `${listed(links)}. On Windows, Developer Mode allows links.`,
  ]
})

/**
 * Most commands leave the project's files alone. Then only those of the edit need writing, and the one look at all of
 * them is the status that proves it, which this gives. Undefined when more is needed.
 */
const changeOnly = Effect.fnUntraced(
  function* ({ git, index }: Store, tree: string) {
    yield* git(["read-tree", "-m", "-u", tree])
    // A status shows no empty folder.
    const [status, litter] = yield* Effect.all([readStatus(git, index), git(["clean", "-ffdn"])], { concurrency: 2 })
    return status.suspects.length + litter.length === 0 ? status : undefined
  },
  Effect.orElseSucceed(() => undefined),
)

export interface Laying {
  readonly tree: string
  /** The run collects files, so none may be an earlier run's. */
  readonly collects: boolean
  /** The work tree is shared by all projects whose dispatcher names none. */
  readonly shared: boolean
  /** They win over those of the tree's own files. */
  readonly attributes?: string | undefined
}

/**
 * Ignored files stay, so that builds are warm, unless they could pass for this run's own. Says whether a file was
 * deleted since the last sync, and gives the status of the files if it has had to read it.
 */
export const layOut = Effect.fn("WorkTrees.layOut")(function* (
  store: Store,
  { tree, collects, shared, attributes = "" }: Laying,
) {
  const { git, root, folder } = store
  const { held, setups } = readRecord(folder)
  const changes = held[0] && (yield* Effect.orElseSucceed(diffTrees(git, held[0].tree, tree), () => undefined))
  const changed = changes?.map(({ path }) => path) ?? []
  const attributesFile = join(store.gitDir, "info", "attributes")
  // Then the submodules are others, and a folder may have a `.git` that it should not.
  const hasOtherAttributes = (contentOf(attributesFile, "utf8") ?? "") !== attributes
  const startsOver = !changes || hasOtherAttributes || (shared && changed.some(isManifest))
  if (startsOver) yield* empty(store)
  if (hasOtherAttributes) yield* onDisk(() => writeFileSync(attributesFile, attributes))

  const installed = new Set(madeBy(setups).map((path) => join(root, path)))
  const isKept = (file: string) => installed.has(file) || holdsDependencies(file) || isCache(file)
  const wasLocked = yield* onDisk(() => unlockFolders(root, isKept))
  // Before any file changes, so that a sync which is stopped half way leaves no setup that seems up to date.
  if (setups.length > 0)
    yield* updateRecord(folder, ({ setups }) => ({ setups: setups.map((setup) => stillDone(setup, changed)) }))

  const done = readRecord(folder).setups
  yield* ignoreWhatSetupMade(store, done)
  const hasOtherRules = !startsOver && changed.some(isAttributesFile)
  const status = startsOver || hasOtherRules ? undefined : yield* changeOnly(store, tree)
  const checkOut = git(["read-tree", "--reset", "-u", tree])
  if (!status) yield* checkOut
  // Git does not rewrite a file whose line endings alone should now differ.
  if (hasOtherRules) yield* Effect.andThen(remove(store.index), checkOut)
  if (!status) yield* git(["clean", "-ffdq"])

  // A build does not take back what it made of a source that is gone.
  const deleted = changes?.some(({ entry }) => entry === null) ?? true
  if (changes && (deleted || collects || wasLocked)) {
    yield* removeUntracked(store, done, (_, file) => !holdsDependencies(file) && !isCache(file))
  }
  return { deleted: changes !== undefined && deleted, status }
})

/** What the files are now, and the paths, from the root, where they differ from the tree that was laid out. */
export const inspect = Effect.fn("WorkTrees.inspect")(function* (
  store: Store,
  laidOut: ExpectedAnchors,
  known?: Status,
) {
  const { git, gitDir, root, index } = store
  const { suspects, staged } = known ?? (yield* readStatus(git, index))
  // What a job wrote goes into objects of its own, which are not kept.
  const scratch = join(gitDir, "scratch")
  const env = { GIT_INDEX_FILE: join(scratch, "index"), GIT_OBJECT_DIRECTORY: scratch }
  const { tree, changes } =
    suspects.length === 0
      ? { tree: laidOut.tree, changes: [] }
      : yield* Effect.gen(function* () {
          yield* remove(scratch)
          yield* onDisk(() => {
            mkdirSync(join(scratch, "info"), { recursive: true })
            writeFileSync(join(scratch, "info", "alternates"), `${join(gitDir, "objects")}\n`)
            copyIndex(index, env.GIT_INDEX_FILE)
          })
          return yield* addAll(git, env, laidOut.tree)
        }).pipe(Effect.ensuring(Effect.ignore(remove(scratch))))
  const anchors: Anchors = {
    commit: likelyHead({ head: join(root, ".git", "HEAD"), commonDir: join(root, ".git") }) ?? laidOut.commit,
    tree,
    branch: null,
    // The index holds a submodule as files, and so always differs from such a commit.
    dirty: (laidOut.uncommitted ? laidOut.uncommitted.total > 0 : staged) || changes.length > 0,
    uncommitted: laidOut.uncommitted ?? { changes: [], total: 0 },
    lineEndings: onWindows ? "crlf" : "lf",
  }
  return { anchors, changed: changes.map(({ path }) => path) }
})
