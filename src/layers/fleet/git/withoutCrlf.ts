/** What `core.autocrlf` makes of a file, in the cases that leave no doubt. Git for Windows checks out with it by default. */
import { lstatSync } from "node:fs"
import { join } from "node:path"
import * as Effect from "effect/Effect"
import { inCache } from "./cache.ts"
import type { Checkout } from "./checkout.ts"
import { readObjects } from "./git.ts"
import { readFolders } from "./patchTree.ts"
import type { Suspect } from "./status.ts"

const MAX_NEIGHBOURS = 128
const MAX_NEIGHBOUR_BYTES = 32_000
const MAX_REMEMBERED = 20_000

/** Git might take such a file for binary: it has a control character, or a CR by itself. */
// oxlint-disable-next-line no-control-regex -- they are what it looks for
const DOUBTFUL = /[\0-\x08\v\f\x0e-\x1f\x7f]|\r(?!\n)/

/** By blob id, whether it holds a CR. */
const remembered = new WeakMap<Checkout, Map<string, boolean>>()

const idOf = (entry: string) => entry.slice(entry.indexOf(" ") + 1)

/** Edits cluster, and a process costs more than many small blobs, so the files beside these are read with them. */
const neighboursOf = Effect.fnUntraced(function* (checkout: Checkout, seed: string, paths: ReadonlyArray<string>) {
  const folders = yield* readFolders(checkout, seed, paths)
  const beside = [...new Set(paths.map((path) => path.slice(0, path.lastIndexOf("/") + 1)))]
    .flatMap((folder) =>
      [...folders.get(folder)!].map(([name, entry]) => ({ file: join(checkout.root, folder, name), entry })),
    )
    .filter(({ entry }) => entry.startsWith("100"))
    .slice(0, MAX_NEIGHBOURS)
  const isSmall = (file: string) =>
    (lstatSync(file, { throwIfNoEntry: false })?.size ?? Infinity) <= MAX_NEIGHBOUR_BYTES
  return yield* inCache(checkout.directory, () =>
    beside.filter(({ file }) => isSmall(file)).map(({ entry }) => idOf(entry)),
  )
})

/** The contents with LF for each CRLF. Undefined when git must decide, as for a file whose old blob has a CR too. */
export const withoutCrlf = Effect.fnUntraced(function* (
  checkout: Checkout,
  seed: string,
  files: ReadonlyArray<Suspect & { readonly content: Buffer }>,
) {
  const converted = files.filter(({ content }) => content.includes("\r"))
  if (converted.some(({ content }) => DOUBTFUL.test(content.toString("latin1")))) return undefined
  const known = remembered.get(checkout)
  const hasCr = known && known.size < MAX_REMEMBERED ? known : new Map<string, boolean>()
  remembered.set(checkout, hasCr)
  const old = converted.flatMap(({ path, entry }) => (entry ? [{ path, id: idOf(entry) }] : []))
  const unread = old.filter(({ id }) => !hasCr.has(id))
  if (unread.length > 0) {
    const neighbours = yield* neighboursOf(
      checkout,
      seed,
      unread.map(({ path }) => path),
    )
    const ids = [...new Set([...unread.map(({ id }) => id), ...neighbours])].filter((id) => !hasCr.has(id))
    for (const [at, blob] of (yield* readObjects(checkout.git, ids)).entries())
      hasCr.set(ids[at]!, blob?.body.includes("\r") ?? true)
  }
  if (old.some(({ id }) => hasCr.get(id))) return undefined
  return files.map(({ content }) => Buffer.from(content.toString("latin1").replaceAll("\r\n", "\n"), "latin1"))
})
