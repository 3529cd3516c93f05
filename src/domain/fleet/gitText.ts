/** The two texts of git's that sync has to understand itself. */

export const MAX_POINTER_BYTES = 1024

export interface LfsPointer {
  readonly sha256: string
  readonly bytes: number
  /** An extension has changed the content on its way into LFS. */
  readonly extended: boolean
}

/** Undefined for a file that is its own content, as one that was committed before its pattern was tracked. */
export const lfsPointerOf = (text: string): LfsPointer | undefined => {
  const [version, ...rest] = text.trim().split(/\r?\n/)
  if (!/^version https:\/\/(git-lfs|hawser)\.github\.com\/spec\/v1$/.test(version!)) return undefined
  const value = (pattern: RegExp) => rest.map((line) => pattern.exec(line)?.[1]).find(Boolean)
  const [sha256, size] = [value(/^oid sha256:([0-9a-f]{64})$/), value(/^size (\d{1,15})$/)]
  return sha256 && size
    ? { sha256, bytes: Number(size), extended: rest.some((line) => line.startsWith("ext-")) }
    : undefined
}

/** The start of a quoted pattern that matches only in that folder, which is empty or ends in `/`. */
const quotedFolder = (folder: string) => JSON.stringify(`/${folder.replace(/[\\*?[]/g, "\\$&")}`).slice(0, -1)

/** A line that keeps the attributes of the repositories round a submodule from converting its files. */
export const withoutOuterAttributes = (folder: string): string =>
  `${quotedFolder(folder)}**" !text !eol !crlf !ident !working-tree-encoding\n`

/** The lines of the attributes file in `folder`, as they must read at the root to mean the same. */
export const attributesFromRoot = (folder: string, text: string): string =>
  text
    .split("\n")
    .map((line) => line.trim())
    .flatMap((line) => {
      if (line.startsWith("[attr]")) return `${line}\n`
      const [, quoted, plain, attributes] = /^(?:"((?:[^"\\]|\\.)*)"|([^\s#!"]\S*))\s(.*)$/.exec(line) ?? []
      const pattern = quoted ?? (plain && JSON.stringify(plain).slice(1, -1))
      if (!pattern) return []
      const fromFolder = pattern.slice(0, -1).includes("/") ? pattern.replace(/^\//, "") : `**/${pattern}`
      return `${quotedFolder(folder)}${fromFolder}" ${attributes}\n`
    })
    .join("")
