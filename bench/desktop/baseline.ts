// The plugins that Farhand replaces start PowerShell for every operation. One that exits at once is the least that
// this can cost: it does no work, and pays for no SSH, SFTP or scheduled task.
import { runWindows } from "../../scripts/rig/index.ts"
import { onceMs } from "../measure.ts"

export const bareStart = async () => {
  const flags = ["-NoProfile", "-NonInteractive", "-InputFormat", "None"]
  const { exitCode, stderr } = await runWindows(["powershell.exe", ...flags, "-Command", "exit 0"])
  if (exitCode !== 0) throw new Error(`PowerShell did not start: ${stderr}`)
}

let quickestStart = Infinity

/** A row's baseline. Their action is two operations: a read to check that the window is fresh, then the input. */
export const startingPowerShell = async (operations = 1) => {
  quickestStart = Math.min(quickestStart, await onceMs(bareStart))
  return { name: `starting PowerShell${operations > 1 ? " twice" : ""}`, value: operations * quickestStart }
}
