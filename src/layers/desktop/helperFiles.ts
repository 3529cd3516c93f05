import { readFileSync, readdirSync } from "node:fs"

const folder = new URL("../../../helper/", import.meta.url)

/** The text of each file in `helper/`, by name. The build replaces this module with its value. */
export const helperFiles: Record<string, string> = Object.fromEntries(
  readdirSync(folder)
    .filter((name) => /\.(ps1|cs)$/.test(name))
    .toSorted()
    .map((name) => [name, readFileSync(new URL(name, folder), "utf8")]),
)
