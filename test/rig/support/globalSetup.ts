import { mkdtempSync, rmSync } from "node:fs"
import { tmpdir } from "node:os"
import { join } from "node:path"
import { down } from "../../../scripts/rig/instance.ts"
import { downLinux, linuxState } from "../../../scripts/rig/linux/instance.ts"
import { runningState } from "../../../scripts/rig/state.ts"

/** Each rig is stopped after the run, unless it was running before. */
export default (project) => {
  const wasRunning = runningState() !== undefined
  const linuxWasRunning = linuxState() !== undefined
  const runFolder = mkdtempSync(join(tmpdir(), "farhand-rig-run-"))
  project.provide("runFolder", runFolder)
  return async () => {
    rmSync(runFolder, { recursive: true, force: true })
    if (!wasRunning) await down()
    if (!linuxWasRunning) await downLinux()
  }
}
