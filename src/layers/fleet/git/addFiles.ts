import { join } from "node:path"
import * as Effect from "effect/Effect"
import type { PathChange } from "../../../domain/fleet/anchors.ts"
import { isRegularFile } from "../../isFile.ts"
import { caseClashes } from "./caseClashes.ts"
import type { Checkout } from "./checkout.ts"
import { isAttributesFile } from "./conversionRules.ts"
import { addAll } from "./git.ts"
import { isOn } from "./gitConfig.ts"
import { patchTree, readFolders } from "./patchTree.ts"
import type { Suspect } from "./status.ts"
import { type Scanned, storeFiles } from "./storeFiles.ts"
import { isGone, type Marked } from "./suspects.ts"

/** `MODE ID` by mark and path. */
type Added = ReadonlyMap<string, string>
const remembered = new WeakMap<Checkout, { readonly under: string; readonly added: Added }>()
const keyOf = ({ mark, path }: Marked) => `${mark}\0${path}`

/** Only suspects that changed since `added` are read, and the result is patched into `seed`. Undefined when it cannot be. */
const addSuspects = Effect.fnUntraced(
  function* (checkout: Checkout, scanned: Scanned, suspects: ReadonlyArray<Marked>, added: Added) {
    const { seed, config } = scanned
    const paths = suspects.map(({ path }) => path)
    const unread = suspects.filter((file) => !added.has(keyOf(file)) && (!isGone(file) || file.found !== undefined))
    if (isOn(config, "core.ignorecase") && caseClashes(paths).length > 0) return undefined
    const [after, folders] = yield* Effect.all(
      [storeFiles(checkout, scanned, unread), readFolders(checkout, seed, paths)],
      { concurrency: 2 },
    )
    if (after === undefined) return undefined
    const changes = suspects
      .map((file) => ({ file, entry: added.get(keyOf(file)) ?? after.get(file.path) }))
      .filter(({ file, entry }) => file.entry !== entry)
      .map(({ file, entry }): PathChange => ({ path: file.path, entry: entry ?? null }))
      .toSorted((a, b) => (a.path < b.path ? -1 : 1))
    const tree = changes.length === 0 ? seed : yield* patchTree(checkout, seed, folders, changes)
    return tree === undefined ? undefined : { tree, changes }
  },
  Effect.orElseSucceed(() => undefined),
)

/**
 * The tree that `git add -A` would make of `index`, which is used up, and how it differs from the seed. `marked` is
 * undefined where the files' times cannot be used; with `whole`, no short cut is taken.
 */
export const addFiles = Effect.fnUntraced(function* (
  checkout: Checkout,
  index: string,
  scanned: Scanned & { readonly suspects: ReadonlyArray<Suspect>; readonly prunedAt: number },
  marked: ReadonlyArray<Marked> | undefined,
  whole: boolean,
) {
  const { seed, suspects, config, rules, prunedAt } = scanned
  if (suspects.length === 0) return { tree: seed, changes: [] }
  const env = { GIT_INDEX_FILE: index }
  // `status` goes by the committed text of a deleted attributes file and `add` does not, so no file can be passed over.
  const rulesDeleted =
    !isOn(config, "core.sparsecheckout") &&
    suspects.some(({ path }) => isAttributesFile(path) && !isRegularFile(join(checkout.root, path)))
  if (rulesDeleted) yield* checkout.git(["read-tree", seed], { env })
  if (rulesDeleted || !marked) return yield* addAll(checkout.git, env, seed)

  const under = `${seed} ${rules.hash} ${prunedAt}`
  const known = remembered.get(checkout)
  const patched = whole
    ? undefined
    : yield* addSuspects(checkout, scanned, marked, known?.under === under ? known.added : new Map())
  const outcome = patched ?? (yield* addAll(checkout.git, env, seed))

  const changed = new Map(outcome.changes.map(({ path, entry }) => [path, entry]))
  const added = new Map<string, string>()
  for (const file of marked) {
    const entry = changed.has(file.path) ? changed.get(file.path) : file.entry
    if (entry && file.found && file.mark !== undefined) added.set(keyOf(file), entry)
  }
  remembered.set(checkout, { under, added })
  return outcome
})
