// Takes the place of the rig's guest.ts, paths.ts and components.ts when the tests run on real Windows.
import { execFileSync, spawn, type SpawnOptions, spawnSync } from "node:child_process"
import { once } from "node:events"
import { existsSync, mkdirSync, realpathSync } from "node:fs"
import { tmpdir } from "node:os"
import { join } from "node:path"
import { projectRoot } from "../../../../scripts/lib/paths.mjs"

export const driveC = join(realpathSync.native(tmpdir()), "farhand-helper-tests")
mkdirSync(join(driveC, "rig/apps"), { recursive: true })

export const toWindowsPath = (path: string) => path

export const spawnWindows = ([program, ...args]: ReadonlyArray<string>, options: SpawnOptions = {}) => {
  // A program without a console would take `windowsHide` to mean its own window.
  const child = spawn(program, args, { ...options, windowsHide: options.stdio !== "ignore" })
  const exited = once(child, "exit").then(([code]) => code as number | null)
  const stop = async () => {
    if (child.exitCode === null) spawnSync("taskkill", ["/F", "/T", "/PID", `${child.pid}`])
    await exited
  }
  return Object.assign(child, { exited, stop })
}

export const windowsProgram = async (name: string, source: string, flags: string) => {
  const program = join(driveC, `${name}.exe`)
  const compile = ["-O1", "-municode", join(projectRoot, "scripts/rig", source), "-o", program, ...flags.split(" ")]
  if (!existsSync(program)) execFileSync("gcc", compile)
  return program
}
