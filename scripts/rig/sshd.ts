// A real OpenSSH server whose one account exists only in the instance's mount namespace.
import { readFileSync, rmSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { run } from "./cache.ts"
import { user, wine } from "./components.ts"
import { enterArgs, launcher, processesWhose, sessionEnv } from "./guest.ts"
import { inInstance } from "./paths.ts"
import { requireState } from "./state.ts"
import { waitFor } from "./waitFor.ts"

const inGuest = (...command: Array<string>) => run("nsenter", enterArgs(command))

// Windows hands cmd.exe the command in quotes, unescaped, and PowerShell an escaped argument.
const loginScript = `
[ "$SSH_ORIGINAL_COMMAND" = sftp-subsystem ] && exec /usr/lib/openssh/sftp-server -d /C:/users/${user}
if [ "$1" = cmd ]; then RIG_COMMAND="cmd.exe /c \\"$SSH_ORIGINAL_COMMAND\\""
else RIG_COMMAND="powershell.exe -c \\"$(printf %s "$SSH_ORIGINAL_COMMAND" | sed 's/"/\\\\"/g')\\""; fi
printf '%s\\n' "$SSH_ORIGINAL_COMMAND" >> /rig/ssh/commands.log
exec env -i ${Object.entries(sessionEnv)
  .map(([name, value]) => `${name}='${value}'`)
  .join(" ")} \\
  RIG_COMMAND="$RIG_COMMAND" RIG_FOLDER=%USERPROFILE% RIG_SESSION_0=1 ${wine} '${launcher}'
`

const newKey = (name: string) => {
  for (const file of [name, `${name}.pub`]) rmSync(inInstance("ssh", file), { force: true })
  inGuest("ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-C", "rig", "-f", `/rig/ssh/${name}`)
}

export const configureSshd = () => {
  const { password, ports, tree } = requireState()
  newKey("host_key")
  newKey("client_key")
  const files = {
    "login.sh": loginScript,
    "commands.log": "",
    authorized_keys: readFileSync(inInstance("ssh/client_key.pub"), "utf8"),
    passwd: `${user}:x:0:0::/rig:/bin/sh\n${readFileSync(join(tree, "etc/passwd"), "utf8")}`,
    shadow: `${user}:${inGuest("perl", "-e", "print crypt($ARGV[0], q($6$rig))", password)}:::::::\n`,
    sshd_config: `${Object.values(ports)
      .map((port) => `ListenAddress 127.0.0.1:${port}`)
      .join("\n")}
HostKey /rig/ssh/host_key
PidFile none
AuthorizedKeysFile /rig/ssh/authorized_keys
AllowUsers ${user}
PermitRootLogin yes
StrictModes no
PerSourcePenalties no
KbdInteractiveAuthentication no
Subsystem sftp sftp-subsystem
ForceCommand sh /rig/ssh/login.sh cmd
Match LocalPort ${ports.withoutForwarding}
  AllowTcpForwarding no
Match LocalPort ${ports.powerShell}
  ForceCommand sh /rig/ssh/login.sh powershell
`,
  }
  for (const [name, content] of Object.entries(files)) writeFileSync(inInstance("ssh", name), content)
  inGuest("sh", "-ec", "mount --bind /rig/ssh/passwd /etc/passwd; mount --bind /rig/ssh/shadow /etc/shadow")
}

export const startSshd = async () => {
  writeFileSync(inInstance("ssh/sshd.log"), "")
  inGuest("sh", "-ec", "mkdir -p /run/sshd; /usr/sbin/sshd -f /rig/ssh/sshd_config -E /rig/ssh/sshd.log")
  await waitFor("sshd to listen", () => sshdLog().match(/Server listening/g)?.length === 3)
}

/** What sshd has logged since it started, logins among it. */
export const sshdLog = () => readFileSync(inInstance("ssh/sshd.log"), "utf8")

/** Every command that was run over SSH, oldest first. */
export const sshCommands = () => readFileSync(inInstance("ssh/commands.log"), "utf8").split("\n").slice(0, -1)

const endProcesses = (...names: Array<string>) =>
  waitFor(`${names.join(", ")} to end`, () => {
    const ids = processesWhose("comm", (name) => names.includes(name.trim()))
    if (ids.length > 0) inGuest("sh", "-c", `kill -9 ${ids.join(" ")}; true`)
    return ids.length === 0
  })

/** Cuts every open SSH connection. New ones still work. */
export const dropSshConnections = () => endProcesses("sshd-session")

/** Cuts every connection and refuses new ones until `startSshd`. */
export const stopSshd = () => endProcesses("sshd", "sshd-session")

/** Restarts sshd with a new host key. */
export const changeHostKey = async () => {
  await stopSshd()
  newKey("host_key")
  await startSshd()
}
