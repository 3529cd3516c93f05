/**
 * The tree id that `git add -A` and `write-tree` would give if they read every file, without reading them each time.
 *
 * A private index that equals what is staged keeps the files' times between calls. `git status` against it names the
 * few paths that may differ, and only those are added. Nothing flagged in the user's index can hide an edit. Calls work
 * on copies and publish by rename, so processes share the cache with no lock.
 */
import { rmSync, statSync } from "node:fs"
import { join } from "node:path"
import * as Effect from "effect/Effect"
import * as Option from "effect/Option"
import * as Schema from "effect/Schema"
import { UnverifiableAnchor } from "../../../domain/fleet/anchorErrors.ts"
import { type Anchors, Uncommitted, uncommittedOf } from "../../../domain/fleet/anchors.ts"
import { sha256 } from "../../../domain/sha256.ts"
import { renameInsisting, replaceFile } from "../../replaceFile.ts"
import { addFiles } from "./addFiles.ts"
import { inCache, pruneObjects, TREES_BETWEEN_PRUNES, withScratchIndex } from "./cache.ts"
import type { Checkout } from "./checkout.ts"
import { conversionRules, isAttributesFile, lineEndings } from "./conversionRules.ts"
import { diffTrees, isSubmodule } from "./git.ts"
import { contentOf, forgetConfig, isOn, readConfig } from "./gitConfig.ts"
import { copyIndex, distrustBackdatedEntries } from "./indexFile.ts"
import { likelyHead, Seeded, seedIndex, stagingMark } from "./seedIndex.ts"
import { readStatus, type Status } from "./status.ts"
import { markOfAll, markSuspects } from "./suspects.ts"

const Kept = Schema.Struct({
  ...Seeded.fields,
  /** Null until the index has recorded any times. */
  rules: Schema.NullOr(Schema.String),
  last: Schema.NullOr(Schema.Struct({ files: Schema.String, tree: Schema.String, uncommitted: Uncommitted })),
  /** The trees that were made since the cache's objects were pruned, and when that was. */
  trees: Schema.Array(Schema.String),
  prunedAt: Schema.Finite,
})
type Kept = typeof Kept.Type
const decodeKept = Schema.decodeUnknownOption(Schema.fromJsonString(Kept))

const MAX_SCANS = 5

const keptFile = (checkout: Checkout) => join(checkout.cache, "kept-2.json")
const keptIndex = (checkout: Checkout, kept: Kept) =>
  join(checkout.cache, `index-${sha256(`${kept.seed} ${kept.rules}`).slice(0, 16)}`)

const readKept = (checkout: Checkout) => Option.getOrUndefined(decodeKept(contentOf(keptFile(checkout), "utf8")))

/** What was kept, with its index copied to `index`. */
const loadKept = (checkout: Checkout, index: string) =>
  inCache(checkout.directory, () => {
    const kept = readKept(checkout)
    if (kept) copyIndex(keptIndex(checkout, kept), index)
    return kept
  }).pipe(Effect.orElseSucceed(() => undefined))

/** Brings the index up to date with HEAD, the staged files and the conversion rules, and holds the files against it. */
const scan = Effect.fnUntraced(function* (checkout: Checkout, index: string, loaded: Kept | undefined) {
  const seeded = (head: string | undefined, before: Kept | undefined, rules: string | null) =>
    Effect.map(seedIndex(checkout, index, { head, before, afresh: rules === null }), (seeded): Kept => {
      const isSame = rules !== null && before?.seed === seeded.seed && before.commit === seeded.commit
      const { trees = [], prunedAt = Date.now() } = before ?? readKept(checkout) ?? {}
      return { ...seeded, trees, prunedAt, rules, last: isSame ? before.last : null }
    })
  const head = likelyHead(checkout)
  let kept =
    loaded?.staging === stagingMark(checkout) && loaded.commit === (head ?? loaded.commit)
      ? loaded
      : yield* seeded(head, loaded, loaded?.rules ?? null)
  for (let round = 0; round < MAX_SCANS; round++) {
    const [status, config] = yield* Effect.all([readStatus(checkout.git, index), readConfig(checkout)], {
      concurrency: 2,
    })
    const files = [...Object.keys(kept.attributes), ...status.suspects.map(({ path }) => path), ...status.ignored]
    const rules = conversionRules(checkout, config, files.filter(isAttributesFile), JSON.stringify(kept.attributes))
    const rulesHeld = kept.rules === null || kept.rules === rules.hash
    if (rulesHeld && status.commit === kept.commit)
      return { status, config, rules, kept: { ...kept, rules: rules.hash } }
    kept = yield* seeded(undefined, kept, rulesHeld ? rules.hash : null)
  }
  const detail = "HEAD or the git config keeps changing"
  return yield* new UnverifiableAnchor({ directory: checkout.directory, reason: "ANCHOR_COLLECTION_FAILED", detail })
})

