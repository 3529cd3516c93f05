import { existsSync, readFileSync } from "node:fs"
import { join } from "node:path"
import { onTestFinished } from "vitest"
import { bareFleet, until } from "../../support/agents.ts"
import { cloneRepository } from "../../support/repositories.ts"

export const posix = process.platform !== "win32"

export const node = (script, ...args) => ["node", "-e", script, "--", ...args]

/** A relay, the dispatcher's checkout and a clone of it for an agent. */
export const world = async (files = {}, relay = {}) => {
  const fleet = await bareFleet({
    files: { "a.txt": "a\n", "pkg/b.txt": "b\n", ".gitignore": "ignored/\n", ...files },
    relay,
  })
  onTestFinished(fleet.stop)
  const { folder, origin } = fleet
  return { folder, origin, project: cloneRepository(origin, join(folder, "clone")), fleet }
}

export const textOf = (file) => (existsSync(file) ? readFileSync(file, "utf8") : "")

/** A container with no init keeps dead orphans as zombies. */
const isAlive = (pid) => {
  try {
    return process.kill(pid, 0) && !/\) Z /.test(textOf(`/proc/${pid}/stat`))
  } catch {
    return false
  }
}

export const gone = (...pids) =>
  until(`processes ${pids} are gone`, () => pids.every((pid) => Number(pid) > 0 && !isAlive(Number(pid))))
