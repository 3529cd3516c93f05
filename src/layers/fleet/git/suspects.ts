/** What can be told of the paths that `git status` names without starting git again. */
import { lstatSync, type Stats } from "node:fs"
import { join } from "node:path"
import { sha256 } from "../../../domain/sha256.ts"
import type { Checkout } from "./checkout.ts"
import type { Suspect } from "./status.ts"

/** Each is looked at with the event loop held. Past this many, git does it all. */
const MAX_MARKED_FILES = 20_000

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

export const markOfAll = (suspects: ReadonlyArray<Marked>) =>
  suspects.every(({ mark }) => mark !== undefined)
    ? sha256(suspects.map(({ path, mark }) => `${path}\0${mark}`).join("\0"))
    : undefined
