/** Turns the fingerprints of a checkout and its submodules into what travels. */
import { existsSync } from "node:fs"
import { join, posix } from "node:path"
import * as Effect from "effect/Effect"
import * as Struct from "effect/Struct"
import { SyncRefused, type UnverifiableAnchor } from "../../../domain/fleet/anchorErrors.ts"
import { type Anchors, uncommittedOf } from "../../../domain/fleet/anchors.ts"
import { refuseCredentials } from "../../../domain/fleet/snapshot.ts"
import { moreTreesOf, type Repositories } from "../../../domain/fleet/wire/sync.ts"
import { listed } from "../../../domain/fleet/wording.ts"
import { sha256 } from "../../../domain/sha256.ts"
import type { Snapshot } from "../../../services/fleet/ProjectSource.ts"
import { withScratchIndex } from "./cache.ts"
import type { Checkout, OpenCheckout } from "./checkout.ts"
import { fingerprint } from "./fingerprint.ts"
import { flatTree } from "./flatTree.ts"
import { applyChanges, diffTrees, fields, isSubmodule, listTree } from "./git.ts"
import { type ChosenHistory, historyObjects, historyOf, listRefs } from "./history.ts"
import { filesPack, packOf } from "./packs.ts"
import { stagingMark } from "./seedIndex.ts"

const MAX_HISTORY_BYTES = 256 * 2 ** 20

type Entries = Effect.Success<ReturnType<typeof listTree>>

/** One repository: the checkout's own, or a submodule's. Its paths start at its own root. */
export interface Part {
  readonly checkout: Checkout
  /** Its folder in the whole: empty, or ending in `/`. */
  readonly at: string
  readonly anchors: Anchors
  readonly headTree: string
  readonly history: ChosenHistory
  /** Empty for a checkout's own tree that holds no submodule and no filtered file. */
  readonly entries: Entries
  readonly lfs: Entries
  readonly untracked: ReadonlyArray<string>
  readonly stagedNew: ReadonlyArray<string>
  readonly keptBack: ReadonlyArray<string>
  /** The submodules that are not checked out. */
  readonly absent: ReadonlyArray<string>
}

/** Under any other filter a blob may be cipher text: it would arrive with the right id and the wrong content. */
const lfsFilesAmong = Effect.fnUntraced(function* ({ git }: Checkout, at: string, entries: Entries) {
  const files = entries.filter(({ mode }) => mode.startsWith("100"))
  if (files.length === 0) return []
  const input = files.map(({ path }) => `${path}\0`).join("")
  // Otherwise git passes over the attributes files of folders that a sparse checkout leaves out.
  const answers = fields(
    yield* git(["-c", "core.sparseCheckout=false", "check-attr", "-z", "--stdin", "filter"], { input }),
  )
  const others = files.filter((_, place) => !/^(unspecified|unset|lfs)$/.test(answers[3 * place + 2]!))
  if (others.length > 0)
    return yield* new SyncRefused({ reason: "SYNC_FILTER", subjects: others.map(({ path }) => at + path) })
  return files.filter((_, place) => answers[3 * place + 2] === "lfs")
})

const remembered = new WeakMap<Checkout, { readonly staging: string; readonly paths: ReadonlySet<string> }>()

/** The files marked `--skip-worktree` or `--assume-unchanged`, whose edits `git status` does not show. */
const flaggedFiles = Effect.fnUntraced(function* (checkout: Checkout) {
  const staging = stagingMark(checkout)
  const known = remembered.get(checkout)
  if (known?.staging === staging) return known.paths
  const tagged = (yield* checkout.git(["ls-files", "-v", "-z"])).toString()
  const paths = new Set(Array.from(`\0${tagged}`.matchAll(/\0[a-zS] ([^\0]*)/g), ([, path]) => path!))
  remembered.set(checkout, { staging, paths })
  return paths
})

