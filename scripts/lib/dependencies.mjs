import { spawnSync } from "node:child_process"
import { existsSync, readFileSync } from "node:fs"
import { join } from "node:path"
import { projectRoot } from "./paths.mjs"

const manifestOf = (folder) => {
  const file = join(folder, "package.json")
  return existsSync(file) ? JSON.parse(readFileSync(file, "utf8")) : undefined
}

/** Runs `npm ci` unless every pinned package is already there. */
export const installDependencies = () => {
  const installed = Object.entries(manifestOf(projectRoot).devDependencies).every(
    ([name, version]) => manifestOf(join(projectRoot, "node_modules", name))?.version === version,
  )
  if (installed) return
  console.error("Installing dependencies with npm ci.")
  // A shell, because npm is a .cmd file on Windows. Its output goes to stderr: stdout may carry data.
  const options = { cwd: projectRoot, shell: true, stdio: ["ignore", 2, 2] }
  if (spawnSync("npm ci --ignore-scripts --include=dev --no-audit --no-fund", options).status !== 0) {
    throw new Error("npm ci failed. Fix the error above and run this command again.")
  }
}
