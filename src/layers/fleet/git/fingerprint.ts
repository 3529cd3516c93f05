/**
 * The tree id of `read-tree HEAD`, `add -A`, `write-tree` on a new index, without reading every file each time.
 *
 * A private index that always equals HEAD keeps the files' times between calls. `git status` against it names the few
 * paths that may differ, and only those are added. The user's index is never read, so nothing staged or
 * flagged there can matter. Calls work on copies and publish by rename, so processes share the cache with no lock.
 */
import { readFileSync, rmSync, statSync } from "node:fs"
import { join } from "node:path"
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { UnverifiableAnchor } from "../../../domain/fleet/anchorErrors.ts"
import { type Anchors, MAX_LISTED_CHANGES, Uncommitted } from "../../../domain/fleet/anchors.ts"
import { sha256 } from "../../../domain/sha256.ts"
import { renameInsisting, replaceFile } from "../durableFile.ts"
import { addFiles } from "./addFiles.ts"
import { type Checkout, inCache, withScratchIndex } from "./checkout.ts"
import { conversionRules, isAttributesFile, lineEndings } from "./conversionRules.ts"
import { isSubmodule } from "./git.ts"
import { forgetConfig, isOn, readConfig } from "./gitConfig.ts"
import { copyIndex, distrustBackdatedEntries } from "./indexFile.ts"
import { likelyHead, Seeded, seedIndex } from "./seedIndex.ts"
import { readStatus } from "./status.ts"
import { markOfAll, markSuspects } from "./suspects.ts"

const Kept = Schema.Struct({
  ...Seeded.fields,
  /** Null until the index has recorded any times. */
  rules: Schema.NullOr(Schema.String),
  last: Schema.NullOr(Schema.Struct({ files: Schema.String, tree: Schema.String, uncommitted: Uncommitted })),
})
type Kept = typeof Kept.Type
const decodeKept = Schema.decodeUnknownSync(Schema.fromJsonString(Kept))

const MAX_SCANS = 5

const keptFile = (checkout: Checkout) => join(checkout.cache, "kept-1.json")
const keptIndex = (checkout: Checkout, kept: Kept) =>
  join(checkout.cache, `index-${sha256(`${kept.seed} ${kept.rules}`).slice(0, 16)}`)

const loadKept = (checkout: Checkout, index: string) =>
  Effect.promise(async () => {
    try {
      const kept = decodeKept(readFileSync(keptFile(checkout), "utf8"))
      await copyIndex(keptIndex(checkout, kept), index)
      return kept
    } catch {
      return undefined
    }
  })

const scan = Effect.fnUntraced(function* (
  checkout: Checkout,
  index: string,
  loaded: Kept | undefined,
  baseline?: string,
) {
  const seeded = (head: string | undefined, rules: string | null) =>
    Effect.map(
      seedIndex(checkout, index, { head, baseline, before: loaded, afresh: rules === null }),
      (seeded): Kept => ({ ...seeded, rules, last: null }),
    )
  const head = likelyHead(checkout)
  let kept =
    loaded && loaded.seed === (baseline ?? loaded.headTree) && loaded.commit === (head ?? loaded.commit)
      ? loaded
      : yield* seeded(head, loaded?.rules ?? null)
  for (let round = 0; round < MAX_SCANS; round++) {
    const [status, config] = yield* Effect.all([readStatus(checkout.git, index), readConfig(checkout)], {
      concurrency: 2,
    })
    const attributeFiles = [
      ...Object.keys(kept.attributes),
      ...status.suspects.map(({ path }) => path),
      ...status.ignored,
    ]
    const rules = conversionRules(
      checkout,
      config,
      attributeFiles.filter(isAttributesFile),
      JSON.stringify(kept.attributes),
    )
    const rulesHeld = kept.rules === null || kept.rules === rules.hash
    if (rulesHeld && status.commit === kept.commit)
      return { status, config, rules, kept: { ...kept, rules: rules.hash } }
    kept = yield* seeded(undefined, rulesHeld ? rules.hash : null)
  }
  const detail = "HEAD or the git config keeps changing"
  return yield* new UnverifiableAnchor({ directory: checkout.directory, reason: "ANCHOR_COLLECTION_FAILED", detail })
})

