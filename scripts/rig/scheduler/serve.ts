import { existsSync, readFileSync, renameSync, rmSync, watch, writeFileSync } from "node:fs"
import { join } from "node:path"
import { driveC } from "../paths.ts"
import { makeSchtasks, type StartAction } from "./schtasks.ts"

/** Answers the requests that windows/schtasks.c leaves in a folder. */
export const serveScheduler = (startAction: StartAction) => {
  const folder = join(driveC, "rig/scheduler")
  const schtasks = makeSchtasks(startAction)
  watch(folder, (_, name) => {
    const request = join(folder, name ?? "")
    if (!request.endsWith(".request") || !existsSync(request)) return
    const [workingFolder = "", ...args] = readFileSync(request, "utf16le").split("\0").slice(0, -1)
    rmSync(request)
    const { exitCode, output } = schtasks(args, workingFolder)
    writeFileSync(`${request}.draft`, `${exitCode}${output}\n`, "latin1")
    renameSync(`${request}.draft`, request.replace(/request$/, "reply"))
  })
}
