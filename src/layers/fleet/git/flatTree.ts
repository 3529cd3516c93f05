/**
 * Git's tree names a submodule by its commit, and an LFS file by a pointer. The flat tree has their files and contents in
 * those places. It is what travels and what a machine checks, so the tree anchor covers every byte that a command sees.
 */
import { mkdirSync } from "node:fs"
import { delimiter, join } from "node:path"
import * as Effect from "effect/Effect"
import * as Option from "effect/Option"
import * as Schema from "effect/Schema"
import type { PathChange } from "../../../domain/fleet/anchors.ts"
import { attributesFromRoot, withoutOuterAttributes } from "../../../domain/fleet/gitText.ts"
import { replaceFile } from "../../replaceFile.ts"
import { inCache, pruneObjects, TREES_BETWEEN_PRUNES, withScratchIndex } from "./cache.ts"
import { isAttributesFile } from "./conversionRules.ts"
import { applyChanges, type Git, gitIn, presentObjects, readObjects } from "./git.ts"
import { contentOf } from "./gitConfig.ts"
import { storeLfsFiles } from "./lfs.ts"
import type { Part } from "./snapshot.ts"

const Kept = Schema.Struct({
  /** The blob of each LFS file's content, by the blob of its pointer. */
  contents: Schema.Record(Schema.String, Schema.String),
  trees: Schema.Array(Schema.String),
  prunedAt: Schema.Finite,
})
const decodeKept = Schema.decodeUnknownOption(Schema.fromJsonString(Kept))

const idOf = ({ entry }: { readonly entry: string }) => entry.slice(entry.indexOf(" ") + 1)
const depthOf = ({ path }: { readonly path: string }) => path.split("/").length

/** What makes one repository convert the submodules' files as their own would. Later lines win, so deeper ones come last. */
const submoduleAttributes = Effect.fnUntraced(function* (git: Git, submodules: ReadonlyArray<Part>) {
  const texts: Array<string> = []
  for (const { at, entries } of submodules) {
    const files = entries.filter(({ path }) => isAttributesFile(path)).toSorted((a, b) => depthOf(a) - depthOf(b))
    const blobs = yield* readObjects(git, files.map(idOf))
    const folderOf = (path: string) => at + path.slice(0, path.lastIndexOf("/") + 1)
    texts.push(
      withoutOuterAttributes(at),
      ...files.map(({ path }, place) => attributesFromRoot(folderOf(path), String(blobs[place]?.body))),
    )
  }
  return texts.join("").replaceAll("\0", "")
})

/** `git` reaches the objects of all the parts. `missing` are the LFS files that stay pointers. */
export const flatTree = Effect.fn("Snapshot.flatTree")(function* ([top, ...submodules]: readonly [
  Part,
  ...Array<Part>,
]) {
  const { checkout, anchors } = top
  const parts = [top, ...submodules]
  if (submodules.length + top.lfs.length === 0)
    return { tree: anchors.tree, git: checkout.git, attributes: "", missing: [] }

  const scratch = join(checkout.cache, "flat")
  yield* inCache(checkout.directory, () => mkdirSync(scratch, { recursive: true }))
  const git = gitIn(checkout.root, checkout.env, {
    GIT_OBJECT_DIRECTORY: scratch,
    GIT_ALTERNATE_OBJECT_DIRECTORIES: parts.map((part) => JSON.stringify(part.checkout.scratch)).join(delimiter),
  })
  const keptFile = join(checkout.cache, "flat-1.json")
  const kept = Option.getOrElse(decodeKept(contentOf(keptFile, "utf8")), (): typeof Kept.Type => ({
    contents: {},
    trees: [],
    prunedAt: Date.now(),
  }))
  const present = new Set(yield* presentObjects(git, Object.values(kept.contents)))
  const contents = new Map(Object.entries(kept.contents).filter(([, blob]) => present.has(blob)))

  const changes: Array<PathChange> = []
  const missing: Array<string> = []
  const inlined = new Set(submodules.map(({ at }) => at.slice(0, -1)))
  for (const part of parts) {
    const unread = part.lfs.map((file) => ({ path: file.path, id: idOf(file) })).filter(({ id }) => !contents.has(id))
    const found = yield* storeLfsFiles(part.checkout, git, unread)
    for (const [pointer, blob] of found.stored) contents.set(pointer, blob)
    missing.push(...found.missing.map((path) => part.at + path))
    const real = new Map(part.lfs.map((file) => [file.path, `${file.mode} ${contents.get(idOf(file)) ?? idOf(file)}`]))
    for (const { path, entry } of part.entries) {
      if (inlined.has(part.at + path)) changes.push({ path: part.at + path, entry: null })
      else if (part !== top || real.has(path)) changes.push({ path: part.at + path, entry: real.get(path) ?? entry })
    }
  }
  const tree = yield* withScratchIndex(checkout, (index) => {
    const env = { GIT_INDEX_FILE: index }
    return Effect.andThen(git(["read-tree", anchors.tree], { env }), applyChanges(git, env, changes, anchors.tree))
  })

  const trees = [...new Set([...kept.trees, tree])]
  const prunes = trees.length > TREES_BETWEEN_PRUNES
  if (prunes) yield* Effect.ignore(pruneObjects({ ...checkout, scratch, git }, trees, kept.prunedAt))
  const next = {
    contents: Object.fromEntries(contents),
    trees: prunes ? [tree] : trees,
    prunedAt: prunes ? Date.now() : kept.prunedAt,
  }
  yield* inCache(checkout.directory, () => replaceFile(keptFile, JSON.stringify(next), { flush: false }))
  return { tree, git, missing, attributes: yield* submoduleAttributes(git, submodules) }
})
