import { readdirSync, readFileSync } from "node:fs"
import { join } from "node:path"

/** Ids of the processes whose command line matches. */
export const processesMatching = (pattern, proc = "/proc") =>
  readdirSync(proc).filter((id) => {
    try {
      return /^\d+$/.test(id) && pattern.test(readFileSync(join(proc, id, "cmdline"), "utf8"))
    } catch {
      return false
    }
  })
