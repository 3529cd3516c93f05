/** Stores changed files as `git add` would, with no index: writing one costs as much as a scan of the whole project. */
import { readFileSync } from "node:fs"
import { join } from "node:path"
import * as Effect from "effect/Effect"
import { inCache } from "./cache.ts"
import type { Checkout } from "./checkout.ts"
import type { Rules } from "./conversionRules.ts"
import { lines } from "./git.ts"
import type { GitConfig } from "./gitConfig.ts"
import { gitObject, storeObject } from "./looseObject.ts"
import type { Marked } from "./suspects.ts"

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

/** A few small files that git would not convert need no process. */
const storePlain = ({ root, scratch }: Checkout, { seed, rules }: Scanned, files: ReadonlyArray<Marked>) => {
  const bytes = files.reduce((total, { found }) => total + (found?.size ?? 0), 0)
  if (!rules.onlyLineEndings || files.length > MAX_PLAIN_FILES || bytes > MAX_PLAIN_BYTES) return undefined
  const contents = files.map(({ path }) => readFileSync(join(root, path)))
  if (contents.some((content) => content.includes("\r"))) return undefined
  return contents.map((content) => storeObject(scratch, gitObject("blob", content, seed)))
}

/** `hash-object` converts as `add` does, but for one rule: `add` leaves a file's CRLF alone if its index has CR too. */
const storeConverted = Effect.fnUntraced(function* ({ git }: Checkout, files: ReadonlyArray<Marked>) {
  const tracked = files.flatMap(({ entry }) => (entry ? [`${entry.split(" ")[1]}\n`] : [])).join("")
  const [ids, before] = yield* Effect.all(
    [
      git(["hash-object", "-w", "--stdin-paths"], { input: files.map(({ path }) => `${path}\n`).join("") }),
      tracked ? git(["cat-file", "--batch"], { input: tracked, maxBytes: 16 * MAX_PLAIN_BYTES }) : Effect.succeed(""),
    ],
    { concurrency: 2 },
  )
  return before.includes("\r") ? undefined : lines(ids)
})

/** `MODE ID` by path. Undefined when it takes `git add`. */
export const storeFiles = Effect.fnUntraced(function* (
  checkout: Checkout,
  scanned: Scanned,
  files: ReadonlyArray<Marked>,
) {
  if (files.length === 0) return new Map<string, string>()
  const modes = files.map((file) => modeOf(file, scanned.config))
  if (modes.includes(undefined)) return undefined
  const ids =
    (yield* inCache(checkout.directory, () => storePlain(checkout, scanned, files))) ??
    (yield* storeConverted(checkout, files))
  return ids && new Map(files.map(({ path }, at) => [path, `${modes[at]} ${ids[at]}`]))
})
