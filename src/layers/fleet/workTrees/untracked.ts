/** The files in a work tree that sync did not bring: what setup made, and what commands left. */
import { existsSync, lstatSync, readdirSync } from "node:fs"
import { basename, join } from "node:path"
import * as Effect from "effect/Effect"
import type { DoneSetup } from "../../../domain/fleet/setup.ts"
import { fields } from "../git/git.ts"
import { onDisk, remove, writeIfChanged } from "./disk.ts"
import type { Store } from "./store.ts"

/**
 * Ignored ones too, from the root. A folder with no tracked file stands for all that is in it. Each comes with a mark
 * that changes when it is written to.
 */
export const listUntracked = Effect.fnUntraced(function* ({ git, root }: Store) {
  const paths = fields(yield* git(["ls-files", "-z", "--others", "--directory"])).map((path) => path.replace(/\/$/, ""))
  const markOf = (path: string) => lstatSync(join(root, path), { throwIfNoEntry: false })?.ctimeMs
  return yield* onDisk(() => new Map(paths.map((path) => [path, markOf(path)])))
})

export const madeBy = (setups: ReadonlyArray<DoneSetup>) => setups.flatMap(({ made }) => made.flat())

export const isWithin = (path: string, folder: string) => folder === "." || `${path}/`.startsWith(`${folder}/`)

const isPythonEnvironment = (folder: string) => existsSync(join(folder, "pyvenv.cfg"))

/** By this tag a tool such as cargo says that it checks for itself what in the folder is out of date. */
export const isCache = (folder: string) => existsSync(join(folder, "CACHEDIR.TAG")) && !isPythonEnvironment(folder)

/** A command, as well as a setup, may have installed these. */
export const holdsDependencies = (folder: string) =>
  /^(node_modules|vendor)$/.test(basename(folder)) || isPythonEnvironment(folder)

/**
 * How many of the files at these paths have not been written since `at`. A folder of dependencies counts as one that has
 * not: it is too large to look through before each run, and tools keep their caches in it.
 */
export const countUntouched = (folder: string, paths: ReadonlyArray<string>, at: number): number =>
  paths.reduce((count, path) => {
    const file = join(folder, path)
    const found = lstatSync(file, { throwIfNoEntry: false })
    if (!found?.isDirectory()) return count + Number(found !== undefined && found.mtimeMs <= at)
    return count + 1 + (holdsDependencies(file) || isCache(file) ? 0 : countUntouched(file, readdirSync(file), at))
  }, 0)

/** Removes the untracked paths that `goes` picks, but none that one of `setups` made. */
export const removeUntracked = Effect.fnUntraced(function* (
  store: Store,
  setups: ReadonlyArray<DoneSetup>,
  goes: (path: string, file: string) => boolean,
) {
  const kept = new Set(madeBy(setups))
  const files = [...(yield* listUntracked(store)).keys()]
    .filter((path) => !kept.has(path) && goes(path, join(store.root, path)))
    .map((path) => join(store.root, path))
  yield* Effect.forEach(files, remove, { concurrency: 8, discard: true })
})

/** What setup made is no part of the project, whether or not the project remembers to ignore it. */
export const ignoreWhatSetupMade = ({ gitDir }: Store, setups: ReadonlyArray<DoneSetup>) => {
  const patterns = madeBy(setups).map((path) => `/${path.replace(/[\\*?[ ]/g, "\\$&").replace(/[\r\n]/g, "?")}\n`)
  return onDisk(() => writeIfChanged(join(gitDir, "info", "exclude"), patterns.join("")))
}
