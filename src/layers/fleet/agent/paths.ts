import { existsSync } from "node:fs"
import { dirname, join } from "node:path"

/** The closest of `folder` and the folders above it that holds `name`. */
export const nearest = (name: string, folder: string): string | undefined => {
  if (existsSync(join(folder, name))) return folder
  return dirname(folder) === folder ? undefined : nearest(name, dirname(folder))
}
