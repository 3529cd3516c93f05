// Starts programs inside the running instance.
import { spawn, type SpawnOptions } from "node:child_process"
import { randomUUID } from "node:crypto"
import { once } from "node:events"
import { readdirSync, readFileSync } from "node:fs"
import { join } from "node:path"
import { text } from "node:stream/consumers"
import { guestEnv, wine } from "./components.ts"
import { noDevicesEnv } from "./noDevices.ts"
import { requireState } from "./state.ts"
import { waitFor } from "./waitFor.ts"

/** Its socket is in the instance's own /tmp, so every instance can use the same number. */
export const display = ":4242"
export const sessionEnv = { ...guestEnv, ...noDevicesEnv, DISPLAY: display }

export const launcher = "C:\\rig\\run.exe"

/** Arguments for `chroot` that run a Linux program with the session's environment. */
export const inTree = (tree: string, command: ReadonlyArray<string>, env: Record<string, string>) => {
  const variables = Object.entries({ ...sessionEnv, ...env }).map(([name, value]) => `${name}=${value}`)
  return [tree, "env", "-i", ...variables, ...command]
}

/** Arguments for `nsenter` that run a Linux program in the Debian tree. */
export const enterArgs = (command: ReadonlyArray<string>, env: Record<string, string> = {}) => {
  const { pid, tree } = requireState()
  return ["--target", `${pid}`, "--mount", "--pid", "chroot", ...inTree(tree, command, env)]
}

/** Ids of the processes whose `file` in `proc` passes the test. By default the instance's, in its own numbering. */
export const processesWhose = (
  file: string,
  test: (text: string) => boolean,
  proc = `/proc/${requireState().pid}/root/proc`,
) =>
  readdirSync(proc).filter((id) => {
    try {
      return /^\d+$/.test(id) && test(readFileSync(join(proc, id, file), "utf8"))
    } catch {
      return false
    }
  })

/** Quotes one argument the way that the Windows C runtime reads it back. */
const quote = (argument: string) =>
  /^[^\s"]+$/.test(argument)
    ? argument
    : `"${argument.replace(/(\\*)("|$)/g, (_, slashes, end) => slashes + slashes + (end && '\\"'))}"`

export const commandLine = (command: string | ReadonlyArray<string>) =>
  typeof command === "string" ? command : command.map(quote).join(" ")

export interface WindowsOptions {
  readonly env?: Record<string, string>
  /** A Windows path. The default is the user's profile. */
  readonly cwd?: string
  readonly stdio?: SpawnOptions["stdio"]
}

/** Starts a Windows program on the user's desktop. `stop` ends it and everything that it started. */
export const spawnWindows = (command: string | ReadonlyArray<string>, options: WindowsOptions = {}) => {
  const job = randomUUID()
  const env = {
    ...options.env,
    RIG_JOB: job,
    RIG_COMMAND: commandLine(command),
    RIG_FOLDER: options.cwd ?? "%USERPROFILE%",
  }
  const child = spawn("nsenter", enterArgs([wine, launcher], env), { detached: true, stdio: options.stdio ?? "pipe" })
  const exited = once(child, "exit").then(([code]) => code as number | null)
  const stop = async () => {
    if (child.pid && child.exitCode === null && child.signalCode === null) process.kill(-child.pid, "SIGKILL")
    await exited
    // Wine ends the rest only once it has noticed that the launcher is gone.
    await waitFor(
      "a stopped program to end",
      () => processesWhose("environ", (text) => text.includes(job)).length === 0,
    )
  }
  return Object.assign(child, { exited, stop })
}

/** Runs a Windows program on the user's desktop to its end. */
export const runWindows = async (
  command: string | ReadonlyArray<string>,
  options: Omit<WindowsOptions, "stdio"> & { readonly input?: string } = {},
) => {
  const child = spawnWindows(command, options)
  child.stdin!.end(options.input)
  const [stdout, stderr, exitCode] = await Promise.all([text(child.stdout!), text(child.stderr!), child.exited])
  return { stdout, stderr, exitCode }
}

export const runPowerShell = (script: string) => {
  const utf8 = `[Console]::OutputEncoding = [Text.UTF8Encoding]::new($false)\n${script}`
  const encoded = Buffer.from(utf8, "utf16le").toString("base64")
  return runWindows(`powershell.exe -NoProfile -NonInteractive -OutputFormat Text -EncodedCommand ${encoded}`)
}