const keep = Effect.fnUntraced(function* (checkout: Checkout, previous: Kept | undefined, kept: Kept, tree: string) {
  const trees = [...new Set([...kept.trees, kept.seed, tree])]
  const prunes = trees.length > TREES_BETWEEN_PRUNES
  const next = prunes ? { ...kept, trees: [kept.seed, tree], prunedAt: Date.now() } : { ...kept, trees }
  if (prunes) yield* Effect.ignore(pruneObjects(checkout, trees, kept.prunedAt))
  yield* inCache(checkout.directory, () => {
    const text = JSON.stringify(next)
    if (text !== JSON.stringify(previous)) replaceFile(keptFile(checkout), text, { flush: false })
    if (previous && keptIndex(checkout, previous) !== keptIndex(checkout, next))
      rmSync(keptIndex(checkout, previous), { force: true })
  })
})

const measure = Effect.fnUntraced(function* (checkout: Checkout, index: string, loaded: Kept | undefined) {
  const startedAt = Date.now()
  const version = () => {
    const found = statSync(index, { throwIfNoEntry: false })
    return `${found?.ino} ${found?.mtimeMs}`
  }
  const before = version()
  const { status, config, rules, kept } = yield* scan(checkout, index, loaded)
  const { commit, branch, suspects } = status
  if (version() !== before) {
    yield* inCache(checkout.directory, () => {
      distrustBackdatedEntries(index, startedAt, kept.seed.length / 2)
      copyIndex(index, `${index}.keep`)
      renameInsisting(`${index}.keep`, keptIndex(checkout, kept))
    })
  }

  // In a sparse checkout, only a whole `add -A` knows which missing files count as present.
  const marked = isOn(config, "core.sparsecheckout") ? undefined : markSuspects(checkout, suspects)
  const files = marked && markOfAll(marked)
  const added = Effect.gen(function* () {
    const { tree, changes } = yield* addFiles(checkout, index, { ...kept, config, rules, suspects }, marked, !loaded)
    const sinceHead = kept.seed === kept.headTree ? changes : yield* diffTrees(checkout.git, kept.headTree, tree)
    return { tree, uncommitted: uncommittedOf(sinceHead) }
  })
  const { tree, uncommitted } = kept.last !== null && kept.last.files === files ? kept.last : yield* added
  yield* keep(
    checkout,
    loaded ?? readKept(checkout),
    { ...kept, last: files === undefined ? null : { files, tree, uncommitted } },
    tree,
  )

  const { changes, total } = uncommitted
  const hasSubmodules = kept.hasSubmodules || changes.length < total || changes.some(({ entry }) => isSubmodule(entry))
  return {
    anchors: { commit, tree, branch, dirty: tree !== kept.headTree, uncommitted, lineEndings: lineEndings(config) },
    headTree: kept.headTree,
    plain: rules.onlyLineEndings && !hasSubmodules,
    status,
  } satisfies Fingerprint
})

export interface Fingerprint {
  readonly anchors: Anchors
  readonly headTree: string
  /** The tree is sure to hold no submodule and no file that git filters. */
  readonly plain: boolean
  readonly status: Status
}

/** With `cold`, every file is read again and no short cut is taken. */
export const fingerprint = (
  checkout: Checkout,
  { cold = false } = {},
): Effect.Effect<Fingerprint, UnverifiableAnchor> =>
  withScratchIndex(
    checkout,
    Effect.fnUntraced(function* (index) {
      if (cold) forgetConfig(checkout)
      const loaded = cold ? undefined : yield* loadKept(checkout, index)
      return yield* measure(checkout, index, loaded).pipe(
        // What we kept may be damaged, or name objects that the user has since pruned.
        Effect.catchIf(
          (error) => loaded !== undefined && error.reason === "ANCHOR_COLLECTION_FAILED",
          () => measure(checkout, index, undefined),
        ),
      )
    }),
  )
