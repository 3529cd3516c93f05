// States of the Windows machine in which nothing can be driven. Each returns the way back.
import { once } from "node:events"
import { windowsProgram } from "./components.ts"
import { runWindows, spawnWindows } from "./guest.ts"
import { toWindowsPath } from "./paths.ts"

const undoneBy = (undo: () => Promise<unknown>) => ({ undo, [Symbol.asyncDispose]: async () => void (await undo()) })

/** Makes Winlogon the input desktop. The session's own lock flag, which Wine lacks, stays as it is. */
export const lockDesktop = async () => {
  const lock = spawnWindows([toWindowsPath(await windowsProgram("lock", "windows/lock.c", ""))])
  await once(lock.stdout!, "data")
  return undoneBy(() => {
    lock.stdin!.end()
    return lock.exited
  })
}

const lockdownPolicy = String.raw`"HKLM\System\CurrentControlSet\Control\Session Manager\Environment" /v __PSLockdownPolicy`

/** Every PowerShell started from now on runs in real Constrained Language Mode. */
export const constrainPowerShell = async () => {
  await runWindows(`reg.exe add ${lockdownPolicy} /d 4 /f`)
  return undoneBy(() => runWindows(`reg.exe delete ${lockdownPolicy} /f`))
}
