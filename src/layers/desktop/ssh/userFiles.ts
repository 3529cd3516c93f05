import { readFileSync, readdirSync, statSync } from "node:fs"
import { homedir } from "node:os"
import { basename, dirname, join, resolve } from "node:path"
import { matchesWildcard } from "../../../domain/desktop/ssh/hostPatterns.ts"
import type { Settings } from "../../../services/Settings.ts"

const MAX_FILE_BYTES = 64 << 20

export type Env = Settings["Service"]["env"]

export const userHome = (env: Env): string => (process.platform === "win32" ? env.USERPROFILE : env.HOME) || homedir()

export const expandHome = (path: string, env: Env): string => path.replace(/^~(?=$|[\\/])/, () => userHome(env))

const ifPresent = <A>(read: () => A): A | undefined => {
  try {
    return read()
  } catch (error) {
    if (["ENOENT", "ENOTDIR"].includes((error as NodeJS.ErrnoException).code ?? "")) return undefined
    throw error
  }
}

/** `undefined` when there is no such file; a device or a pipe, which could block for ever, counts as none. */
export const readIfPresent = (path: string): string | undefined => {
  const stats = ifPresent(() => statSync(path))
  if (!stats?.isFile()) return undefined
  if (stats.size > MAX_FILE_BYTES) throw new Error(`${path} is over 64 MiB`)
  const text = new TextDecoder().decode(readFileSync(path))
  // Read as empty, a known_hosts that PowerShell saved as UTF-16 would make a changed key look like a new one.
  if (text.includes("\0")) throw new Error(`${path} is not UTF-8 text; save it as that`)
  return text
}

/** The paths that `*` and `?` in an absolute path stand for, in name order. */
const expandWildcards = (path: string): Array<string> => {
  if (!/[*?]/.test(path)) return [path]
  return expandWildcards(dirname(path)).flatMap((folder) =>
    (ifPresent(() => readdirSync(folder)) ?? [])
      .filter((name) => !name.startsWith(".") && matchesWildcard(basename(path), name))
      .toSorted()
      .map((name) => join(folder, name)),
  )
}

/** The texts that an `Include` line of ssh_config names. */
export const readIncluded = (pattern: string, env: Env): Array<string> =>
  expandWildcards(resolve(userHome(env), ".ssh", expandHome(pattern, env))).flatMap((path) => readIfPresent(path) ?? [])
