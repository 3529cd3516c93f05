import { randomUUID } from "node:crypto"
import { existsSync, mkdirSync, readdirSync, realpathSync, rmSync, statSync, writeFileSync } from "node:fs"
import { dirname, join, resolve } from "node:path"
import * as Effect from "effect/Effect"
import { UnverifiableAnchor } from "../../../domain/fleet/anchorErrors.ts"
import { sha256 } from "../../../domain/sha256.ts"
import { replaceFile } from "../durableFile.ts"
import type { Env } from "../findProgram.ts"
import { type Git, gitIn, gitProgram, lines } from "./git.ts"

/** A user's checkout, seen through a git whose new objects go to our cache. */
export interface Checkout {
  readonly directory: string
  readonly root: string
  /** `directory` from the root: empty, or ending in `/`. */
  readonly prefix: string
  readonly objects: string
  readonly infoAttributes: string
  /** The file that holds HEAD, and the folder that the name of a branch starts from. */
  readonly head: string
  readonly commonDir: string
  readonly cache: string
  /** This week's folder in `cache`, for objects and passing files. */
  readonly scratch: string
  readonly env: Env
  readonly git: Git
  readonly program: string | undefined
  /** The same object each time this checkout is opened: the key to what this process remembers of it. */
  readonly memory: object
}

/** What would let git miss an edit, run a program of the user's, or leave a file in `.git`. */
export const SAFE_SETTINGS = {
  "core.trustctime": "true",
  "core.checkStat": "default",
  "core.ignoreStat": "false",
  "core.fsmonitor": "false",
  "core.untrackedCache": "false",
  "core.splitIndex": "false",
  "core.safecrlf": "false",
  "core.hooksPath": "/dev/null",
  "index.sparse": "false",
  "submodule.recurse": "false",
}

const WEEK_MS = 7 * 24 * 3600 * 1000

export const inCache = <A>(directory: string, work: () => A) =>
  Effect.try({
    try: work,
    catch: (error) => new UnverifiableAnchor({ directory, reason: "TEMP_INDEX_FAILED", detail: String(error) }),
  })

/** Lends the name of an index file that does not exist yet. */
export const withScratchIndex = <A, E>(checkout: Checkout, use: (index: string) => Effect.Effect<A, E>) =>
  Effect.suspend(() => {
    const index = join(checkout.scratch, `index-${randomUUID()}`)
    return Effect.ensuring(use(index), Effect.ignore(inCache(checkout.directory, () => rmSync(index, { force: true }))))
  })

/** Changes when the folder comes to belong to another repository, or its repository is made anew. */
const repositoryMark = (folder: string): string => {
  const found = statSync(join(folder, ".git"), { throwIfNoEntry: false })
  if (found) return `${folder} ${found.ino} ${found.birthtimeMs}`
  return dirname(folder) === folder ? "" : repositoryMark(dirname(folder))
}

/** Snapshots would pile up for ever, so each week has its own objects, and only the week before is kept too. */
const prepareScratch = (cache: string, objects: string) => {
  const week = Math.floor(Date.now() / WEEK_MS)
  const scratch = join(cache, `week-${week}`)
  const alternates = join(scratch, "info", "alternates")
  if (existsSync(alternates)) return scratch
  mkdirSync(dirname(alternates), { recursive: true, mode: 0o700 })
  // The state folder may lie inside the checkout.
  writeFileSync(join(cache, ".gitignore"), "*\n")
  replaceFile(alternates, `${objects}\n`)
  for (const name of readdirSync(cache)) {
    if (Number(/^week-(\d+)$/.exec(name)?.[1]) < week - 1) rmSync(join(cache, name), { recursive: true, force: true })
  }
  return scratch
}

export type OpenCheckout = (directory: string) => Effect.Effect<Checkout, UnverifiableAnchor>

const LAYOUT = [
  "rev-parse",
  "--show-toplevel",
  "--show-prefix",
  "--git-common-dir",
  ...["objects", "info/attributes", "HEAD"].flatMap((path) => ["--git-path", path]),
]

export const checkoutOpener = (home: string, env: Env): OpenCheckout => {
  const opened = new Map<string, Checkout>()
  return Effect.fnUntraced(function* (given) {
    const { directory, mark } = yield* Effect.try({
      try: () => {
        const directory = realpathSync.native(given)
        return { directory, mark: `${directory} ${repositoryMark(directory)}` }
      },
      catch: () =>
        new UnverifiableAnchor({ directory: given, reason: "NOT_A_REPO", detail: "there is no such folder" }),
    })
    const known = opened.get(mark)
    if (known?.program !== undefined && existsSync(known.program)) {
      const scratch = yield* inCache(directory, () => prepareScratch(known.cache, known.objects))
      if (scratch === known.scratch) return known
    }
    const [root = "", prefix = "", ...paths] = lines(yield* gitIn(directory, env)(LAYOUT))
    const [commonDir = "", objects = "", infoAttributes = "", head = ""] = paths.map((path) => resolve(directory, path))
    const cache = join(home, "anchors", sha256(`${root}\0${objects}`).slice(0, 16))
    const scratch = yield* inCache(directory, () => prepareScratch(cache, objects))
    const git = gitIn(root, env, SAFE_SETTINGS, { GIT_OBJECT_DIRECTORY: scratch, GIT_INDEX_VERSION: "2" })
    const places = { directory, root, prefix, objects, infoAttributes, head, commonDir, cache, scratch }
    const checkout = { ...places, env, git, program: gitProgram(env), memory: {} }
    opened.set(mark, checkout)
    return checkout
  })
}
