/** Stores changed files as `git add` would: here when git would not convert them, else by git. */
import { readFileSync } from "node:fs"
import { join } from "node:path"
import * as Effect from "effect/Effect"
import { type Checkout, inCache, withScratchIndex } from "./checkout.ts"
import type { Rules } from "./conversionRules.ts"
import type { GitConfig } from "./gitConfig.ts"
import { readIndex, writeIndex } from "./indexFile.ts"
import { gitObject, storeObject } from "./looseObject.ts"
import type { Suspect } from "./status.ts"
import type { Marked } from "./suspects.ts"

/** These are read with the event loop held. */
const MAX_PLAIN_FILES = 64
const MAX_PLAIN_BYTES = 1_000_000
/** Git matches every path against every pathspec, so past this many a whole scan is quicker. */
const MAX_PATHSPECS = 500

/** What a scan against an index that equals `seed` has found. */
export interface Scanned {
  readonly seed: string
  /** The attributes files in `seed`: `MODE ID` by path. */
  readonly attributes: Readonly<Record<string, string>>
  readonly config: GitConfig
  readonly rules: Rules
  readonly suspects: ReadonlyArray<Suspect>
}

/** Undefined for all but a regular file whose mode is certain. */
const modeOf = ({ modeNow, found }: Marked, config: GitConfig) => {
  if (!found?.isFile()) return undefined
  if (modeNow !== undefined) return modeNow.startsWith("100") ? modeNow : undefined
  const execBits = config.get("core.filemode") ?? "true"
  if ((found.mode & 0o100) === 0 || execBits === "false") return "100644"
  return execBits === "true" ? "100755" : undefined
}

/** A few small files that git would not convert need no process. */
const storePlain = ({ root, scratch }: Checkout, { seed, rules, config }: Scanned, files: ReadonlyArray<Marked>) => {
  const modes = files.map((file) => modeOf(file, config))
  const bytes = files.reduce((total, { found }) => total + (found?.size ?? 0), 0)
  if (!rules.onlyLineEndings || modes.includes(undefined) || files.length > MAX_PLAIN_FILES || bytes > MAX_PLAIN_BYTES)
    return undefined
  const contents = files.map(({ path }) => readFileSync(join(root, path)))
  if (contents.some((content) => content.includes("\r"))) return undefined
  return new Map(
    files.map(({ path }, at) => [path, `${modes[at]} ${storeObject(scratch, gitObject("blob", contents[at]!, seed))}`]),
  )
}

/** Git adds `files` to an index that holds only what is committed of them, and the attributes files. */
const addByName = (checkout: Checkout, { seed, attributes }: Scanned, files: ReadonlyArray<Suspect>) =>
  withScratchIndex(
    checkout,
    Effect.fnUntraced(function* (index) {
      const known = new Map(Object.entries(attributes))
      for (const { path, entry } of files) if (entry) known.set(path, entry)
      yield* inCache(checkout.directory, () => writeIndex(index, seed.length / 2, known))
      const paths = files.map(({ path }) => path)
      yield* checkout.git(["--literal-pathspecs", "add", "-A", "--pathspec-from-file=-", "--pathspec-file-nul"], {
        env: { GIT_INDEX_FILE: index },
        input: paths.map((path) => `${path}\0`).join(""),
      })
      const { entries } = yield* inCache(checkout.directory, () => readIndex(index, seed.length / 2))
      for (const path of Object.keys(attributes)) if (!paths.includes(path)) entries.delete(path)
      return entries
    }),
  )

/** `MODE ID` by path; a path that is gone has no entry. Undefined when a whole `add -A` is quicker. */
export const storeFiles = Effect.fnUntraced(function* (
  checkout: Checkout,
  scanned: Scanned,
  files: ReadonlyArray<Marked>,
) {
  if (files.length === 0) return new Map<string, string>()
  if (files.length > MAX_PATHSPECS) return undefined
  return (
    (yield* inCache(checkout.directory, () => storePlain(checkout, scanned, files))) ??
    (yield* addByName(checkout, scanned, files))
  )
})
