/**
 * Loads the built command line's CommonJS files, and keeps their compiled code for the next start. Node's own cache is
 * taken before a file runs, and so lacks nearly all of its functions. This one is taken when the process ends.
 */
import { readFileSync } from "node:fs"
import { createRequire } from "node:module"
import { basename, dirname, join } from "node:path"
import { Script } from "node:vm"
import { crc32 } from "node:zlib"
import { replaceFile } from "../../layers/replaceFile.ts"

const SUM_BYTES = 4

/** V8 checks neither the code nor more of its source than the length, so one sum covers both. */
const sumOf = (code: Uint8Array, source: Uint8Array) => crc32(code, crc32(source))

const keptCode = (path: string, source: Buffer) => {
  try {
    const kept = readFileSync(path)
    const code = kept.subarray(SUM_BYTES)
    return kept.readUInt32LE() === sumOf(code, source) ? code : undefined
  } catch {
    return undefined
  }
}

const keepCode = (path: string, source: Buffer, script: Script) => {
  const code = script.createCachedData()
  const sum = Buffer.alloc(SUM_BYTES)
  sum.writeUInt32LE(sumOf(code, source))
  try {
    replaceFile(path, Buffer.concat([sum, code]), { flush: false })
  } catch {
    // The next start compiles again.
  }
}

/** Runs `main`, and the files beside it that it requires, with their code kept in `folder`. */
export const runCached = (main: string, folder: string): void => {
  const requireOther = createRequire(main)
  const loaded = new Map<string, { module: { exports: unknown }; keep: () => void }>()
  let hasMissed = false

  const load = (name: string): unknown => {
    if (!/^\.\/[^/]+\.cjs$/.test(name)) return requireOther(name)
    const known = loaded.get(name)
    if (known) return known.module.exports
    const filename = join(dirname(main), name)
    const source = readFileSync(filename)
    const path = join(folder, `farhand-${crc32(filename).toString(16)}`)
    const cachedData = keptCode(path, source)
    const script = new Script(`(function(exports,require,module,__filename,__dirname){${source}\n})`, {
      filename,
      cachedData,
    })
    hasMissed ||= script.cachedDataRejected !== false
    const module = { exports: {} }
    loaded.set(name, { module, keep: () => keepCode(path, source, script) })
    script.runInThisContext()(module.exports, load, module, filename, dirname(main))
    return module.exports
  }

  // A command that needs a new file has also run more of the old ones.
  process.on("exit", () => hasMissed && loaded.forEach(({ keep }) => keep()))
  load(`./${basename(main)}`)
}