/** A repository, then each of its submodules with theirs. */
const partsOf = Effect.fnUntraced(function* (
  open: OpenCheckout,
  checkout: Checkout,
  at: string,
): Effect.fn.Return<[Part, ...Array<Part>], SyncRefused | UnverifiableAnchor> {
  const { git, root } = checkout
  const [{ anchors, headTree, plain, status }, flagged, refs] = yield* Effect.all(
    [fingerprint(checkout), flaggedFiles(checkout), listRefs(checkout)],
    { concurrency: 3 },
  )
  const untracked = status.suspects.flatMap(({ path, entry }) => (entry ? [] : [path]))
  // Git would read the config of such a repository, and nobody has said that it belongs to the project.
  const strangers = untracked.filter((path) => path.endsWith("/")).map((path) => at + path.slice(0, -1))
  if (strangers.length > 0) return yield* new SyncRefused({ reason: "SYNC_SUBMODULE", subjects: strangers })

  // People flag a file to keep a local edit, such as a password, to themselves.
  const hidden = status.suspects.flatMap(({ path, entry }) =>
    entry && flagged.has(path) && !isSubmodule(entry) ? [{ path, entry }] : [],
  )
  const tree =
    hidden.length === 0
      ? anchors.tree
      : yield* withScratchIndex(checkout, (index) => {
          const env = { GIT_INDEX_FILE: index }
          return Effect.andThen(git(["read-tree", anchors.tree], { env }), applyChanges(git, env, hidden, anchors.tree))
        })
  const isPlain = plain && tree === anchors.tree
  const entries = isPlain && at === "" ? [] : yield* listTree(git, tree)
  const uncommitted =
    tree === anchors.tree ? anchors.uncommitted : uncommittedOf(yield* diffTrees(git, anchors.commit, tree))
  const submodules = entries.filter(({ mode }) => isSubmodule(mode)).map(({ path }) => path)
  const present = submodules.filter((path) => existsSync(join(root, path, ".git")))
  const part: Part = {
    checkout,
    at,
    anchors: { ...anchors, tree, uncommitted },
    headTree,
    history: yield* historyOf(checkout, anchors, refs, at !== ""),
    entries,
    lfs: isPlain ? [] : yield* lfsFilesAmong(checkout, at, entries),
    untracked,
    stagedNew: status.stagedNew,
    keptBack: (yield* diffTrees(git, anchors.tree, tree)).map(({ path }) => path),
    absent: submodules.filter((path) => !present.includes(path)),
  }
  const partsIn = Effect.fnUntraced(function* (path: string) {
    const inner = yield* open(join(root, path))
    // Its `.git` is no repository, or names another folder as its files.
    if (inner.prefix !== "" || !existsSync(join(inner.root, ".git")) || join(inner.root) !== inner.directory)
      return yield* new SyncRefused({ reason: "SYNC_SUBMODULE", subjects: [at + path] })
    return yield* partsOf(open, inner, `${at}${path}/`)
  })
  return [part, ...(yield* Effect.forEach(present, partsIn, { concurrency: 4 })).flat()]
})

const repositoriesOf = (parts: ReadonlyArray<Part>, attributes: string): Repositories => {
  const list = parts.map(({ at, anchors: { commit, tree, branch }, headTree, history }) => ({
    folder: at,
    commit,
    tree,
    head_tree: headTree,
    branch: Object.keys(history.refs).find((name) => name === `refs/heads/${branch}`) ?? null,
    ...Struct.pick(history, ["refs", "links", "shallow", "abbrev"]),
  }))
  const { commit } = list[0]!
  const ids = list.flatMap(({ commit, refs, shallow }) => [commit, ...Object.values(refs), "/", ...shallow])
  const isOnlyHead = list[0]!.shallow.includes(commit) && ids.every((id) => id === commit || id === "/")
  return { list, attributes, history: isOnlyHead ? null : sha256(ids.join()).slice(0, commit.length) }
}

export const snapshotOf = Effect.fnUntraced(function* (
  open: OpenCheckout,
  checkout: Checkout,
  include: ReadonlyArray<string> | undefined,
) {
  const parts = yield* partsOf(open, checkout, "")
  const shown = (path: string) => posix.relative(`/${checkout.prefix}`, `/${path}`)
  const all = (key: "untracked" | "stagedNew" | "keptBack" | "absent") =>
    parts.flatMap((part) => part[key].map((path) => shown(part.at + path)))
  yield* refuseCredentials(all("untracked"), include)

  const { tree, git, attributes, missing } = yield* flatTree(parts)
  const total = parts.reduce((sum, { anchors }) => sum + anchors.uncommitted.total, 0)
  const changes = parts.flatMap(({ at, anchors }) =>
    anchors.uncommitted.changes.map(({ path, entry }) => ({ path: at + path, entry })),
  )
  const anchors: Anchors = {
    ...parts[0].anchors,
    tree,
    uncommitted: { ...uncommittedOf(changes), total },
    dirty: total > 0,
  }
  const repositories = repositoriesOf(parts, attributes)
  const noteOn = (paths: ReadonlyArray<string>, note: (list: string) => string) =>
    paths.length > 0 ? [note(listed(paths))] : []
  return {
    anchors,
    newFiles: [...all("stagedNew"), ...all("untracked")].toSorted(),
    notes: [
      ...noteOn(
        all("keptBack"),
        (paths) =>
          `The committed version of ${paths} was sent, not your edit, since git is told to overlook it there. ` +
          "To send it, use `git update-index` with --no-skip-worktree or --no-assume-unchanged.",
      ),
      ...noteOn(
        all("absent"),
        (paths) => `The submodule ${paths} is empty, as it is here. To send it, run \`git submodule update --init\`.`,
      ),
      ...noteOn(
        missing.map(shown),
        (paths) =>
          `Only the Git LFS pointer of ${paths} was sent, since its content is not here. Run \`git lfs pull\`.`,
      ),
      ...noteOn(
        parts[0].history.lacks,
        (names) =>
          `The history back to ${names} is too long to send or cannot be read, so git does not find that in the copy.`,
      ),
    ],
    pack: (haves, maxBytes) => filesPack(git, anchors, moreTreesOf(repositories, tree), haves, maxBytes),
    repositories,
    historyPack: yield* Effect.cached(
      Effect.forEach(parts, ({ checkout, anchors, history }) => historyObjects(checkout, anchors.commit, history)).pipe(
        Effect.flatMap((objects) => packOf(git, objects.flat(), MAX_HISTORY_BYTES)),
        Effect.withSpan("Snapshot.historyPack"),
      ),
    ),
  } satisfies Partial<Snapshot>
})
