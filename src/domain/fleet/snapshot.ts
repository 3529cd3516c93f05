import { posix, win32 } from "node:path"
import * as Effect from "effect/Effect"
import { looksLikeCredentialFile } from "../secrets/credentialFiles.ts"
import { SyncRefused } from "./anchorErrors.ts"

/** A folder's own name, made fit for the wire. */
export const projectName = (folder: string): string =>
  win32
    .basename(folder)
    .replace(/\p{Cc}/gu, "")
    .slice(0, 64)
    .toWellFormed() || "project"

/** Leaving such a file out could change the result unseen, and sending it could leak it, so the caller must choose. */
export const refuseCredentials = (untracked: ReadonlyArray<string>, include: ReadonlyArray<string> = []) => {
  const included = new Set(include.map((path) => posix.normalize(path.replaceAll("\\", "/"))))
  const subjects = untracked.filter((path) => looksLikeCredentialFile(path) && !included.has(path))
  return subjects.length > 0 ? Effect.fail(new SyncRefused({ reason: "SYNC_CREDENTIALS", subjects })) : Effect.void
}
