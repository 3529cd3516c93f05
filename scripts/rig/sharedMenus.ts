import { copyFileSync, readFileSync, rmSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { windowsProgram } from "./components.ts"
import { driveC } from "./paths.ts"

/** Lets PowerShell read other programs' menus, as on Windows, by making it import `windows/menus.c` for user32.dll. */
export const shareMenus = async () => {
  const folder = join(driveC, "windows/system32/WindowsPowerShell/v1.0")
  copyFileSync(await windowsProgram("menus", "windows/menus.c", "-shared"), join(folder, "menu32.dll"))
  const program = join(folder, "powershell.exe")
  const bytes = readFileSync(program)
  bytes.write("menu32.dll", bytes.indexOf("USER32.dll"))
  // The file is a hard link into the cache.
  rmSync(program)
  writeFileSync(program, bytes, { mode: 0o755 })
}
