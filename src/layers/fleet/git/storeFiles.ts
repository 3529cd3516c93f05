/** Three ways to store changed files as `git add` would, the quickest first. Each gives `MODE ID` by path. */
import { readFileSync } from "node:fs"
import { join } from "node:path"
import * as Effect from "effect/Effect"
import { type Checkout, inCache, withScratchIndex } from "./checkout.ts"
import type { Rules } from "./conversionRules.ts"
import { fields, lines } from "./git.ts"
import type { GitConfig } from "./gitConfig.ts"
import { gitObject, storeObject } from "./looseObject.ts"
import type { Suspect } from "./status.ts"
import type { Marked } from "./suspects.ts"

/** These are read with the event loop held. */
const MAX_PLAIN_FILES = 64
const MAX_PLAIN_BYTES = 1_000_000
const MAX_COMMITTED_BYTES = 20_000_000
/** Git matches every path against every pathspec, so past this many a whole scan is quicker. */
const MAX_PATHSPECS = 500

/** What a scan against an index that equals `seed` has found. */
export interface Scanned {
  readonly seed: string
  readonly attributeEntries: ReadonlyArray<string>
  readonly config: GitConfig
  readonly rules: Rules
  readonly suspects: ReadonlyArray<Suspect>
}

/** `MODE ID` by path, from lines of the form `MODE ID STAGE\tPATH`. */
export const entriesByPath = (entries: ReadonlyArray<string>) =>
  new Map(entries.map((entry) => [entry.slice(entry.indexOf("\t") + 1), entry.slice(0, entry.indexOf("\t") - 2)]))

/** Undefined for all but a regular file whose mode is certain. */
const modeOf = ({ modeNow, found }: Marked, config: GitConfig) => {
  if (!found?.isFile()) return undefined
  if (modeNow !== undefined) return modeNow.startsWith("100") ? modeNow : undefined
  const execBits = config.get("core.filemode") ?? "true"
  if ((found.mode & 0o100) === 0 || execBits === "false") return "100644"
  return execBits === "true" ? "100755" : undefined
}

/** A few small files that git would not convert need no process. */
const plainIds = ({ root, scratch }: Checkout, { seed, rules }: Scanned, files: ReadonlyArray<Marked>) => {
  const bytes = files.reduce((total, { found }) => total + (found?.size ?? 0), 0)
  if (!rules.onlyLineEndings || files.length > MAX_PLAIN_FILES || bytes > MAX_PLAIN_BYTES) return undefined
  const contents = files.map(({ path }) => readFileSync(join(root, path)))
  if (contents.some((content) => content.includes("\r"))) return undefined
  return contents.map((content) => storeObject(scratch, gitObject("blob", content, seed)))
}

/** `hash-object` converts as `add` does, unless the committed text has a CR: `add` then keeps the file's CRs. */
const convertedIds = (checkout: Checkout, files: ReadonlyArray<Marked>) =>
  withScratchIndex(
    checkout,
    Effect.fnUntraced(function* (noIndex) {
      if (files.some(({ path }) => path.startsWith('"'))) return undefined
      const input = files.flatMap(({ entry }) => (entry ? [`${entry.split(" ")[1]}\n`] : [])).join("")
      const [committed, ids] = yield* Effect.all([
        input ? checkout.git(["cat-file", "--batch"], { input, maxBytes: MAX_COMMITTED_BYTES }) : Effect.succeed(Buffer.of()),
        checkout.git(["hash-object", "-w", "--stdin-paths"], {
          env: { GIT_INDEX_FILE: noIndex },
          input: files.map(({ path }) => `${path}\n`).join(""),
        }),
      ], { concurrency: 2 })
      return committed.includes("\r") ? undefined : lines(ids)
    }),
  ).pipe(Effect.orElseSucceed(() => undefined))

/** Git adds `files` to an index that holds only them and the attributes files. */
const addByName = (checkout: Checkout, { attributeEntries }: Scanned, files: ReadonlyArray<Suspect>) =>
  withScratchIndex(
    checkout,
    Effect.fnUntraced(function* (index) {
      const git = (args: ReadonlyArray<string>, input: ReadonlyArray<string> = []) =>
        checkout.git(args, { env: { GIT_INDEX_FILE: index }, input: input.map((field) => `${field}\0`).join("") })
      const known = [...attributeEntries, ...files.flatMap(({ path, entry }) => (entry ? [`${entry} 0\t${path}`] : []))]
      if (known.length > 0) yield* git(["update-index", "-z", "--index-info"], known)
      const paths = files.map(({ path }) => path)
      yield* git(["--literal-pathspecs", "add", "-A", "--pathspec-from-file=-", "--pathspec-file-nul"], paths)
      const entries = entriesByPath(fields(yield* git(["ls-files", "-s", "-z"])))
      for (const path of entriesByPath(attributeEntries).keys()) if (!paths.includes(path)) entries.delete(path)
      return entries
    }),
  )

/** A path that is gone has no entry. Undefined when a whole `add -A` is quicker. */
export const storeFiles = Effect.fnUntraced(function* (checkout: Checkout, scanned: Scanned, files: ReadonlyArray<Marked>) {
  if (files.length === 0) return new Map<string, string>()
  const modes = files.map((file) => modeOf(file, scanned.config))
  const ids = modes.includes(undefined)
    ? undefined
    : (yield* inCache(checkout.directory, () => plainIds(checkout, scanned, files))) ?? (yield* convertedIds(checkout, files))
  if (ids) return new Map(files.map(({ path }, at) => [path, `${modes[at]} ${ids[at]}`]))
  return files.length > MAX_PATHSPECS ? undefined : yield* addByName(checkout, scanned, files)
})
