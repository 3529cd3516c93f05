// One Linux desktop for each checkout: its own sshd, accounts, X server and session bus, made afresh at every start.
import { spawn, type SpawnOptions } from "node:child_process"
import { once } from "node:events"
import { closeSync, existsSync, mkdirSync, openSync, readFileSync, realpathSync, rmSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { fileURLToPath } from "node:url"
import { projectRoot } from "../../lib/paths.mjs"
import { rigRoot, run, withLock } from "../cache.ts"
import { newNamespaces } from "../components.ts"
import { freePort } from "../freePort.ts"
import { requireRigSupport } from "../requireRigSupport.ts"
import { instanceName } from "../paths.ts"
import { startTimeOf } from "../state.ts"
import { waitFor } from "../waitFor.ts"
import { type Account, accounts, configureSystem, desktopTree, fleetTools } from "./tree.ts"

const name = `${instanceName}-linux`
const inInstance = (...parts: Array<string>) => join(rigRoot, name, ...parts)
const PATH = "/usr/sbin:/usr/bin:/sbin:/bin"

interface State {
  readonly pid: number
  readonly startTime: string
  /** `withoutForwarding` has `AllowStreamLocalForwarding no`. */
  readonly ports: { readonly standard: number; readonly withoutForwarding: number }
}

export const linuxState = () => {
  if (!existsSync(inInstance("state.json"))) return undefined
  const state: State = JSON.parse(readFileSync(inInstance("state.json"), "utf8"))
  return startTimeOf(state.pid) === state.startTime ? state : undefined
}

const requireState = () => {
  const state = linuxState()
  if (!state) throw new Error("The Linux rig is not running. Start it with `npm run -s rig -- up linux`.")
  return state
}

const displayEnv: Record<Account, Record<string, string>> = {
  farhand: { XDG_SESSION_TYPE: "x11", DISPLAY: ":4243", XAUTHORITY: `/run/user/${accounts.farhand}/Xauthority` },
  wayland: {
    XDG_SESSION_TYPE: "wayland",
    XDG_CURRENT_DESKTOP: "sway",
    WLR_BACKENDS: "headless",
    WLR_RENDERER: "pixman",
    WLR_LIBINPUT_NO_DEVICES: "1",
  },
  gnome: { XDG_SESSION_TYPE: "wayland", XDG_CURRENT_DESKTOP: "GNOME", WAYLAND_DISPLAY: "wayland-0" },
  absent: {},
}

const sessionEnv = (account: Account) => ({
  PATH: "/usr/bin",
  LANG: "C.UTF-8",
  HOME: `/home/${account}`,
  USER: account,
  XDG_RUNTIME_DIR: `/run/user/${accounts[account]}`,
  DBUS_SESSION_BUS_ADDRESS: `unix:path=/run/user/${accounts[account]}/bus`,
  GSK_RENDERER: "cairo",
  ...displayEnv[account],
})

const enter = (command: ReadonlyArray<string>, account: Account | "root") => {
  const entered = ["--target", `${requireState().pid}`, "--mount", "--pid"]
  if (account === "root") return [...entered, "env", "-i", `PATH=${PATH}`, ...command]
  const id = `${accounts[account]}`
  const variables = Object.entries(sessionEnv(account)).map(([key, value]) => `${key}=${value}`)
  return [...entered, "--setuid", id, "--setgid", id, "env", "-i", `--chdir=/home/${account}`, ...variables, ...command]
}

/** Runs a program in a user's session, or as root, and gives its output. */
export const runLinux = (command: ReadonlyArray<string>, account: Account | "root" = "farhand") =>
  run("nsenter", enter(command, account))

/** `stop` kills the program. A signal to the child itself would reach only `nsenter`. */
export const spawnLinux = (
  command: ReadonlyArray<string>,
  options: SpawnOptions = {},
  account: Account = "farhand",
) => {
  const child = spawn("nsenter", enter(command, account), options)
  const exited = once(child, "exit").then(([code]) => code as number | null)
  const stop = async () => {
    await waitFor("a program to end", () => {
      if (child.exitCode !== null || child.signalCode !== null) return true
      const program = Number(readFileSync(`/proc/${child.pid}/task/${child.pid}/children`, "utf8"))
      return program > 0 && process.kill(program, "SIGKILL")
    })
    await exited
  }
  return Object.assign(child, { exited, stop })
}

/** Starts a program that outlives this process, as from the user's menu. */
export const startLinux = (command: ReadonlyArray<string>, account: Account = "farhand") =>
  void runLinux(["sh", "-c", 'setsid "$@" >>"$HOME/.session.log" 2>&1 </dev/null &', "sh", ...command], account)

/** The command line that runs one of the project's files inside the rig. This Node's own OpenSSL settings are not there. */
export const onLinuxNode = (file: string, ...args: Array<string>) => [
  "env",
  "OPENSSL_CONF=/dev/null",
  "/host/node/bin/node",
  `/host/project/${file}`,
  ...args,
]

/** Where a path of the rig is on this machine. */
export const linuxPath = (path: string) => join(`/proc/${requireState().pid}/root`, path)

const startSession = async (account: Account, script: string) => {
  const runtime = sessionEnv(account).XDG_RUNTIME_DIR
  runLinux(["install", "-d", "-m", "700", "-o", account, runtime], "root")
  const bus = 'dbus-daemon --session --address="$DBUS_SESSION_BUS_ADDRESS" --fork'
  startLinux(["sh", "-ec", `${bus}; ${script}`], account)
  await waitFor(`the session of ${account}`, () => existsSync(linuxPath(`${runtime}/at-spi`)))
}

// A Mousepad that was killed would make every later one offer to restore its text.
const quietMousepad = `from gi.repository import Gio
Gio.Settings(schema="org.xfce.mousepad.preferences.file").set_string("session-restore", "never")
Gio.Settings.sync()`

const x11Session = `python3 -c '${quietMousepad}'
xauth add "$DISPLAY" . "$(mcookie)"
Xvfb "$DISPLAY" -screen 0 1920x1080x24 -auth "$XAUTHORITY" -nolisten local -nolisten tcp -noreset -s 0 &
until xset q >/dev/null; do sleep 0.1; done
exec openbox --startup "/usr/libexec/at-spi-bus-launcher --launch-immediately"`

const waylandSessions = {
  wayland: "exec sway",
  gnome: `pipewire &
exec mutter --headless --wayland --no-x11 --virtual-monitor 1280x800 -- /usr/libexec/at-spi-bus-launcher --launch-immediately`,
}

/** Logs `wayland` on to a headless Sway, or `gnome` on to a headless Mutter, unless it is. */
export const startWaylandSession = async (account: keyof typeof waylandSessions = "wayland") => {
  if (!existsSync(linuxPath(sessionEnv(account).XDG_RUNTIME_DIR))) await startSession(account, waylandSessions[account])
}

const runSshd = async () => {
  writeFileSync(inInstance("sshd.log"), "")
  runLinux(["/usr/sbin/sshd", "-f", "/rig/sshd_config", "-E", "/rig/sshd.log"], "root")
  await waitFor("sshd", () => readFileSync(inInstance("sshd.log"), "utf8").match(/Server listening/g)?.length === 2)
}

/** Kills sshd with its connections. The function that it returns starts it again. */
export const killLinuxSshd = async () => {
  const running = () => runLinux(["sh", "-c", "ps -C sshd,sshd-session,sshd-auth -o pid=; true"], "root").match(/\d+/g)
  await waitFor("sshd to end", () => {
    const ids = running()
    return !ids || void runLinux(["sh", "-c", `kill -9 ${ids.join(" ")}; true`], "root")
  })
  return runSshd
}

const startSshd = async () => {
  const { ports } = requireState()
  for (const key of ["host_key", "client_key"]) {
    runLinux(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-C", "rig", "-f", `/rig/${key}`], "root")
  }
  const config = `${Object.values(ports)
    .map((port) => `ListenAddress 127.0.0.1:${port}`)
    .join("\n")}
HostKey /rig/host_key
PidFile none
AuthorizedKeysFile /rig/client_key.pub
AllowUsers ${Object.keys(accounts).join(" ")}
StrictModes no
PerSourcePenalties no
PasswordAuthentication no
KbdInteractiveAuthentication no
Subsystem sftp /usr/lib/openssh/sftp-server
Match LocalPort ${ports.withoutForwarding}
  AllowStreamLocalForwarding no
`
  writeFileSync(inInstance("sshd_config"), config)
  await runSshd()
}

const start = async () => {
  const tree = await desktopTree()
  rmSync(inInstance(), { recursive: true, force: true })
  mkdirSync(inInstance(), { mode: 0o755 })
  configureSystem(tree, inInstance())
  const log = openSync(inInstance("rig.log"), "a")
  const boot = fileURLToPath(new URL("boot.sh", import.meta.url))
  const args = [
    ...newNamespaces,
    "sh",
    boot,
    tree,
    inInstance(),
    join(realpathSync(process.execPath), "../.."),
    projectRoot,
    await fleetTools(),
  ]
  const outer = spawn("unshare", args, { detached: true, stdio: ["ignore", log, log], env: { PATH } })
  outer.unref()
  closeSync(log)
  await waitFor("the Linux rig to start", () => {
    if (outer.exitCode !== null) throw new Error(`The rig stopped:\n${readFileSync(inInstance("rig.log"), "utf8")}`)
    return existsSync(inInstance("booted"))
  })
  const pid = Number(readFileSync(`/proc/${outer.pid}/task/${outer.pid}/children`, "utf8"))
  const ports = { standard: await freePort(), withoutForwarding: await freePort() }
  writeFileSync(inInstance("state.json"), JSON.stringify({ pid, startTime: startTimeOf(pid)!, ports } satisfies State))
  await Promise.all([startSshd(), startSession("farhand", x11Session)])
  writeFileSync(inInstance("complete"), "")
}

const stop = async () => {
  const state = linuxState()
  if (!state) return
  process.kill(state.pid, "SIGKILL")
  await waitFor("the Linux rig to stop", () => !linuxState())
}

/** Builds what is missing and starts this checkout's Linux desktop. Returns false if it was already running. */
export const upLinux = async () => {
  requireRigSupport()
  return withLock(name, async () => {
    if (linuxState() && existsSync(inInstance("complete"))) return false
    await stop()
    await start().catch(async (error) => {
      await stop()
      throw error
    })
    return true
  })
}

export const downLinux = async () => {
  if (!existsSync(inInstance())) return
  await withLock(name, async () => {
    await stop()
    rmSync(inInstance(), { recursive: true, force: true })
  })
}

/** How to reach the running instance. `config` is a plugin config, and `home` the user's home on this machine. */
export const linuxInfo = () => {
  const { ports } = requireState()
  const ssh = {
    host: "127.0.0.1",
    port: ports.standard,
    user: "farhand",
    privateKeyPath: inInstance("client_key"),
    hostKey: runLinux(["ssh-keygen", "-lf", "/rig/host_key.pub"], "root").split(" ")[1]!,
  }
  return { config: { ssh }, ports, home: inInstance("home/farhand") }
}
