import { readFileSync } from "node:fs"
import { stripTypeScriptTypes } from "node:module"
import { posix } from "node:path"

const source = new URL("../../", import.meta.url)

/** A page's script and every module that it imports, as JavaScript, by their paths under `src/`. */
export const modulesOf = (path: string, files: Record<string, string> = {}): Record<string, string> => {
  if (path in files) return files
  const script = stripTypeScriptTypes(readFileSync(new URL(path, source), "utf8"))
  files[path] = script
  for (const [, imported] of script.matchAll(/^(?:import .*|\}) from "(.+)"$/gm)) {
    modulesOf(posix.join(posix.dirname(path), imported!), files)
  }
  return files
}
