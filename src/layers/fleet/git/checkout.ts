import { existsSync, realpathSync, statSync } from "node:fs"
import { dirname, join, resolve } from "node:path"
import * as Effect from "effect/Effect"
import { UnverifiableAnchor } from "../../../domain/fleet/anchorErrors.ts"
import type { Env } from "../../findProgram.ts"
import { type Cached, inCache, openCache } from "./cache.ts"
import { gitIn, gitProgram, lines } from "./git.ts"

/** A user's checkout, seen through a git whose new objects go to our cache. */
export interface Checkout extends Cached {
  readonly root: string
  /** `directory` from the root: empty, or ending in `/`. */
  readonly prefix: string
  /** The folder that the name of a branch starts from. */
  readonly commonDir: string
  /** Files and folders of the user's repository. */
  readonly objects: string
  readonly infoAttributes: string
  readonly head: string
  readonly index: string
  readonly env: Env
  readonly program: string | undefined
}

/** Changes when the folder comes to belong to another repository, or its repository is made anew. */
const repositoryMark = (folder: string): string => {
  const found = statSync(join(folder, ".git"), { throwIfNoEntry: false })
  if (found) return `${folder} ${found.ino} ${found.birthtimeMs}`
  return dirname(folder) === folder ? "" : repositoryMark(dirname(folder))
}

/** Gives the same object for as long as it holds true, so it can be the key to what a process remembers of a checkout. */
export type OpenCheckout = (directory: string) => Effect.Effect<Checkout, UnverifiableAnchor>

const LAYOUT = [
  "rev-parse",
  "--show-toplevel",
  "--show-prefix",
  "--git-common-dir",
  ...["objects", "info/attributes", "HEAD", "index"].flatMap((path) => ["--git-path", path]),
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
    if (known?.program !== undefined && existsSync(known.program) && existsSync(join(known.scratch, "info")))
      return known
    const [root = "", prefix = "", ...paths] = lines(yield* gitIn(directory, env)(LAYOUT))
    const [commonDir = "", objects = "", infoAttributes = "", head = "", index = ""] = paths.map((path) =>
      resolve(directory, path),
    )
    const { cache, scratch } = yield* inCache(directory, () => openCache(home, root, objects))
    // With optional locks, `add` would refresh the index of each submodule.
    const git = gitIn(root, env, { GIT_OBJECT_DIRECTORY: scratch, GIT_INDEX_VERSION: "2", GIT_OPTIONAL_LOCKS: "0" })
    const places = { directory, root, prefix, commonDir, objects, infoAttributes, head, index, cache, scratch }
    const checkout = { ...places, env, git, program: gitProgram(env) }
    opened.set(mark, checkout)
    return checkout
  })
}
