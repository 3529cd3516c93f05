import * as Effect from "effect/Effect"
import type { PathChange } from "../../../domain/fleet/anchors.ts"
import { inCache } from "./cache.ts"
import type { Checkout } from "./checkout.ts"
import { readObjects } from "./git.ts"
import { gitObject, storeObject } from "./looseObject.ts"

/** `MODE ID` by name. Names are bytes, held as Latin-1, which also sorts them as git does. */
type Tree = Map<string, string>

const FOLDER = "40000"
const MAX_REMEMBERED_FOLDERS = 5000
const USUAL_MODE = /^(40000|100644|100755|120000|160000) /

const asBytes = (text: string) => Buffer.from(text).toString("latin1")
const isFolder = (entry: string | undefined) => entry?.startsWith(`${FOLDER} `) === true

/** The folders that hold `paths`, each ending in `/`, and the root, which is empty. */
const foldersOf = (paths: ReadonlyArray<string>) => [
  ...new Set(["", ...paths.flatMap((path) => [...path.matchAll(/\//g)].map(({ index }) => path.slice(0, index + 1)))]),
]

const parseTree = (body: Buffer, idBytes: number): Tree => {
  const tree: Tree = new Map()
  for (let at = 0; at < body.length;) {
    const [space, end] = [body.indexOf(" ", at), body.indexOf(0, at)]
    tree.set(
      body.toString("latin1", space + 1, end),
      `${body.toString("latin1", at, space)} ${body.toString("hex", end + 1, end + 1 + idBytes)}`,
    )
    at = end + 1 + idBytes
  }
  return tree
}

const remembered = new WeakMap<Checkout, { readonly root: string; readonly folders: ReadonlyMap<string, Tree> }>()

/** The folders of `root` on the way to `paths`; one that it lacks is empty. No path may hold a line break. */
export const readFolders = Effect.fnUntraced(function* (
  checkout: Checkout,
  root: string,
  paths: ReadonlyArray<string>,
) {
  const wanted = foldersOf(paths)
  const known = remembered.get(checkout)
  const folders = new Map(known?.root === root ? known.folders : [])
  const lacking = wanted.filter((folder) => !folders.has(folder))
  const objects = yield* readObjects(
    checkout.git,
    lacking.map((folder) => `${root}:${folder.slice(0, -1)}`),
  )
  for (const [at, found] of objects.entries())
    folders.set(lacking[at]!, found?.type === "tree" ? parseTree(found.body, root.length / 2) : new Map())
  if (folders.size <= MAX_REMEMBERED_FOLDERS) remembered.set(checkout, { root, folders })
  return new Map(wanted.map((folder) => [folder, new Map(folders.get(folder))]))
})

const encodeTree = (tree: Tree, root: string) => {
  const sorted = [...tree]
    .map(([name, entry]) => ({ name, entry, key: isFolder(entry) ? `${name}/` : name }))
    .toSorted((a, b) => (a.key < b.key ? -1 : 1))
  const body = Buffer.concat(
    sorted.flatMap(({ name, entry }) => {
      const [mode, id = ""] = entry.split(" ")
      return [Buffer.from(`${mode} ${name}\0`, "latin1"), Buffer.from(id, "hex")]
    }),
  )
  return gitObject("tree", body, root)
}

/**
 * Stores the tree that `changes` make of `root`, rewriting only the folders on their way, and gives its id. Undefined
 * where git would tidy a folder up, or might take a new name for an old one in another case.
 */
export const patchTree = (
  checkout: Checkout,
  root: string,
  folders: Map<string, Tree>,
  changes: ReadonlyArray<PathChange>,
) =>
  inCache(checkout.directory, (): string | undefined => {
    const emptyFolder = `${FOLDER} ${encodeTree(new Map(), root).id}`
    const place = (path: string) => {
      const cut = path.lastIndexOf("/") + 1
      return { tree: folders.get(path.slice(0, cut)), name: path.slice(cut) }
    }
    const touched = foldersOf(changes.map(({ path }) => path)).toSorted((a, b) => b.length - a.length)
    const isPlain = (folder: string) => {
      const { tree: parent, name } = place(folder.slice(0, -1))
      const names = folder === "" || parent?.has(asBytes(name)) ? [] : [...(parent?.keys() ?? [])]
      return (
        folders.has(folder) &&
        [...folders.get(folder)!.values()].every((entry) => USUAL_MODE.test(entry) && entry !== emptyFolder) &&
        !names.some((other) => other.toLowerCase() === asBytes(name).toLowerCase())
      )
    }
    if (!touched.every(isPlain)) return undefined

    for (const { path, entry } of changes) {
      const { tree, name } = place(path)
      if (entry === null) tree!.delete(asBytes(name))
      else tree!.set(asBytes(name), entry)
    }
    const store = (tree: Tree) => storeObject(checkout.scratch, encodeTree(tree, root))
    for (const folder of touched.slice(0, -1)) {
      const { tree: parent, name } = place(folder.slice(0, -1))
      if (folders.get(folder)!.size > 0) parent!.set(asBytes(name), `${FOLDER} ${store(folders.get(folder)!)}`)
      // Otherwise a file has taken the folder's name.
      else if (isFolder(parent!.get(asBytes(name)))) parent!.delete(asBytes(name))
    }
    return store(folders.get("")!)
  })
