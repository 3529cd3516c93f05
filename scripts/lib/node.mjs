import { spawnSync } from "node:child_process"
import { existsSync } from "node:fs"
import { join } from "node:path"
import { cacheRoot } from "./paths.mjs"

export const isSupported = (version) => {
  const [major, minor] = version.split(".").map(Number)
  return major >= 24 || (major === 22 && minor >= 19)
}

/** The path of a Node that can run the project: this one, or one from conda-forge. */
export const supportedNode = () => {
  if (isSupported(process.versions.node)) return process.execPath
  const prefix = join(cacheRoot, "node")
  const node = join(prefix, process.platform === "win32" ? "node.exe" : "bin/node")
  if (existsSync(node)) return node

  const tooOld = `Node ${process.versions.node} is too old: dsh-farhand needs 22.19 or 24 and later.`
  if (spawnSync("micromamba", ["--version"]).error) {
    throw new Error(`${tooOld} Install Node 24 from https://nodejs.org and run this command again.`)
  }
  console.error(`${tooOld} Installing Node 24 from conda-forge into ${prefix}.`)
  const args = [
    "create",
    "--yes",
    "--quiet",
    "--prefix",
    prefix,
    "--override-channels",
    "-c",
    "conda-forge",
    "nodejs=24",
  ]
  if (spawnSync("micromamba", args, { stdio: ["ignore", 2, 2] }).status !== 0) {
    throw new Error(
      "micromamba could not install Node. Install Node 24 from https://nodejs.org and run this command again.",
    )
  }
  return node
}
