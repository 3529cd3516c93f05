/** The helper's source under the state folder, for a machine that runs it as a child process. */
import { existsSync, mkdirSync, readdirSync, rmSync, rmdirSync, statSync } from "node:fs"
import { join } from "node:path"
import * as Result from "effect/Result"
import { replaceFile } from "../replaceFile.ts"
import { helperFiles } from "./helperFiles.ts"
import { helperVersion } from "./helperVersion.ts"

const KEEP_OLD_VERSIONS_MS = 7 * 24 * 3_600_000

const MARK = "farhand.ps1"

const rootIn = (stateFolder: string) => join(stateFolder, "helper")

/** A version is ours by its name and by its script. The user may keep anything beside it. */
const versionsIn = (root: string) =>
  (existsSync(root) ? readdirSync(root) : [])
    .filter((name) => /^helper-[0-9a-f]{16}$/.test(name) && existsSync(join(root, name, MARK)))
    .map((name) => join(root, name))

/** The script goes last, so that a folder which could be removed only in part is still known as ours. */
const removeVersion = (folder: string) => {
  for (const name of readdirSync(folder)) if (name !== MARK) rmSync(join(folder, name), { recursive: true })
  rmSync(folder, { recursive: true })
}

/** Writes the files that are missing, and gives their folder. */
export const unpackHelper = (stateFolder: string): string => {
  const folder = join(rootIn(stateFolder), helperVersion)
  mkdirSync(folder, { recursive: true })
  for (const [name, text] of Object.entries(helperFiles)) {
    const path = join(folder, name)
    try {
      if (!existsSync(path)) replaceFile(path, text, { flush: false })
    } catch (error) {
      // Windows will not replace a file that another process has just put there and opened.
      if (!existsSync(path)) throw error
    }
  }
  for (const other of versionsIn(rootIn(stateFolder)).filter((version) => version !== folder)) {
    // One that is still in use cannot be removed, and is tried again at the next start.
    Result.try(() => Date.now() - statSync(other).mtimeMs > KEEP_OLD_VERSIONS_MS && removeVersion(other))
  }
  return folder
}

export const removeHelpers = (stateFolder: string): void => {
  const root = rootIn(stateFolder)
  const versions = versionsIn(root)
  for (const version of versions) removeVersion(version)
  if (versions.length > 0 && readdirSync(root).length === 0) rmdirSync(root)
}
