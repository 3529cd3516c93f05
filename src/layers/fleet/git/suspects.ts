/** What can be told of the paths that `git status` names without starting git again. */
import { lstatSync, readFileSync, type Stats } from "node:fs"
import { join } from "node:path"
import { sha256 } from "../../../domain/fleet/wire/hashes.ts"
import type { Checkout } from "./checkout.ts"
import type { GitConfig } from "./gitConfig.ts"
import { gitObject, storeObject } from "./looseObject.ts"
import type { Suspect } from "./status.ts"

/** Each is looked at with the event loop held. Past this many, git does it all. */
const MAX_MARKED_FILES = 20_000
const MAX_HASHED_FILES = 64
const MAX_HASHED_BYTES = 1_000_000

export interface Marked extends Suspect {
  readonly found: Stats | undefined
  /** Equal marks mean equal files. There is none when the times cannot tell: for a folder, or a file written just now. */
  readonly mark: string | undefined
}

export const isGone = ({ modeNow }: Suspect) => modeNow === "000000"

const marked = (root: string, suspect: Suspect): Marked => {
  let found
  try {
    found = lstatSync(join(root, suspect.path), { throwIfNoEntry: false })
  } catch {
    return { ...suspect, found, mark: undefined }
  }
  if (!found) return { ...suspect, found, mark: isGone(suspect) ? "gone" : undefined }
  const { mode, size, ino, mtimeMs, ctimeMs } = found
  const clockStepMs = ctimeMs % 10 === 0 ? 2500 : 50
  const tells = !found.isDirectory() && !isGone(suspect) && ctimeMs <= Date.now() - clockStepMs
  return { ...suspect, found, mark: tells ? `${mode} ${size} ${ino} ${mtimeMs} ${ctimeMs}` : undefined }
}

/** Undefined when there are too many, or a name is not UTF-8 or cannot go on a line. */
export const markSuspects = ({ root }: Checkout, suspects: ReadonlyArray<Suspect>) =>
  suspects.length > MAX_MARKED_FILES || suspects.some(({ path }) => /[\r\n\uFFFD]/.test(path))
    ? undefined
    : suspects.map((suspect) => marked(root, suspect))

export const markOfAll = ({ scratch }: Checkout, suspects: ReadonlyArray<Marked>) =>
  suspects.every(({ mark }) => mark !== undefined)
    ? sha256([scratch, ...suspects.map(({ path, mark }) => `${path}\0${mark}`)].join("\0"))
    : undefined

const modeOf = ({ modeNow }: Suspect, found: Stats, config: GitConfig) => {
  if (modeNow !== undefined) return modeNow
  if ((found.mode & 0o100) === 0 || /^(false|no|off|0)$/i.test(config.get("core.filemode") ?? "")) return "100644"
  return (config.get("core.filemode") ?? "true") === "true" ? "100755" : undefined
}

/**
 * Stores a few small files as they are and gives `MODE ID` by path, or undefined when git must look at one of them.
 * Only for rules that convert nothing but line endings.
 */
export const storePlainFiles = (checkout: Checkout, seed: string, config: GitConfig, files: ReadonlyArray<Marked>) => {
  const bytes = files.reduce((total, { found }) => total + (found?.size ?? 0), 0)
  if (files.length > MAX_HASHED_FILES || bytes > MAX_HASHED_BYTES) return undefined
  const entries = new Map<string, string>()
  for (const file of files) {
    const mode = file.found?.isFile() && modeOf(file, file.found, config)
    if (mode !== "100644" && mode !== "100755") return undefined
    const content = readFileSync(join(checkout.root, file.path))
    if (content.includes("\r")) return undefined
    entries.set(file.path, `${mode} ${storeObject(checkout.scratch, gitObject("blob", content, seed))}`)
  }
  return entries
}
