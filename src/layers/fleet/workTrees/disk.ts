import { chmodSync, lstatSync, readdirSync, writeFileSync } from "node:fs"
import { rm } from "node:fs/promises"
import { join } from "node:path"
import * as Effect from "effect/Effect"
import { SyncRefused } from "../../../domain/fleet/anchorErrors.ts"
import { contentOf } from "../git/gitConfig.ts"

const diskFailure = (error: unknown) => new SyncRefused({ reason: "SYNC_DISK", subjects: [(error as Error).message] })

export const onDisk = <A>(work: () => A) => Effect.try({ try: work, catch: diskFailure })

/** Writing over a file costs far more than reading it, and most syncs change none of these. */
export const writeIfChanged = (file: string, text: string) => {
  if (contentOf(file, "utf8") !== text) writeFileSync(file, text)
}

const OWNER_ACCESS = 0o700

/**
 * Gives the owner full access to the folders under `folder` again, and says whether any lacked it. Nothing can be
 * written or deleted in one that a job has made read-only. Links are not followed.
 */
export const unlockFolders = (folder: string, skips = (_folder: string) => false): boolean => {
  const found = lstatSync(folder, { throwIfNoEntry: false })
  // Windows has no such modes.
  if (process.platform === "win32" || !found?.isDirectory()) return false
  let locked = (found.mode & OWNER_ACCESS) !== OWNER_ACCESS
  if (locked) chmodSync(folder, found.mode | OWNER_ACCESS)
  for (const entry of readdirSync(folder, { withFileTypes: true })) {
    const inner = entry.isDirectory() && join(folder, entry.name)
    if (inner && !skips(inner) && unlockFolders(inner, skips)) locked = true
  }
  return locked
}

/** Only for paths inside a folder that is marked as ours. Once begun it ends, so that it cannot meet the next job. */
export const remove = (path: string) => {
  const attempt = () => rm(path, { recursive: true, force: true, maxRetries: 5 })
  return Effect.uninterruptible(
    Effect.tryPromise({ try: () => attempt().catch(() => (unlockFolders(path), attempt())), catch: diskFailure }),
  )
}
