import { mkdtempSync, rmSync } from "node:fs"
import { tmpdir } from "node:os"
import { join } from "node:path"
import { down } from "../../../scripts/rig/instance.ts"
import { runningState } from "../../../scripts/rig/state.ts"

/** The rig is stopped after the run, unless it was running before. */
export default (project) => {
  const wasRunning = runningState() !== undefined
  const runFolder = mkdtempSync(join(tmpdir(), "farhand-rig-run-"))
  project.provide("runFolder", runFolder)
  return async () => {
    rmSync(runFolder, { recursive: true, force: true })
    if (!wasRunning) await down()
  }
}
