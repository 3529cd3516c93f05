import { fileURLToPath } from "node:url"
import { spawnWindows } from "../../../../scripts/rig/guest.ts"
import { toWindowsPath } from "../../../../scripts/rig/paths.ts"
import { sampleWitness } from "../../../../scripts/rig/samples/launch.ts"

/** Opens desk.ps1, whose list of songs gets `rows` more rows. */
export const launchDesk = async (rows = 0) => {
  const witness = sampleWitness()
  const script = toWindowsPath(fileURLToPath(new URL("desk.ps1", import.meta.url)))
  const powerShell = ["powershell.exe", "-NoProfile", "-STA", "-ExecutionPolicy", "Bypass", "-File"]
  const { stop } = spawnWindows([...powerShell, script, witness.logPath, `${rows}`], { stdio: "ignore" })
  return { ...witness, windowId: (await witness.state()).windowId, [Symbol.asyncDispose]: stop }
}
