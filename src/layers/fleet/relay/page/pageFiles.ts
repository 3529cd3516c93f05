import { readFileSync } from "node:fs"
import { stripTypeScriptTypes } from "node:module"
import { posix } from "node:path"

const source = new URL("../../../../", import.meta.url)

const withImports = (path: string, files: Record<string, string>) => {
  if (path in files) return files
  const script = stripTypeScriptTypes(readFileSync(new URL(path, source), "utf8"))
  files[path] = script
  for (const [, imported] of script.matchAll(/^(?:import .*|\}) from "(.+)"$/gm)) {
    withImports(posix.join(posix.dirname(path), imported!), files)
  }
  return files
}

/**
 * The page's script and every module that it imports, as JavaScript, by their paths under `src/`.
 * The build replaces this module with its value.
 */
export const pageFiles: Record<string, string> = withImports("layers/fleet/relay/page/browser/main.ts", {})
