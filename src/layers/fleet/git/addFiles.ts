import { statSync } from "node:fs"
import { join } from "node:path"
import * as Effect from "effect/Effect"
import type { PathChange } from "../../../domain/fleet/anchors.ts"
import { isRegularFile } from "../../isFile.ts"
import { caseClashes } from "./caseClashes.ts"
import { type Checkout, inCache } from "./checkout.ts"
import { isAttributesFile } from "./conversionRules.ts"
import { diffTrees, lines } from "./git.ts"
import { isOn } from "./gitConfig.ts"
import { patchTree, readFolders } from "./patchTree.ts"
import { type Scanned, storeFiles } from "./storeFiles.ts"
import { isGone, type Marked } from "./suspects.ts"

/** The tree of all files, by the recipe itself. `index` equals `seed`, and is used up. */
const addAll = Effect.fnUntraced(function* ({ git }: Checkout, index: string, seed: string) {
  const env = { GIT_INDEX_FILE: index }
  yield* git(["add", "-A"], { env })
  const [tree = ""] = lines(yield* git(["write-tree"], { env }))
  return { tree, changes: yield* diffTrees(git, seed, tree) }
})

/** `MODE ID` by mark and path. */
type Added = ReadonlyMap<string, string>
const remembered = new WeakMap<object, { readonly under: string; readonly added: Added }>()
const keyOf = ({ mark, path }: Marked) => `${mark}\0${path}`

/**
 * The same tree at a cost that does not grow with the project: only suspects that changed since `added` are read, and
 * the result is patched into `seed`. Undefined when it takes `addAll`.
 */
const addSuspects = Effect.fnUntraced(
  function* (checkout: Checkout, scanned: Scanned, suspects: ReadonlyArray<Marked>, added: Added) {
    const { seed, config } = scanned
    const paths = suspects.map(({ path }) => path)
    const unread = suspects.filter((file) => !added.has(keyOf(file)) && (!isGone(file) || file.found !== undefined))
    if (isOn(config, "core.ignorecase") && caseClashes(paths).length > 0) return undefined
    const [read, folders] = yield* Effect.all(
      [storeFiles(checkout, scanned, unread), readFolders(checkout, seed, paths)],
      { concurrency: 2 },
    )
    if (read === undefined) return undefined
    const before = new Map(suspects.map(({ path, entry }) => [path, entry]))
    const after = new Map(read)
    for (const file of suspects) if (added.has(keyOf(file))) after.set(file.path, added.get(keyOf(file))!)
    const changes = [...new Set([...before.keys(), ...after.keys()])]
      .toSorted()
      .filter((path) => before.get(path) !== after.get(path))
      .map((path): PathChange => ({ path, entry: after.get(path) ?? null }))
    const tree = changes.length === 0 ? seed : yield* patchTree(checkout, seed, folders, changes)
    return tree === undefined ? undefined : { tree, changes }
  },
  // Git refuses some paths by name, such as one in an ignored folder, that it takes in a whole scan.
  Effect.orElseSucceed(() => undefined),
)

/**
 * The tree that `git add -A` would make of `index`, which is used up, and how it differs from the seed. `marked` is
 * undefined where the files' times cannot be used; with `whole`, no short cut is taken.
 */
export const addFiles = Effect.fnUntraced(function* (
  checkout: Checkout,
  index: string,
  scanned: Scanned,
  marked: ReadonlyArray<Marked> | undefined,
  whole: boolean,
) {
  const { seed, suspects, config, rules } = scanned
  if (suspects.length === 0) return { tree: seed, changes: [] }
  // `status` goes by the committed text of a deleted attributes file and `add` does not, so no file can be passed over.
  const rulesDeleted =
    !isOn(config, "core.sparsecheckout") &&
    suspects.some(({ path }) => isAttributesFile(path) && !isRegularFile(join(checkout.root, path)))
  if (rulesDeleted) yield* checkout.git(["read-tree", seed], { env: { GIT_INDEX_FILE: index } })
  if (rulesDeleted || !marked) return yield* addAll(checkout, index, seed)

  // The blobs must still be there, so a cache that was deleted and made anew counts as another.
  const { ino, birthtimeMs } = yield* inCache(checkout.directory, () => statSync(checkout.scratch))
  const under = `${seed} ${rules.hash} ${checkout.scratch} ${ino} ${birthtimeMs}`
  const known = remembered.get(checkout.memory)
  const patched = whole
    ? undefined
    : yield* addSuspects(checkout, scanned, marked, known?.under === under ? known.added : new Map())
  const outcome = patched ?? (yield* addAll(checkout, index, seed))

  const changed = new Map(outcome.changes.map(({ path, entry }) => [path, entry]))
  const added = new Map<string, string>()
  for (const file of marked) {
    const entry = changed.has(file.path) ? changed.get(file.path) : file.entry
    if (entry && file.found && file.mark !== undefined) added.set(keyOf(file), entry)
  }
  remembered.set(checkout.memory, { under, added })
  return outcome
})
