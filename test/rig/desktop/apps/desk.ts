import { fileURLToPath } from "node:url"
import { spawnWindows } from "../../../../scripts/rig/guest.ts"
import { toWindowsPath } from "../../../../scripts/rig/paths.ts"
import { sampleWitness } from "../../../../scripts/rig/samples/launch.ts"

/** Opens an app that is written in PowerShell, and takes its log as the first argument. */
export const launchScript = async (path: string, ...args: Array<string>) => {
  const witness = sampleWitness()
  const powerShell = ["powershell.exe", "-NoProfile", "-STA", "-ExecutionPolicy", "Bypass", "-File"]
  const { stop } = spawnWindows([...powerShell, toWindowsPath(path), witness.logPath, ...args], { stdio: "ignore" })
  return { ...witness, windowId: (await witness.state()).windowId, [Symbol.asyncDispose]: stop }
}

/** Opens desk.ps1, whose list of songs gets `rows` more rows. */
export const launchDesk = (rows = 0) => launchScript(fileURLToPath(new URL("desk.ps1", import.meta.url)), `${rows}`)
