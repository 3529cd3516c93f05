import { mkdirSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { helperFiles } from "../../src/layers/desktop/helperFiles.ts"

/** Writes the helper's files into one folder, as the product does on Windows. */
export const stageHelper = (folder: string) => {
  mkdirSync(folder, { recursive: true })
  for (const [name, text] of Object.entries(helperFiles)) writeFileSync(join(folder, name), text)
  return folder
}
