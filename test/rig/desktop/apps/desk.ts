import { text } from "node:stream/consumers"
import { fileURLToPath } from "node:url"
import { spawnWindows } from "../../../../scripts/rig/guest.ts"
import { toWindowsPath } from "../../../../scripts/rig/paths.ts"
import { sampleWitness } from "../../../../scripts/rig/samples/launch.ts"

/** Opens an app that is written in PowerShell, and takes its log as the first argument. */
export const launchScript = async (path: string, ...args: Array<string>) => {
  const witness = sampleWitness()
  const powerShell = ["powershell.exe", "-NoProfile", "-STA", "-ExecutionPolicy", "Bypass", "-File"]
  const app = spawnWindows([...powerShell, toWindowsPath(path), witness.logPath, ...args])
  const ended = text(app.stderr!).then((said) => Promise.reject(new Error(`The app has ended. ${said.slice(0, 500)}`)))
  ended.catch(() => {})
  app.stdout!.resume()
  const state = () => Promise.race([witness.state(), ended])
  const run = (script: string) => Promise.race([witness.run(script), ended])
  return { ...witness, state, run, windowId: (await state()).windowId, [Symbol.asyncDispose]: app.stop }
}

/** Opens desk.ps1, whose list of songs gets `rows` more rows. */
export const launchDesk = (rows = 0) => launchScript(fileURLToPath(new URL("desk.ps1", import.meta.url)), `${rows}`)
