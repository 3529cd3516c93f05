import { join, resolve } from "node:path"
import { projectRoot } from "../lib/paths.mjs"
import { rigRoot, shortHash } from "./cache.ts"
import { user } from "./components.ts"

export const instanceName = `instance-${shortHash(projectRoot)}`

/** This checkout's instance. Programs in the Debian tree see it as /rig. */
export const instanceFolder = join(rigRoot, instanceName)
export const inInstance = (...parts: Array<string>) => join(instanceFolder, ...parts)

export const driveC = inInstance("prefix/drive_c")
export const profileFolder = join(driveC, "users", user)

/** The Windows name of a file of this machine: drive Z: is its root. */
export const toWindowsPath = (path: string) => {
  const full = resolve(path)
  return (full.startsWith(driveC) ? `C:${full.slice(driveC.length)}` : `Z:${full}`).replaceAll("/", "\\")
}

/** Where a `C:\...`, `/C:/...` or `Z:\...` path is on this machine. Letter case must match. */
export const toHostPath = (windowsPath: string) => {
  const [, drive, rest = ""] = /^\/?([cz]):(.*)$/i.exec(windowsPath.replaceAll("\\", "/")) ?? []
  if (!drive) throw new Error(`${windowsPath} is not on drive C: or Z:.`)
  return join(drive.toUpperCase() === "C" ? driveC : "/", rest)
}
