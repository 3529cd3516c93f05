import { randomUUID } from "node:crypto"
import { renameSync, rmSync, writeFileSync } from "node:fs"

const RENAME_ATTEMPTS = 20
const HELD_OPEN = new Set(["EPERM", "EBUSY", "EACCES"])

/** On Windows a virus scanner or an indexer holds a new file open for a moment, which fails a rename. */
export const renameInsisting = (from: string, to: string): void => {
  for (let attempt = 1; ; attempt++) {
    try {
      return renameSync(from, to)
    } catch (error) {
      if (attempt === RENAME_ATTEMPTS || !HELD_OPEN.has((error as NodeJS.ErrnoException).code ?? "")) throw error
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 5 * attempt)
    }
  }
}

/** A reader sees the old file or the new one, never a part. With `flush`, also after a power cut. */
export const replaceFile = (path: string, data: string | Uint8Array, { flush = true } = {}): void => {
  const draft = `${path}.${randomUUID()}.tmp`
  try {
    writeFileSync(draft, data, { mode: 0o600, flush })
    renameInsisting(draft, path)
  } finally {
    rmSync(draft, { force: true })
  }
}
