import { createHash } from "node:crypto"
import { linkSync } from "node:fs"
import { copyFile, readFile, stat, utimes, writeFile } from "node:fs/promises"
import { onWindows } from "../findProgram.ts"

/**
 * Git never writes into an index, it replaces it, so a hard link is as good as a copy. Not on Windows, where a file that
 * is open under one name can hold up the others.
 */
export const copyIndex = async (from: string, to: string): Promise<void> => {
  try {
    if (!onWindows) return linkSync(from, to)
  } catch {
    // The file system has no hard links.
  }
  // Git trusts a file's times only if they are older than the index, so a copy must not look newer than its original.
  const written = Math.floor((await stat(from)).mtimeMs / 1000)
  await copyFile(from, to)
  await utimes(to, written, written)
}

const HEADER_BYTES = 12
const STAT_BYTES = 40
const EXTENDED_FLAG = 0x4000

/**
 * Git compares whole seconds, and allows for that with mtime only. A file with an old mtime (`cp -p`, `tar`, `rsync -t`)
 * that is replaced again in the second in which it was hashed would pass as unchanged for ever. Clearing the ctime of
 * such entries makes git read them once more.
 */
export const distrustBackdatedEntries = async (path: string, sinceMs: number, idBytes: number): Promise<void> => {
  const index = await readFile(path)
  if (index.readUInt32BE(4) > 3) return
  const since = Math.floor(sinceMs / 1000) - 1
  let cleared = false
  for (let left = index.readUInt32BE(8), entry = HEADER_BYTES; left > 0; left--) {
    const ctime = index.readUInt32BE(entry)
    if (ctime >= since && index.readUInt32BE(entry + 8) < ctime) {
      index.fill(0, entry, entry + 8)
      cleared = true
    }
    const flags = entry + STAT_BYTES + idBytes
    const name = flags + (index.readUInt16BE(flags) & EXTENDED_FLAG ? 4 : 2)
    entry += (index.indexOf(0, name) - entry + 8) & ~7
  }
  if (!cleared) return
  createHash(idBytes === 20 ? "sha1" : "sha256").update(index.subarray(0, -idBytes)).digest().copy(
    index,
    index.length - idBytes,
  )
  const written = Math.floor((await stat(path)).mtimeMs / 1000)
  await writeFile(path, index)
  await utimes(path, written, written)
}
