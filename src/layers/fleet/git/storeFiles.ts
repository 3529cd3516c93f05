/** Stores changed files as `git add` would, without the whole project's index, which costs much to write. */
import { readFileSync } from "node:fs"
import { join } from "node:path"
import * as Effect from "effect/Effect"
import { inCache, withScratchIndex } from "./cache.ts"
import type { Checkout } from "./checkout.ts"
import type { Rules } from "./conversionRules.ts"
import type { GitConfig } from "./gitConfig.ts"
import { readIndex, writeIndex } from "./indexFile.ts"
import { gitObject, storeObject } from "./looseObject.ts"
import type { Marked } from "./suspects.ts"
import { withoutCrlf } from "./withoutCrlf.ts"

/** These are read with the event loop held. */
const MAX_PLAIN_FILES = 64
const MAX_PLAIN_BYTES = 1_000_000

/** What a scan against an index that equals `seed` went by. */
export interface Scanned {
  readonly seed: string
  readonly config: GitConfig
  readonly rules: Rules
}

/** Undefined for all but a regular file whose mode is certain. */
const modeOf = ({ modeNow, found }: Marked, config: GitConfig) => {
  if (!found?.isFile()) return undefined
  if (modeNow !== undefined) return modeNow.startsWith("100") ? modeNow : undefined
  const execBits = config.get("core.filemode") ?? "true"
  if ((found.mode & 0o100) === 0 || execBits === "false") return "100644"
  return execBits === "true" ? "100755" : undefined
}

/** A few small files need no process to store them, unless git must say how they are converted. */
const storePlain = Effect.fnUntraced(function* (
  checkout: Checkout,
  { seed, rules }: Scanned,
  files: ReadonlyArray<Marked>,
) {
  const { directory, root, scratch } = checkout
  const bytes = files.reduce((total, { found }) => total + (found?.size ?? 0), 0)
  if (!rules.onlyLineEndings || files.length > MAX_PLAIN_FILES || bytes > MAX_PLAIN_BYTES) return undefined
  const read = yield* inCache(directory, () =>
    files.map((file) => ({ ...file, content: readFileSync(join(root, file.path)) })),
  )
  const hasCr = read.some(({ content }) => content.includes("\r"))
  if (hasCr && !rules.onlyAutocrlf) return undefined
  const contents = hasCr ? yield* withoutCrlf(checkout, seed, read) : read.map(({ content }) => content)
  return yield* inCache(directory, () =>
    contents?.map((content) => storeObject(scratch, gitObject("blob", content, seed))),
  )
})

/** Git converts them. Its index needs their old blobs, since it leaves a file's CRLF alone if that had CR too. */
const storeConverted = (checkout: Checkout, { seed }: Scanned, files: ReadonlyArray<Marked>) =>
  withScratchIndex(
    checkout,
    Effect.fnUntraced(function* (index) {
      const tracked = new Map(files.flatMap(({ path, entry }) => (entry ? [[path, entry] as const] : [])))
      yield* inCache(checkout.directory, () => writeIndex(index, seed.length / 2, tracked))
      const input = files.map(({ path }) => `${path}\0`).join("")
      yield* checkout.git(["update-index", "--add", "-z", "--stdin"], { env: { GIT_INDEX_FILE: index }, input })
      const { entries } = yield* inCache(checkout.directory, () => readIndex(index, seed.length / 2, () => true))
      return files.every(({ path }) => entries.has(path)) ? entries : undefined
    }),
  )

/** `MODE ID` by path. Undefined when it takes `git add`. */
export const storeFiles = Effect.fnUntraced(function* (
  checkout: Checkout,
  scanned: Scanned,
  files: ReadonlyArray<Marked>,
) {
  if (files.length === 0) return new Map<string, string>()
  const modes = files.map((file) => modeOf(file, scanned.config))
  if (modes.includes(undefined)) return undefined
  const ids = yield* storePlain(checkout, scanned, files)
  return ids
    ? new Map(files.map(({ path }, at) => [path, `${modes[at]} ${ids[at]}`]))
    : yield* storeConverted(checkout, scanned, files)
})