const measure = Effect.fnUntraced(function* (
  checkout: Checkout,
  index: string,
  loaded: Kept | undefined,
  baseline?: string,
) {
  const { directory } = checkout
  const startedAt = Date.now()
  const version = () => {
    const found = statSync(index, { throwIfNoEntry: false })
    return `${found?.ino} ${found?.mtimeMs}`
  }
  const before = version()
  const { status, config, rules, kept } = yield* scan(checkout, index, loaded, baseline)

  if (version() !== before) {
    yield* Effect.tryPromise({
      try: async () => {
        await distrustBackdatedEntries(index, startedAt, kept.seed.length / 2)
        await copyIndex(index, `${index}.keep`)
        renameInsisting(`${index}.keep`, keptIndex(checkout, kept))
      },
      catch: (error) => new UnverifiableAnchor({ directory, reason: "TEMP_INDEX_FAILED", detail: String(error) }),
    })
  }

  // In a sparse checkout, only a whole `add -A` knows which missing files count as present.
  const marked = isOn(config, "core.sparsecheckout") ? undefined : markSuspects(checkout, status.suspects)
  const files = marked && markOfAll(checkout, marked)
  const scanned = { ...kept, config, rules, suspects: status.suspects }
  const { tree, uncommitted } =
    kept.last !== null && kept.last.files === files
      ? kept.last
      : yield* Effect.map(addFiles(checkout, index, scanned, marked, !loaded), ({ tree, changes }) => ({
          tree,
          uncommitted: { changes: changes.slice(0, MAX_LISTED_CHANGES), total: changes.length },
        }))

  const next = { ...kept, last: files === undefined ? null : { files, tree, uncommitted } }
  yield* inCache(directory, () => {
    if (JSON.stringify(next) !== JSON.stringify(loaded)) {
      replaceFile(keptFile(checkout), JSON.stringify(next), { flush: false })
    }
    if (loaded && keptIndex(checkout, loaded) !== keptIndex(checkout, next)) {
      rmSync(keptIndex(checkout, loaded), { force: true })
    }
  })
  const { commit, branch } = status
  const anchors: Anchors = {
    commit,
    tree,
    branch,
    dirty: tree !== kept.headTree,
    uncommitted,
    lineEndings: lineEndings(config),
  }
  const { changes, total } = uncommitted
  const plain =
    rules.onlyLineEndings &&
    !kept.hasSubmodules &&
    changes.length === total &&
    !changes.some(({ entry }) => isSubmodule(entry))
  return { anchors, plain, untracked: status.suspects.flatMap(({ path, entry }) => (entry ? [] : [path])) }
})

export interface Fingerprint {
  readonly anchors: Anchors
  /** The tree is sure to hold no submodule and no file that git filters. */
  readonly plain: boolean
  readonly untracked: ReadonlyArray<string>
}

/** With `cold`, every file is read again and no short cut is taken. */
export const fingerprint = (
  checkout: Checkout,
  { baseline, cold = false }: { readonly baseline?: string | undefined; readonly cold?: boolean },
): Effect.Effect<Fingerprint, UnverifiableAnchor> =>
  withScratchIndex(
    checkout,
    Effect.fnUntraced(function* (index) {
      if (cold) forgetConfig(checkout)
      const loaded = cold ? undefined : yield* loadKept(checkout, index)
      return yield* measure(checkout, index, loaded, baseline).pipe(
        // What we kept may be damaged, or name objects that the user has since pruned.
        Effect.catchIf(
          (error) => loaded !== undefined && error.reason === "ANCHOR_COLLECTION_FAILED",
          () => measure(checkout, index, undefined, baseline),
        ),
      )
    }),
  )
