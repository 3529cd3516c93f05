import { randomUUID } from "node:crypto"
import { mkdir, readFile, readdir, rename, rm, stat, writeFile } from "node:fs/promises"
import { join } from "node:path"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import { AttachmentFailed } from "../domain/errors.ts"
import { safeFileName } from "../domain/safeFileName.ts"
import { sha256 } from "../domain/sha256.ts"
import { Attachments } from "../services/Attachments.ts"
import { Settings } from "../services/Settings.ts"

const KEEP_MS = 7 * 24 * 3_600_000
const idPattern = /^([0-9a-f]{32})\/(.+)$/

const removeExpired = async (root: string) => {
  for (const entry of await readdir(root)) {
    const folder = join(root, entry)
    if (Date.now() - (await stat(folder)).mtimeMs > KEEP_MS) await rm(folder, { recursive: true, force: true })
  }
}

/** Keeps attachments for a week in `attachments/<content hash>/<name>` under the state folder. */
export const AttachmentsFolder = Layer.effect(
  Attachments,
  Effect.gen(function* () {
    const root = join((yield* Settings).home, "attachments")
    const tidyUp = yield* Effect.cachedWithTTL(Effect.ignore(Effect.tryPromise(() => removeExpired(root))), "1 hour")

    const saveFile = Effect.fnUntraced(function* (wantedName: string, data: Uint8Array) {
      const name = safeFileName(wantedName)
      const hash = sha256(data).slice(0, 32)
      const path = join(root, hash, name)
      yield* tidyUp
      yield* Effect.tryPromise({
        try: async () => {
          const partial = join(root, hash, randomUUID())
          await mkdir(join(root, hash), { recursive: true, mode: 0o700 })
          try {
            await writeFile(partial, data, { mode: 0o600 })
            await rename(partial, path)
          } catch (error) {
            // Half a file would keep the disk full, and a full disk refuses every change.
            await rm(partial, { force: true })
            throw error
          }
        },
        catch: (cause) =>
          new AttachmentFailed({ problem: `Cannot save ${path} (${cause}). Free some space or set FARHAND_HOME.` }),
      })
      return { attachmentId: `${hash}/${name}`, name, bytes: data.byteLength, path }
    })

    return Attachments.of({
      imageLimits: Effect.succeed({ maxSide: 7680, maxBytes: 20_000_000 }),
      saveFile,
      saveImage: ({ name, data, mediaType, width, height }) =>
        Effect.map(saveFile(name, data), (file) => ({ ...file, mediaType, width, height })),
      read: ({ attachmentId }) => {
        const missing = () =>
          new AttachmentFailed({
            problem: "No attachment has that id; they are kept for a week. Fetch the file again.",
          })
        const [, hash, name] = idPattern.exec(attachmentId) ?? []
        if (hash === undefined || name === undefined) return Effect.fail(missing())
        return Effect.tryPromise({ try: () => readFile(join(root, hash, safeFileName(name))), catch: missing })
      },
    })
  }),
)
