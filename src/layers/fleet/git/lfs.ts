/** Finds the content of Git LFS files on this machine. It runs no LFS program, and so asks no server. */
import { createHash } from "node:crypto"
import { createReadStream, statSync } from "node:fs"
import { join } from "node:path"
import * as Effect from "effect/Effect"
import { SyncRefused } from "../../../domain/fleet/anchorErrors.ts"
import { type LfsPointer, lfsPointerOf, MAX_POINTER_BYTES } from "../../../domain/fleet/gitText.ts"
import { MAX_PACK_BYTES } from "../../../domain/fleet/wire/sync.ts"
import { isRegularFile } from "../../isFile.ts"
import type { Checkout } from "./checkout.ts"
import { type Git, lines, readObjects } from "./git.ts"

/** A file under the `lfs` filter, with the id of the blob that git has for it. */
export interface LfsFile {
  readonly path: string
  readonly id: string
}

const holds = (file: string, { sha256, bytes }: LfsPointer) =>
  Effect.tryPromise(async () => {
    if (!isRegularFile(file) || statSync(file).size !== bytes) return false
    const hash = createHash("sha256")
    for await (const chunk of createReadStream(file)) hash.update(chunk)
    return hash.digest("hex") === sha256
  }).pipe(Effect.orElseSucceed(() => false))

const pointersAmong = Effect.fnUntraced(function* (git: Git, files: ReadonlyArray<LfsFile>) {
  const input = files.map(({ id }) => `${id}\n`).join("")
  const sizes = lines(yield* git(["cat-file", "--batch-check=%(objectsize)"], { input }))
  const small = files.filter((_, at) => Number(sizes[at]) <= MAX_POINTER_BYTES)
  const blobs = yield* readObjects(
    git,
    small.map(({ id }) => id),
  )
  return small.flatMap((file, at) => {
    const pointer = lfsPointerOf(String(blobs[at]?.body))
    return pointer ? [{ ...file, pointer }] : []
  })
})

/**
 * Stores the content of these files through `git`. Gives its blob's id by the id of each pointer, and the paths whose
 * content is not on this machine.
 */
export const storeLfsFiles = Effect.fnUntraced(function* (checkout: Checkout, git: Git, files: ReadonlyArray<LfsFile>) {
  const pointers = files.length > 0 ? yield* pointersAmong(git, files) : []
  const extended = pointers.filter(({ pointer }) => pointer.extended).map(({ path }) => path)
  if (extended.length > 0) return yield* new SyncRefused({ reason: "SYNC_FILTER", subjects: extended })
  const found: Array<{ readonly id: string; readonly file: string }> = []
  const missing: Array<string> = []
  let bytes = 0
  for (const { id, path, pointer } of pointers) {
    const { sha256 } = pointer
    const places = [
      join(checkout.commonDir, "lfs/objects", sha256.slice(0, 2), sha256.slice(2, 4), sha256),
      join(checkout.root, path),
    ]
    const file = yield* Effect.findFirst(places, (place) => holds(place, pointer))
    if (file._tag === "None") missing.push(path)
    else if ((bytes += pointer.bytes) <= MAX_PACK_BYTES) found.push({ id, file: file.value })
    else
      return yield* new SyncRefused({
        reason: "SYNC_TOO_LARGE",
        subjects: [`more than ${MAX_PACK_BYTES} bytes in Git LFS`],
      })
  }
  // Past the threshold git would write a pack, which the cache never prunes.
  const storing = ["-c", "core.bigFileThreshold=2g", "hash-object", "-w", "--no-filters", "--stdin-paths"]
  const input = found.map(({ file }) => `${JSON.stringify(file)}\n`).join("")
  const stored = found.length > 0 ? lines(yield* git(storing, { input })) : []
  return { stored: found.map(({ id }, at) => [id, stored[at]!] as const), missing }
})
