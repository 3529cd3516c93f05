import * as Effect from "effect/Effect"
import { MAX_LISTED_CHANGES, type PathChange } from "../../../domain/fleet/anchors.ts"
import { type Checkout, withScratchIndex } from "./checkout.ts"
import { diffTrees, fields, lines } from "./git.ts"
import { patchTree, readFolders } from "./patchTree.ts"
import type { Status } from "./status.ts"

/** Git matches every path against every pathspec, so past this many a whole scan is quicker. */
const MAX_PATHSPECS = 500

const outcome = (tree: string, changes: ReadonlyArray<PathChange>) => ({
  tree,
  uncommitted: { changes: changes.slice(0, MAX_LISTED_CHANGES), total: changes.length },
})

/** `MODE ID` by path, from lines of the form `MODE ID STAGE\tPATH`. */
export const entriesByPath = (entries: ReadonlyArray<string>) =>
  new Map(entries.map((entry) => [entry.slice(entry.indexOf("\t") + 1), entry.slice(0, entry.indexOf("\t") - 2)]))

/** The tree of all files, by the recipe itself. `index` equals `seed`, and is used up. */
export const addAll = Effect.fnUntraced(function* ({ git }: Checkout, index: string, seed: string) {
  const env = { GIT_INDEX_FILE: index }
  yield* git(["add", "-A"], { env })
  const [tree = ""] = lines(yield* git(["write-tree"], { env }))
  return outcome(tree, yield* diffTrees(git, seed, tree))
})

/**
 * The same tree at a cost that does not grow with the project: git adds the suspects to an index that holds only them
 * and the attributes files, and the result is patched into `seed`. Undefined when it takes `addAll`.
 */
export const addSuspects = (
  checkout: Checkout,
  seed: string,
  { suspects, suspectEntries }: Status,
  attributeEntries: ReadonlyArray<string>,
) =>
  withScratchIndex(
    checkout,
    Effect.fnUntraced(function* (index) {
      if (suspects.length > MAX_PATHSPECS || suspects.some((path) => /[\r\n\uFFFD]/.test(path))) return undefined
      const git = (args: ReadonlyArray<string>, input: ReadonlyArray<string> = []) =>
        checkout.git(args, { env: { GIT_INDEX_FILE: index }, input: input.map((field) => `${field}\0`).join("") })
      const known = [...attributeEntries, ...suspectEntries]
      const added = Effect.gen(function* () {
        if (known.length > 0) yield* git(["update-index", "-z", "--index-info"], known)
        yield* git(["--literal-pathspecs", "add", "-A", "--pathspec-from-file=-", "--pathspec-file-nul"], suspects)
        return entriesByPath(fields(yield* git(["ls-files", "-s", "-z"])))
      })
      const [after, folders] = yield* Effect.all([added, readFolders(checkout, seed, suspects)], { concurrency: 2 })
      const before = entriesByPath(known)
      const changes = [...new Set([...before.keys(), ...after.keys()])].toSorted()
        .filter((path) => before.get(path) !== after.get(path))
        .map((path) => ({ path, entry: after.get(path) ?? null }))
      const tree = changes.length === 0 ? seed : yield* patchTree(checkout, seed, folders, changes)
      return tree === undefined ? undefined : outcome(tree, changes)
    }),
  ).pipe(
    // Git refuses some paths by name, such as one in an ignored folder, that it takes in a whole scan.
    Effect.orElseSucceed(() => undefined),
  )
