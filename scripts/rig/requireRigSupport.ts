import { spawnSync } from "node:child_process"
import { isInstalled, RigUnavailable } from "./cache.ts"
import { newNamespaces } from "./components.ts"

/** Why the rig cannot run here, if it cannot. */
const obstacle = () => {
  if (process.platform !== "linux" || process.arch !== "x64") return `this is ${process.platform} on ${process.arch}`
  if (process.getuid?.() !== 0) return "this user is not root"
  if (!isInstalled("apt-get")) return "apt-get is missing"
  if (spawnSync("unshare", [...newNamespaces, "true"]).status !== 0)
    return "namespaces are not allowed (an unprivileged container?)"
  return undefined
}

export const requireRigSupport = () => {
  const reason = obstacle()
  if (reason) throw new RigUnavailable(`The rig needs root on x64 Debian or Ubuntu, but ${reason}.`)
}
