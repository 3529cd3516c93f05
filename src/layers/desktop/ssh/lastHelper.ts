import { mkdir, readFile, stat } from "node:fs/promises"
import { dirname, join } from "node:path"
import * as Effect from "effect/Effect"
import type { ReadyFile } from "../../../domain/desktop/protocol/messages.ts"
import { parseReadyFile } from "../../../domain/desktop/ssh/setupCommand.ts"
import { type SshTarget, addressOf } from "../../../domain/desktop/ssh/SshTarget.ts"
import { sha256 } from "../../../domain/sha256.ts"
import { replaceFile } from "../../replaceFile.ts"
import { helperVersion } from "../helperVersion.ts"

/** After this long the helper may have left for want of work, and Windows takes seconds to refuse its port. */
const IDLE_MS = 15 * 60_000

/**
 * A copy of the `ready.json` last seen on a machine, which saves a new process the SFTP session. It is only a
 * hint: the handshake decides, and a copy that is missing, old, damaged or of another version is passed over.
 */
export const lastHelper = (home: string, target: SshTarget) => {
  const key = JSON.stringify([addressOf(target), target.remoteWorkdir, target.elevated === true])
  const path = join(home, "helpers", `${sha256(key).slice(0, 32)}.txt`)
  return {
    /** `undefined` where this version has never run. `ready` is absent once the helper may have left. */
    recall: Effect.tryPromise(async () => {
      const [text, { mtimeMs }] = await Promise.all([readFile(path, "utf8"), stat(path)])
      const [version, json] = text.split("\n")
      if (version !== helperVersion) return undefined
      return { ready: Date.now() - mtimeMs < IDLE_MS ? parseReadyFile(json) : undefined }
    }).pipe(Effect.orElseSucceed(() => undefined)),
    remember: (ready: ReadyFile) =>
      Effect.ignore(
        Effect.tryPromise(async () => {
          await mkdir(dirname(path), { recursive: true, mode: 0o700 })
          replaceFile(path, `${helperVersion}\n${JSON.stringify(ready)}`, { flush: false })
        }),
      ),
  }
}
