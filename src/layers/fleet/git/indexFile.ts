/** Our private index files, in git's format 2 or 3. Reading and writing them here spares a process each time. */
import { copyFileSync, linkSync, readFileSync, statSync, utimesSync, writeFileSync } from "node:fs"
import { onWindows } from "../../findProgram.ts"
import { gitHash } from "./looseObject.ts"

/**
 * Git never writes into an index, it replaces it, so a hard link is as good as a copy. Not on Windows, where a file that
 * is open under one name can hold up the others.
 */
export const copyIndex = (from: string, to: string): void => {
  try {
    if (!onWindows) return linkSync(from, to)
  } catch {
    // The file system has no hard links.
  }
  // Git trusts a file's times only if they are older than the index, so a copy must not look newer than its original.
  const written = Math.floor(statSync(from).mtimeMs / 1000)
  copyFileSync(from, to)
  utimesSync(to, written, written)
}

const HEADER_BYTES = 12
const MODE_AT = 24
const STAT_BYTES = 40
const EXTENDED_FLAG = 0x4000
const NAME_LENGTH_MASK = 0xfff

/** An entry ends with one to eight zeros. */
const padded = (bytes: number) => (bytes + 8) & ~7

/** Visits each entry with its offset and those of its name's start and end. Gives the offset of the extensions. */
const walk = (index: Buffer, idBytes: number, visit: (entry: number, name: number, end: number) => void) => {
  if (index.readUInt32BE(4) > 3) throw new Error(`git wrote an index in format ${index.readUInt32BE(4)}`)
  let entry = HEADER_BYTES
  for (let left = index.readUInt32BE(8); left > 0; left--) {
    const flags = index.readUInt16BE(entry + STAT_BYTES + idBytes)
    const name = entry + STAT_BYTES + idBytes + (flags & EXTENDED_FLAG ? 4 : 2)
    const length = flags & NAME_LENGTH_MASK
    const end = length < NAME_LENGTH_MASK ? name + length : index.indexOf(0, name)
    visit(entry, name, end)
    entry += padded(end - entry)
  }
  return entry
}

/** The id of the whole index as a tree, which `read-tree` leaves in the first record of the TREE extension. */
const recordedTree = (index: Buffer, extensions: number, idBytes: number) => {
  for (let at = extensions; at < index.length - idBytes; at += 8 + index.readUInt32BE(at + 4)) {
    if (!/^TREE.{4}\0\d/s.test(index.toString("latin1", at, at + 10))) continue
    const id = index.indexOf("\n", at + 8) + 1
    return index.toString("hex", id, id + idBytes)
  }
  return undefined
}

/** Gives `MODE ID` by path. `wanted` sees each entry's mode and the first byte of its file name, so that few names need decoding. */
export const readIndex = (path: string, idBytes: number, wanted: (mode: number, initial: number) => boolean) => {
  const index = readFileSync(path)
  const entries = new Map<string, string>()
  const extensions = walk(index, idBytes, (entry, name, end) => {
    const mode = index.readUInt32BE(entry + MODE_AT)
    let base = end
    while (base > name && index[base - 1] !== 0x2f) base--
    if (!wanted(mode, index[base]!)) return
    const id = index.toString("hex", entry + STAT_BYTES, entry + STAT_BYTES + idBytes)
    entries.set(index.toString("utf8", name, end), `${mode.toString(8)} ${id}`)
  })
  return { entries, tree: recordedTree(index, extensions, idBytes) }
}

/** No times are recorded, so git takes none of the files as unchanged. */
export const writeIndex = (path: string, idBytes: number, entries: ReadonlyMap<string, string>): void => {
  const header = Buffer.from("DIRC\0\0\0\x02\0\0\0\0", "latin1")
  header.writeUInt32BE(entries.size, 8)
  const sorted = [...entries]
    .map(([name, entry]) => ({ name: Buffer.from(name), entry }))
    .toSorted((a, b) => a.name.compare(b.name))
  const body = Buffer.concat([
    header,
    ...sorted.map(({ name, entry }) => {
      const [mode = "", id = ""] = entry.split(" ")
      const bytes = Buffer.alloc(padded(STAT_BYTES + idBytes + 2 + name.length))
      bytes.writeUInt32BE(Number.parseInt(mode, 8), MODE_AT)
      bytes.write(id, STAT_BYTES, "hex")
      name.copy(bytes, bytes.writeUInt16BE(Math.min(name.length, NAME_LENGTH_MASK), STAT_BYTES + idBytes))
      return bytes
    }),
  ])
  writeFileSync(path, Buffer.concat([body, gitHash(body, idBytes)]))
}

/**
 * Git compares whole seconds, and allows for that with mtime only. A file with an old mtime (`cp -p`, `tar`, `rsync -t`)
 * that is replaced again in the second in which it was hashed would pass as unchanged for ever. Clearing the ctime of
 * such entries makes git read them once more.
 */
export const distrustBackdatedEntries = (path: string, sinceMs: number, idBytes: number): void => {
  const index = readFileSync(path)
  const since = Math.floor(sinceMs / 1000) - 1
  let cleared = false
  walk(index, idBytes, (entry) => {
    const ctime = index.readUInt32BE(entry)
    if (ctime < since || index.readUInt32BE(entry + 8) >= ctime) return
    index.fill(0, entry, entry + 8)
    cleared = true
  })
  if (!cleared) return
  gitHash(index.subarray(0, -idBytes), idBytes).copy(index, index.length - idBytes)
  const written = Math.floor(statSync(path).mtimeMs / 1000)
  writeFileSync(path, index)
  utimesSync(path, written, written)
}
