import { homedir } from "node:os"
import { join } from "node:path"
import { fileURLToPath } from "node:url"

export const projectRoot = fileURLToPath(new URL("../..", import.meta.url))

/** Downloads and the rig live outside the checkout, so that clones share them. */
export const cacheRoot =
  process.env.FARHAND_CACHE || join(process.env.XDG_CACHE_HOME || join(homedir(), ".cache"), "dsh-farhand")
