/** The `.git` folders that jobs see: the project's and its submodules', made anew for each run from the store's objects. */
import { createReadStream, existsSync, mkdirSync, readdirSync, statSync, utimesSync, writeFileSync } from "node:fs"
import { dirname, join } from "node:path"
import * as Effect from "effect/Effect"
import { isGitId } from "../../../domain/fleet/anchors.ts"
import type { Repositories, Repository } from "../../../domain/fleet/wire/sync.ts"
import { renameInsisting } from "../../replaceFile.ts"
import { folderInside } from "../agent/admit.ts"
import { diff, isSubmodule } from "../git/git.ts"
import { copyIndex } from "../git/indexFile.ts"
import { onDisk, remove } from "./disk.ts"
import { type Store, storeIn, writeRepository } from "./store.ts"

const NO_HISTORY =
  "The tags and history did not arrive, so git knew only the last commit, and no submodule. " +
  "They may be over 256 MiB. If not, the next run sends them."

const historiesIn = (folder: string) => join(storeIn(folder), "history")

/** The ids of a work tree's histories, the latest first. Each is one pack, in an objects folder of its own. */
export const heldHistories = (folder: string): Array<string> => {
  const usedAt = (id: string) => statSync(join(historiesIn(folder), id), { throwIfNoEntry: false })?.mtimeMs ?? 0
  const ids = existsSync(historiesIn(folder)) ? readdirSync(historiesIn(folder)).filter(isGitId) : []
  return ids.toSorted((a, b) => usedAt(b) - usedAt(a))
}

/** `download` is undefined when no pack was sent. */
export const receiveHistory = Effect.fn("WorkTrees.receiveHistory")(function* <E>(
  { folder, git }: Store,
  id: string,
  download: ((file: string) => Effect.Effect<void, E>) | undefined,
) {
  const [place, draft] = [join(historiesIn(folder), id), join(historiesIn(folder), "draft")]
  if (existsSync(place)) return yield* onDisk(() => utimesSync(place, new Date(), new Date()))
  if (!download) return
  const file = join(draft, "incoming")
  yield* remove(draft)
  yield* onDisk(() => mkdirSync(join(draft, "pack"), { recursive: true }))
  yield* download(file)
  yield* git(["index-pack", "--stdin"], { env: { GIT_OBJECT_DIRECTORY: draft }, input: createReadStream(file) })
  yield* remove(file)
  yield* onDisk(() => renameInsisting(draft, place))
})

/** One other stays for a run that is still waiting, unless it may hold a file that was just deleted. */
export const dropHistories = Effect.fnUntraced(function* ({ folder }: Store, kept: string | null, deleted: boolean) {
  const others = yield* onDisk(() => heldHistories(folder).filter((id) => id !== kept))
  yield* Effect.forEach(others.slice(deleted ? 0 : 1), (id) => remove(join(historiesIn(folder), id)))
})

const writeHistory = (gitDir: string, { branch, refs, links, shallow, abbrev }: Repository) => {
  const files = {
    ...(branch && { HEAD: `ref: ${branch}\n` }),
    ...Object.fromEntries(Object.entries(links).map(([name, target]) => [name, `ref: ${target}\n`])),
    "packed-refs": Object.entries(refs)
      .map(([name, id]) => `${id} ${name}\n`)
      .join(""),
    shallow: shallow.map((id) => `${id}\n`).join(""),
  }
  for (const [name, text] of Object.entries(files)) {
    mkdirSync(dirname(join(gitDir, name)), { recursive: true })
    writeFileSync(join(gitDir, name), text)
  }
  // Upkeep would stumble over the files that old commits lack here.
  const config = `[core]\nabbrev = ${abbrev}\n[gc]\nauto = 0\n[maintenance]\nauto = false\n[submodule]\nactive = .\n`
  writeFileSync(join(gitDir, "config"), config, { flag: "a" })
}

/** An index as git would have it, with each submodule as a commit and each LFS file as its pointer. */
const writeIndex = Effect.fnUntraced(function* (store: Store, folder: string, repository: Repository, laidOut: string) {
  const env = { GIT_INDEX_FILE: join(folder, ".git", "index") }
  yield* store.git(["read-tree", "--reset", repository.tree], { env })
  const changes = yield* diff(store.git, "diff-tree", repository.tree, `${laidOut}:${repository.folder.slice(0, -1)}`)
  const contents = changes.filter(({ isNew, entry }) => !isNew && entry !== null && !isSubmodule(entry))
  const inFolder = (args: Array<string>, input = "") =>
    store.git(["-C", folder, "update-index", ...args], { env: { ...env, GIT_WORK_TREE: folder }, input })
  // A machine without git-lfs would take these for edited.
  yield* inFolder(["--assume-unchanged", "-z", "--stdin"], contents.map(({ path }) => `${path}\0`).join(""))
  if (repository.folder !== "") yield* Effect.ignore(inFolder(["-q", "--ignore-submodules", "--refresh"]))
})

/** Uncommitted work shows as staged. Gives notes for the report. */
export const lendRepositories = Effect.fn("WorkTrees.lend")(function* (
  store: Store,
  { commit, tree }: { readonly commit: string; readonly tree: string },
  repositories: Repositories | undefined,
) {
  const history = repositories?.history && join(historiesIn(store.folder), repositories.history)
  const isLacking = Boolean(history && !existsSync(history))
  const objects = [join(store.gitDir, "objects"), ...(history && !isLacking ? [history] : [])].join("\n")
  const [own, ...submodules] = repositories?.list ?? []

  const lend = Effect.fnUntraced(function* (folder: string, head: string, repository: Repository | undefined) {
    const gitDir = join(folder, ".git")
    yield* remove(gitDir)
    yield* onDisk(() => {
      writeRepository(store, gitDir, head, objects)
      if (repository && !isLacking) writeHistory(gitDir, repository)
      if (folder === store.root) copyIndex(store.index, join(gitDir, "index"))
    })
    if (repository && !isLacking && repository.shallow.length === 0) yield* remove(join(gitDir, "shallow"))
    if (repository && repository.tree !== tree) yield* writeIndex(store, folder, repository, tree)
  })

  yield* lend(store.root, commit, own)
  for (const submodule of submodules) {
    // One whose last file was deleted has no folder.
    if (!existsSync(join(store.root, submodule.folder))) continue
    const folder = yield* folderInside(store.root, submodule.folder)
    yield* isLacking ? remove(join(folder, ".git")) : lend(folder, submodule.commit, submodule)
  }
  return isLacking ? [NO_HISTORY] : []
})
