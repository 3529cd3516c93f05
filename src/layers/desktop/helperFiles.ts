import { readFileSync, readdirSync } from "node:fs"
import { basename, join } from "node:path"
import { fileURLToPath } from "node:url"

const folder = fileURLToPath(new URL("../../../helper/", import.meta.url))

/**
 * The text of each file under `helper/`, by its name alone: on Windows they share one folder.
 * The build replaces this module with its value.
 */
export const helperFiles: Record<string, string> = Object.fromEntries(
  readdirSync(folder, { recursive: true, encoding: "utf8" })
    .filter((path) => /\.(ps1|cmd|cs)$/.test(path))
    .toSorted()
    .map((path) => [basename(path), readFileSync(join(folder, path), "utf8")]),
)
