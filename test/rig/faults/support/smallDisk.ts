import { execFileSync } from "node:child_process"
import { appendFileSync, mkdirSync, rmSync } from "node:fs"
import { join } from "node:path"

/** A file system of its own at `folder`, so that a test can fill a disk that is not the machine's. */
export const smallDisk = (folder, megabytes) => {
  mkdirSync(folder, { recursive: true })
  execFileSync("mount", ["-t", "tmpfs", "-o", `size=${megabytes}m`, "farhand-faults", folder])
  const filler = join(folder, "filler")
  return {
    folder,
    /** A log can still grow into its last page, so each of `logs` is filled up with blank lines. */
    fill: (...logs) => {
      for (const file of [filler, ...logs]) {
        try {
          appendFileSync(file, Buffer.alloc((megabytes + 1) * 2 ** 20, "\n"))
        } catch (error) {
          if (error.code !== "ENOSPC") throw error
        }
      }
    },
    free: () => rmSync(filler, { force: true }),
    [Symbol.dispose]: () => void execFileSync("umount", ["--lazy", folder]),
  }
}
