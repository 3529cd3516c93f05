import { lstatSync, statSync } from "node:fs"

const isFileBy =
  (look: typeof statSync) =>
  (path: string): boolean => {
    try {
      return look(path).isFile()
    } catch {
      return false
    }
  }

/** A file or a link to one. */
export const isFile = isFileBy(statSync)

export const isRegularFile = isFileBy(lstatSync)
