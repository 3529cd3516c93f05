/** The folder in which Farhand keeps a checkout's index and new objects. Several processes use it at once, with no lock. */
import { randomUUID } from "node:crypto"
import { existsSync, mkdirSync, readdirSync, rmSync, statSync, writeFileSync } from "node:fs"
import { dirname, join } from "node:path"
import * as Effect from "effect/Effect"
import { UnverifiableAnchor } from "../../../domain/fleet/anchorErrors.ts"
import { sha256 } from "../../../domain/sha256.ts"
import { ownedFolder } from "../../ownedFolder.ts"
import { replaceFile } from "../../replaceFile.ts"
import { type Git, lines } from "./git.ts"

export interface Cached {
  readonly directory: string
  readonly cache: string
  /** The objects folder in `cache`. It borrows from the checkout's own. */
  readonly scratch: string
  readonly git: Git
}

export const inCache = <A>(directory: string, work: () => A) =>
  Effect.try({
    try: work,
    catch: (error) => new UnverifiableAnchor({ directory, reason: "TEMP_INDEX_FAILED", detail: String(error) }),
  })

const MAX_IDLE_MS = 30 * 24 * 3_600_000
const CACHE_NAME = /^[0-9a-f]{16}$/

const removeAll = (paths: ReadonlyArray<string>) =>
  paths.forEach((path) => rmSync(path, { recursive: true, force: true }))
const inside = (folder: string) => readdirSync(folder).map((name) => join(folder, name))
const writtenAt = (path: string) => statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? Infinity

/** Release 0.1 marked nothing, but each of its caches has this file. */
const areCaches = (names: ReadonlyArray<string>, folder: string) =>
  names.every((name) => CACHE_NAME.test(name) && existsSync(join(folder, name, ".gitignore")))

export const openCache = (home: string, root: string, objects: string) => {
  const caches = ownedFolder(join(home, "anchors"), areCaches)
  const cache = join(caches, sha256(`${root}\0${objects}`).slice(0, 16))
  const scratch = join(cache, "objects")
  const alternates = join(scratch, "info", "alternates")
  if (!existsSync(alternates)) {
    // The state folder may lie inside the checkout.
    writeFileSync(join(caches, ".gitignore"), "*\n")
    mkdirSync(dirname(alternates), { recursive: true, mode: 0o700 })
    replaceFile(alternates, `${objects}\n`)
    removeAll(inside(cache).filter((path) => /week-\d+$/.test(path)))
    const others = readdirSync(caches).flatMap((name) => (CACHE_NAME.test(name) ? [join(caches, name)] : []))
    removeAll(others.filter((other) => writtenAt(other) < Date.now() - MAX_IDLE_MS))
  }
  return { cache, scratch }
}

const objectFiles = (scratch: string) =>
  readdirSync(scratch, { recursive: true, encoding: "utf8" }).map((path) => ({
    name: path.replace(/[\\/]/, ""),
    file: join(scratch, path),
  }))

const isRunning = (pid: number) => {
  try {
    return process.kill(pid, 0)
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === "EPERM"
  }
}

/** A git that is stopped leaves what it was writing. Each call's files name its process, which tells when nobody writes. */
const removeDrafts = ({ cache, scratch }: Cached, wasStopped: boolean) => {
  const calls = readdirSync(cache).flatMap((name) => {
    const pid = /^call-(\d+)-/.exec(name)?.[1]
    return pid === undefined ? [] : [{ file: join(cache, name), running: isRunning(Number(pid)) }]
  })
  if (calls.some(({ running }) => running) || (calls.length === 0 && !wasStopped)) return
  const drafts = objectFiles(scratch).filter(({ name }) => /tmp_|\.tmp$/.test(name))
  removeAll([...drafts, ...calls].map(({ file }) => file))
}

/** Lends the name of an index file that does not exist yet. */
export const withScratchIndex = <A, E>(cached: Cached, use: (index: string) => Effect.Effect<A, E>) =>
  Effect.acquireUseRelease(
    inCache(cached.directory, () => {
      removeDrafts(cached, false)
      return join(cached.cache, `call-${process.pid}-${randomUUID()}`)
    }),
    use,
    (index, exit) =>
      Effect.ignore(
        inCache(cached.directory, () => {
          removeAll([index, `${index}.lock`, `${index}.keep`])
          if (exit._tag === "Failure") removeDrafts(cached, true)
        }),
      ),
  )

export const TREES_BETWEEN_PRUNES = 12

/** Removes the objects that were written before `sinceMs`, unless one of `trees` holds them. */
export const pruneObjects = Effect.fnUntraced(function* (
  cached: Cached,
  trees: ReadonlyArray<string>,
  sinceMs: number,
) {
  const listing = [
    "rev-list",
    "--objects",
    "--ignore-missing",
    "--missing=allow-any",
    ...trees,
    "--not",
    "HEAD^{tree}",
    "--",
  ]
  const needed = new Set(lines(yield* cached.git(listing)).map((line) => line.split(" ", 1)[0]))
  yield* inCache(cached.directory, () => {
    const unneeded = objectFiles(cached.scratch).filter(
      ({ name }) => /^[0-9a-f]{40,64}$/.test(name) && !needed.has(name),
    )
    removeAll(unneeded.map(({ file }) => file).filter((file) => writtenAt(file) < sinceMs))
  })
})
