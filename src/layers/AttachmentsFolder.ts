import { mkdirSync, readdirSync, readFileSync, statSync } from "node:fs"
import { readFile, readdir, rm, stat } from "node:fs/promises"
import { dirname, join } from "node:path"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import { AttachmentFailed } from "../domain/errors.ts"
import { safeFileName } from "../domain/safeFileName.ts"
import { sha256 } from "../domain/sha256.ts"
import { Attachments } from "../services/Attachments.ts"
import { Settings } from "../services/Settings.ts"
import { ownedFolder, type Recognise } from "./ownedFolder.ts"
import { replaceFile } from "./replaceFile.ts"

const KEEP_MS = 7 * 24 * 3_600_000
const idPattern = /^([0-9a-f]{32})\/(.+)$/

const hashOf = (data: Uint8Array) => sha256(data).slice(0, 32)
const isHash = (name: string) => /^[0-9a-f]{32}$/.test(name)

const cannotSave = (path: string) => (cause: unknown) =>
  new AttachmentFailed({ problem: `Cannot save ${path} (${cause}). Free some space or set FARHAND_HOME.` })
const missing = () =>
  new AttachmentFailed({
    problem: "No attachment has that id or path; they are kept for a week. Fetch the file again.",
  })

/** Other programs name folders by hashes too, but not by this one of each file inside. */
const wereSaved: Recognise = (names, root) =>
  names.every(
    (hash) =>
      isHash(hash) &&
      statSync(join(root, hash)).isDirectory() &&
      readdirSync(join(root, hash), { withFileTypes: true }).every(
        (file) => file.isFile() && hashOf(readFileSync(join(root, hash, file.name))) === hash,
      ),
  )

const removeExpired = async (root: string) => {
  for (const entry of (await readdir(root)).filter(isHash)) {
    const folder = join(root, entry)
    if (Date.now() - (await stat(folder)).mtimeMs > KEEP_MS) await rm(folder, { recursive: true, force: true })
  }
}

/** Keeps attachments for a week in `attachments/<content hash>/<name>` under the state folder. */
export const AttachmentsFolder = Layer.effect(
  Attachments,
  Effect.gen(function* () {
    const wanted = join((yield* Settings).home, "attachments")
    const root = Effect.try({ try: () => ownedFolder(wanted, wereSaved), catch: cannotSave(wanted) })
    const tidyUp = yield* Effect.cachedWithTTL(
      Effect.ignore(Effect.flatMap(root, (folder) => Effect.tryPromise(() => removeExpired(folder)))),
      "1 hour",
    )

    const saveFile = Effect.fn("Attachments.saveFile")(function* (wantedName: string, data: Uint8Array) {
      const name = safeFileName(wantedName)
      const hash = hashOf(data)
      const path = join(yield* root, hash, name)
      yield* tidyUp
      yield* Effect.try({
        try: () => {
          mkdirSync(dirname(path), { recursive: true, mode: 0o700 })
          replaceFile(path, data, { flush: false })
        },
        catch: cannotSave(path),
      })
      return { attachmentId: `${hash}/${name}`, name, bytes: data.byteLength, path }
    })

    return Attachments.of({
      imageLimits: Effect.succeed({ maxSide: 7680, maxBytes: 20_000_000 }),
      saveFile,
      saveImage: ({ name, data, mediaType, width, height }) =>
        Effect.map(saveFile(name, data), (file) => ({ ...file, mediaType, width, height })),
      read: Effect.fn("Attachments.read")(function* ({ attachmentId }) {
        const [, hash, name] = idPattern.exec(attachmentId) ?? []
        if (hash === undefined || name === undefined) return yield* missing()
        const path = join(yield* root, hash, safeFileName(name))
        const data = yield* Effect.tryPromise({ try: () => readFile(path), catch: missing })
        if (hashOf(data) === hash) return data
        return yield* new AttachmentFailed({
          problem: `${path} has changed since it was saved, so it is no longer that attachment. Fetch the file again, or pass the new text as content.`,
        })
      }),
    })
  }),
)
