// Gives the instance UI Automation and WPF.
import { copyFileSync, mkdirSync, readFileSync, renameSync, symlinkSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { windowsProgram } from "../components.ts"
import { driveC, inInstance } from "../paths.ts"

/** WPF ends the process when it lacks Arial, its last resort for the fonts that a calendar or a password box names. */
const settings = String.raw`
[Software\\Wine\\DllOverrides]
"uiautomationcore"="native,builtin"

[Software\\Microsoft\\Avalon.Graphics]
"DisableHWAcceleration"=dword:00000001

[Software\\Wine\\Fonts\\Replacements]
"Arial"="Tahoma"
`

const rewrite = (hive: string, change: (text: string) => string) => {
  const path = inInstance("prefix", hive)
  writeFileSync(path, change(readFileSync(path, "latin1")), "latin1")
}

/** WPF refuses to start while a font's path has no drive letter, so drive Y: holds the Debian tree's fonts. */
const withFontsOnDrive = (hive: string) => hive.replaceAll(String.raw`\\??\\unix\\usr\\share`, "Y:")

/** Wine's own library still runs where `wineUiaEnv` asks for it, and needs the type libraries inside its file. */
const withWinesTypeLibraries = (hive: string) =>
  hive.replaceAll(String.raw`uiautomationcore.dll\\`, String.raw`wine-uiautomationcore.dll\\`)

export const installUiAutomation = async () => {
  const system32 = join(driveC, "windows/system32")
  const library = await windowsProgram("uia", "uia/core.c", "-shared -static -lole32 -loleaut32 -lshlwapi")
  renameSync(join(system32, "uiautomationcore.dll"), join(system32, "wine-uiautomationcore.dll"))
  copyFileSync(library, join(system32, "uiautomationcore.dll"))
  mkdirSync(join(driveC, "rig/uia"))
  symlinkSync("/usr/share", inInstance("prefix/dosdevices/y:"))
  rewrite("system.reg", (hive) => withWinesTypeLibraries(withFontsOnDrive(hive)))
  rewrite("user.reg", (hive) => withFontsOnDrive(hive) + settings)
}
