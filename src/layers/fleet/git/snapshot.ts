/** Turns a checkout's fingerprint into the tree that travels. */
import { posix } from "node:path"
import * as Effect from "effect/Effect"
import { SyncRefused } from "../../../domain/fleet/anchorErrors.ts"
import { type Anchors, uncommittedOf } from "../../../domain/fleet/anchors.ts"
import { refuseCredentials } from "../../../domain/fleet/snapshot.ts"
import { listed } from "../../../domain/fleet/wording.ts"
import { withScratchIndex } from "./cache.ts"
import type { Checkout } from "./checkout.ts"
import { fingerprint } from "./fingerprint.ts"
import { applyChanges, diffTrees, fields, isSubmodule, listTree } from "./git.ts"
import { stagingMark } from "./seedIndex.ts"

/** A filtered file's blob is a pointer or cipher text: it would arrive with the right id and the wrong content. */
const refuseWhatCannotTravel = Effect.fnUntraced(function* ({ git }: Checkout, tree: string) {
  const entries = yield* listTree(git, tree)
  const submodules = entries.filter(({ mode }) => isSubmodule(mode)).map(({ path }) => path)
  if (submodules.length > 0) return yield* new SyncRefused({ reason: "SYNC_SUBMODULE", subjects: submodules })
  const input = entries.map(({ path }) => `${path}\0`).join("")
  // Otherwise git passes over the attributes files of folders that a sparse checkout leaves out.
  const answers = fields(
    yield* git(["-c", "core.sparseCheckout=false", "check-attr", "-z", "--stdin", "filter"], { input }),
  )
  const filtered = entries
    .filter((_, at) => !/^(unspecified|unset)$/.test(answers[3 * at + 2]!))
    .map(({ path }) => path)
  if (filtered.length > 0) return yield* new SyncRefused({ reason: "SYNC_FILTER", subjects: filtered })
})

const remembered = new WeakMap<Checkout, { readonly staging: string; readonly paths: ReadonlySet<string> }>()

/** The files marked `--skip-worktree` or `--assume-unchanged`, whose edits `git status` does not show. */
const flaggedFiles = Effect.fnUntraced(function* (checkout: Checkout) {
  const staging = stagingMark(checkout)
  const known = remembered.get(checkout)
  if (known?.staging === staging) return known.paths
  const tagged = fields(yield* checkout.git(["ls-files", "-v", "-z"]))
  const paths = new Set(tagged.filter((line) => /^[a-zS]/.test(line)).map((line) => line.slice(2)))
  remembered.set(checkout, { staging, paths })
  return paths
})

export const snapshotOf = Effect.fnUntraced(function* (checkout: Checkout, include: ReadonlyArray<string> | undefined) {
  const { git, prefix } = checkout
  const [{ anchors, plain, status }, flagged] = yield* Effect.all([fingerprint(checkout), flaggedFiles(checkout)], {
    concurrency: 2,
  })
  const shown = (path: string) => posix.relative(`/${prefix}`, `/${path}`)
  const untracked = status.suspects.flatMap(({ path, entry }) => (entry ? [] : [shown(path)]))
  yield* refuseCredentials(untracked, include)

  // People flag a file to keep a local edit, such as a password, to themselves.
  const hidden = status.suspects.flatMap(({ path, entry }) => (entry && flagged.has(path) ? [{ path, entry }] : []))
  const tree =
    hidden.length === 0
      ? anchors.tree
      : yield* withScratchIndex(checkout, (index) => {
          const env = { GIT_INDEX_FILE: index }
          return Effect.andThen(git(["read-tree", anchors.tree], { env }), applyChanges(git, env, hidden, anchors.tree))
        })
  if (!plain || tree !== anchors.tree) yield* refuseWhatCannotTravel(checkout, tree)
  const keptBack = (yield* diffTrees(git, anchors.tree, tree)).map(({ path }) => shown(path))
  const uncommitted =
    tree === anchors.tree ? anchors.uncommitted : uncommittedOf(yield* diffTrees(git, anchors.commit, tree))
  const note =
    `The committed version of ${listed(keptBack)} was sent, not your edit, since git is told to overlook it there. ` +
    "To send it, use `git update-index` with --no-skip-worktree or --no-assume-unchanged."
  return {
    anchors: { ...anchors, tree, uncommitted, dirty: uncommitted.total > 0 } satisfies Anchors,
    newFiles: [...status.stagedNew.map(shown), ...untracked].toSorted(),
    notes: keptBack.length > 0 ? [note] : [],
  }
})
