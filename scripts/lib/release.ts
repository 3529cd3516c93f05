import { execFileSync } from "node:child_process"
import { mkdirSync, symlinkSync } from "node:fs"
import { join } from "node:path"
import { projectRoot } from "./paths.mjs"

const RELEASE = "20228f1"

/** Puts release 0.1 from git history into a new folder, where it runs on today's packages. */
export const checkOutRelease = (folder: string) => {
  mkdirSync(folder)
  const parts = ["src", "helper", "docs", "README.md", "package.json"]
  const archive = execFileSync("git", ["archive", RELEASE, ...parts], { cwd: projectRoot, maxBuffer: 2 ** 26 })
  execFileSync("tar", ["-x", "-C", folder], { input: archive })
  symlinkSync(join(projectRoot, "node_modules"), join(folder, "node_modules"))
  return folder
}
