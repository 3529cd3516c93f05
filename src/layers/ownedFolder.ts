import { existsSync, mkdirSync, readdirSync, writeFileSync } from "node:fs"
import { join } from "node:path"

/** The file that says a folder is ours. Leave it out when you list or empty the folder. */
export const OWNER_MARK = ".farhand-folder"

const NOTE = "Farhand made this folder, and deletes what it no longer needs here. Keep nothing of your own in it.\n"

/** Says of the names in an unmarked folder whether Farhand 0.1.0, which marked nothing, provably wrote them all. */
export type Recognise = (names: ReadonlyArray<string>, folder: string) => boolean

export const isOwned = (folder: string): boolean => existsSync(join(folder, OWNER_MARK))

const claim = (folder: string, recognise: Recognise) => {
  if (isOwned(folder)) return true
  try {
    mkdirSync(folder, { recursive: true, mode: 0o700 })
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === "EEXIST") return false
    throw error
  }
  const names = readdirSync(folder)
  // Another process may have marked it since.
  if (names.length > 0 && !names.includes(OWNER_MARK) && !recognise(names, folder)) return false
  writeFileSync(join(folder, OWNER_MARK), NOTE, { mode: 0o600 })
  return true
}

/**
 * A private folder in which Farhand may delete: `path`, made and marked if need be, or `path-farhand` where `path`
 * holds someone else's files. Throws if that is taken too.
 */
export const ownedFolder = (path: string, recognise: Recognise = () => false): string => {
  const beside = `${path}-farhand`
  const folder = isOwned(beside) ? beside : [path, beside].find((candidate) => claim(candidate, recognise))
  if (folder === undefined) throw new Error(`${path} and ${beside} hold files that Farhand did not make; move one away`)
  return folder
}
