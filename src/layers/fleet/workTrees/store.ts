/**
 * The repository behind one work tree. It lies beside the files, not in them, and reads no config but its own. So no
 * hook, filter or setting that a project or its jobs bring can steer git here. Jobs see a `.git` that is theirs to spoil.
 */
import { createReadStream, existsSync, mkdirSync, readdirSync, statSync } from "node:fs"
import { join } from "node:path"
import * as Effect from "effect/Effect"
import { safeFileName } from "../../../domain/safeFileName.ts"
import type { FileSystemCaps } from "../../../services/fleet/agent/AgentMachine.ts"
import type { Env } from "../../findProgram.ts"
import { type Git, gitIn, lines } from "../git/git.ts"
import { onDisk, remove, writeIfChanged } from "./disk.ts"
import type { Held } from "./record.ts"

export interface Store {
  /** Holds the two below, and the record. */
  readonly folder: string
  readonly root: string
  readonly gitDir: string
  readonly index: string
  readonly abilities: FileSystemCaps
  readonly git: Git
}

const MAX_NAME_LENGTH = 24

export const storeIn = (folder: string) => join(folder, ".store")

export const openStore = (folder: string, name: string, env: Env, abilities: FileSystemCaps): Store => {
  const root = join(folder, safeFileName(safeFileName(name).slice(0, MAX_NAME_LENGTH)))
  const gitDir = storeIn(folder)
  const git = gitIn(
    root,
    Object.fromEntries(Object.entries(env).filter(([name]) => !/^GIT_(?!EXEC_PATH|TRACE)/i.test(name))),
    // Git before 2.32 can be kept from the user's config only by another home folder.
    {
      GIT_DIR: gitDir,
      GIT_WORK_TREE: root,
      HOME: gitDir,
      XDG_CONFIG_HOME: gitDir,
      GIT_CONFIG_NOSYSTEM: "1",
      GIT_ATTR_NOSYSTEM: "1",
    },
  )
  return { folder, root, gitDir, index: join(gitDir, "index"), abilities, git }
}

/** All that `git init` would write, with HEAD at a commit that has no history here. */
export const writeRepository = (
  { abilities }: Store,
  gitDir: string,
  commit: string,
  alternate: string | undefined,
) => {
  const sha256 = commit.length === 64
  const config = `[core]
    repositoryFormatVersion = ${Number(sha256)}
    fileMode = ${abilities.exec_bit}
    symlinks = ${abilities.symlinks}
    ignoreCase = ${!abilities.case_sensitive_fs}
    precomposeUnicode = true
    longPaths = true
    autocrlf = false
    # These keep a tree from writing into .git under an alias.
    protectNTFS = true
    protectHFS = true
    ${sha256 ? "[extensions]\nobjectFormat = sha256" : ""}`
  for (const name of ["objects/info", "objects/pack", "refs", "info"])
    mkdirSync(join(gitDir, name), { recursive: true })
  const files = { config, HEAD: commit, shallow: commit, "objects/info/alternates": alternate ?? "" }
  for (const [name, text] of Object.entries(files)) writeIfChanged(join(gitDir, name), `${text}\n`)
}

const packFolder = ({ gitDir }: Store) => join(gitDir, "objects", "pack")

const removePackFiles = Effect.fnUntraced(function* (store: Store, goes: (name: string) => boolean) {
  const names = yield* onDisk(() => readdirSync(packFolder(store)).filter(goes))
  yield* Effect.forEach(names, (name) => remove(join(packFolder(store), name)))
})

/** Git leaves these when it is stopped half way. */
const removeDrafts = (store: Store) => removePackFiles(store, (name) => name.startsWith("tmp_"))

/** Takes in the packs that `download` brings. `borrowed` is the objects folder of the user's checkout. */
export const receive = Effect.fn("WorkTrees.receive")(function* <E>(
  store: Store,
  commit: string,
  borrowed: string | undefined,
  packs: ReadonlyArray<string>,
  download: (pack: string, file: string) => Effect.Effect<void, E>,
) {
  yield* onDisk(() => writeRepository(store, store.gitDir, commit, borrowed))
  yield* Effect.andThen(remove(`${store.index}.lock`), removeDrafts(store))
  for (const pack of packs) {
    const file = join(packFolder(store), "tmp_incoming")
    yield* download(pack, file).pipe(
      Effect.andThen(() => store.git(["index-pack", "--stdin", "--fix-thin"], { input: createReadStream(file) })),
      Effect.ensuring(Effect.ignore(removeDrafts(store))),
    )
  }
})

const MAX_PACKS = 16
const SLACK_BYTES = 16 * 2 ** 20

export const isOvergrown = (store: Store) =>
  onDisk(() => {
    const packs = readdirSync(packFolder(store)).filter((name) => name.endsWith(".pack"))
    const sizes = packs.map((name) => statSync(join(packFolder(store), name)).size)
    return sizes.length > MAX_PACKS || sizes.reduce((a, b) => a + b, 0) > 2 * Math.max(...sizes, 0) + SLACK_BYTES
  })

/**
 * Leaves one pack, with `whole` and those versions from `recent` whose files still exist. A run that was sent before
 * the latest sync builds on these. A deleted file is in none of them, so it is no longer readable.
 */
export const tidy = Effect.fn("WorkTrees.tidy")(function* (
  store: Store,
  whole: ReadonlyArray<Held>,
  recent: ReadonlyArray<Held>,
) {
  const treesOf = (held: ReadonlyArray<Held>) =>
    held.flatMap(({ tree, commit, moreTrees = [] }) => [tree, `${commit}^{tree}`, ...moreTrees])
  const objects = (revisions: ReadonlyArray<string>, ...flags: Array<string>) =>
    Effect.map(store.git(["rev-list", "--objects", ...flags, ...revisions, "--"]), lines)
  const needed = yield* objects(treesOf(whole))
  const older = yield* objects([...treesOf(recent), "--not", ...treesOf(whole)], "--missing=allow-any").pipe(
    Effect.map((listed) => listed.filter((line) => existsSync(join(store.root, line.replace(/^\w+ ?/, ""))))),
    Effect.map((listed) => [...listed, ...recent.map(({ commit }) => commit)]),
    Effect.orElseSucceed(() => []),
  )
  const input = [...whole.map(({ commit }) => commit), ...needed, ...older, ""].join("\n")
  const packing = [
    "pack-objects",
    "-q",
    "--local",
    "--window=1",
    "--delta-base-offset",
    join(packFolder(store), "pack"),
  ]
  const [kept] = lines(yield* store.git(packing, { input }))
  yield* removePackFiles(store, (name) => !name.startsWith(`pack-${kept}.`))
})
