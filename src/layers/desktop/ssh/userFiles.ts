import { readFileSync, readdirSync } from "node:fs"
import { homedir } from "node:os"
import { basename, dirname, join, resolve } from "node:path"
import { matchesWildcard } from "../../../domain/desktop/ssh/hostPatterns.ts"
import type { Settings } from "../../../services/Settings.ts"

export type Env = Settings["Service"]["env"]

export const userHome = (env: Env): string => (process.platform === "win32" ? env.USERPROFILE : env.HOME) || homedir()

export const expandHome = (path: string, env: Env): string => path.replace(/^~(?=$|[\\/])/, () => userHome(env))

const ifPresent = <A>(read: () => A): A | undefined => {
  try {
    return read()
  } catch (error) {
    if (["ENOENT", "ENOTDIR", "EISDIR"].includes((error as NodeJS.ErrnoException).code ?? "")) return undefined
    throw error
  }
}

/** `undefined` when there is no such file. One that exists and cannot be read throws. */
export const readIfPresent = (path: string): string | undefined => ifPresent(() => new TextDecoder().decode(readFileSync(path)))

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
