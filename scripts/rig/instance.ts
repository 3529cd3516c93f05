// One instance for each checkout: its own display, Wine prefix, ports and keys, made afresh at every start.
import { spawn } from "node:child_process"
import { createHash, randomBytes } from "node:crypto"
import {
  closeSync,
  copyFileSync,
  existsSync,
  mkdirSync,
  openSync,
  readFileSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from "node:fs"
import { join } from "node:path"
import { fileURLToPath } from "node:url"
import { run, withLock } from "./cache.ts"
import { debianTree, newNamespaces, prefixTemplate, user, windowsProgram } from "./components.ts"
import { freePort } from "./freePort.ts"
import { unplugDevices } from "./noDevices.ts"
import { driveC, inInstance, instanceFolder, instanceName } from "./paths.ts"
import { requireRigSupport } from "./requireRigSupport.ts"
import { shareMenus } from "./sharedMenus.ts"
import { configureSshd, startSshd } from "./sshd.ts"
import { requireState, runningState, startTimeOf, type State, stateFile } from "./state.ts"
import { installUiAutomation } from "./uia/install.ts"
import { waitFor } from "./waitFor.ts"

const createPrefix = async (dpi: number) => {
  const template = await prefixTemplate()
  const prefix = inInstance("prefix")
  // Hard links make the copy instant. The registry is written in place, so it is really copied.
  run("cp", ["-al", template, prefix])
  const replace = (source: string, target: string) => {
    rmSync(target, { force: true })
    copyFileSync(source, target)
  }
  for (const hive of ["system.reg", "user.reg", "userdef.reg"]) replace(join(template, hive), join(prefix, hive))
  const scaling = `\n[Control Panel\\\\Desktop]\n"LogPixels"=dword:${dpi.toString(16).padStart(8, "0")}\n`
  writeFileSync(join(prefix, "user.reg"), scaling, { flag: "a" })
  rmSync(join(prefix, "dosdevices/z:"))
  symlinkSync("/host", join(prefix, "dosdevices/z:"))
  symlinkSync("users", join(driveC, "Users"))
  for (const folder of ["scheduler", "conditions", "apps"]) mkdirSync(join(driveC, "rig", folder), { recursive: true })
  replace(await windowsProgram("run", "windows/run.c", "-mwindows"), join(driveC, "rig/run.exe"))
  replace(await windowsProgram("schtasks", "windows/schtasks.c", ""), join(driveC, "windows/system32/schtasks.exe"))
  await shareMenus()
  await installUiAutomation()
}

const start = async (dpi: number) => {
  rmSync(instanceFolder, { recursive: true, force: true })
  mkdirSync(inInstance("ssh"), { recursive: true, mode: 0o700 })
  await createPrefix(dpi)
  await unplugDevices()
  const tree = await debianTree()

  const logFile = inInstance("rig.log")
  const log = openSync(logFile, "a")
  // The shell stays as process 1 because Node does not reap orphans.
  const supervisor = [process.execPath, fileURLToPath(new URL("supervisor.ts", import.meta.url)), tree]
  const outer = spawn("unshare", [...newNamespaces, "sh", "-c", '"$@"; exit', "sh", ...supervisor], {
    detached: true,
    stdio: ["ignore", log, log],
  })
  outer.unref()
  closeSync(log)

  const childrenFile = `/proc/${outer.pid}/task/${outer.pid}/children`
  const pid = await waitFor("the rig's first process", () => Number(readFileSync(childrenFile, "utf8")))
  const ports = { standard: await freePort(), withoutForwarding: await freePort(), powerShell: await freePort() }
  const state: State = { pid, startTime: startTimeOf(pid)!, tree, ports, password: randomBytes(18).toString("hex") }
  writeFileSync(stateFile, JSON.stringify(state))
  await waitFor(
    "Wine to start",
    () => {
      if (!runningState()) throw new Error(`The rig stopped while starting:\n${readFileSync(logFile, "utf8")}`)
      return existsSync(inInstance("ready"))
    },
    180_000,
  )
  configureSshd()
  await startSshd()
  writeFileSync(inInstance("complete"), "")
}

/** Ending a namespace's first process ends all its others, and with them its mounts. */
const stop = async () => {
  const state = runningState()
  if (!state) return
  process.kill(state.pid, "SIGKILL")
  await waitFor("the rig to stop", () => !runningState())
}

/** Builds what is missing and starts this checkout's instance. Returns false if it was already running. */
export const up = async ({ dpi = 96 } = {}) => {
  requireRigSupport()
  return withLock(instanceName, async () => {
    if (runningState() && existsSync(inInstance("complete"))) return false
    await stop()
    try {
      await start(dpi)
    } catch (error) {
      await stop()
      throw error
    }
    return true
  })
}

export const down = async () => {
  if (!existsSync(instanceFolder)) return
  await withLock(instanceName, async () => {
    await stop()
    rmSync(instanceFolder, { recursive: true, force: true })
  })
}

/** How to reach the running instance. `config` is a plugin config. */
export const rigInfo = () => {
  const { password, ports } = requireState()
  const hostPublicKey = readFileSync(inInstance("ssh/host_key.pub"), "utf8").split(" ").slice(0, 2)
  const digest = createHash("sha256").update(hostPublicKey[1]!, "base64").digest("base64")
  const ssh = {
    host: "127.0.0.1",
    port: ports.standard,
    user,
    privateKeyPath: inInstance("ssh/client_key"),
    hostKey: `SHA256:${digest.replace(/=+$/, "")}`,
  }
  return {
    config: { ssh },
    ports,
    password,
    hostPublicKey: hostPublicKey.join(" "),
    authorizedKeysPath: inInstance("ssh/authorized_keys"),
  }
}
