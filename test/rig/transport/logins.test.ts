import { execFileSync, spawn } from "node:child_process"
import { randomBytes } from "node:crypto"
import { appendFileSync, existsSync, readFileSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { beforeAll, expect, it, onTestFinished } from "vitest"
import { installOnHost } from "../../../scripts/rig/cache.ts"
import { enterArgs } from "../../../scripts/rig/guest.ts"
import { findProgram } from "../../../src/layers/findProgram.ts"
import { liveDesktop, userWith } from "../../transport/support/client.ts"
import { standInMachine } from "../../transport/support/standInMachine.ts"
import { changeHostKey, dropSshConnections, sshdLog, startSshd, stopSshd, useRig, waitFor } from "../support/index.ts"

let rig
let login
beforeAll(async () => {
  rig = await useRig()
  if (findProgram("ssh", "/", process.env) === undefined) await installOnHost("openssh-client")
  const { privateKeyPath: _, ...rest } = rig.config.ssh
  login = rest
})

const reachesDesktop = async (desktop, choice) =>
  expect((await desktop.request("status", {}, choice)).result.user).toContain(login.user)

/** OpenSSH's own programs come from the rig, which sees this machine's files under /host. */
const inRig = (program, ...args) =>
  enterArgs([program, ...args.map((argument) => argument.replace(/^(\w+=)?\//, "$1/host/"))])
const runInRig = (...command) => execFileSync("nsenter", inRig(...command), { stdio: "pipe" })

/** A key made by ssh-keygen in a new home folder, and authorised on the rig. */
const keyInHome = (name, type, passphrase = "", files = {}) => {
  const env = userWith({ known_hosts: "", ...files })
  const path = join(env.HOME, ".ssh", name)
  runInRig("ssh-keygen", "-q", "-t", type, "-N", passphrase, "-f", path)
  appendFileSync(rig.authorizedKeysPath, readFileSync(`${path}.pub`))
  return { env, path }
}

it("logs in with a password, from the variables alone", async () => {
  const env = { SSH_HOST: login.host, SSH_PORT: `${login.port}`, SSH_USER: login.user, SSH_PASSWORD: rig.password }
  const desktop = liveDesktop({}, { env })
  await reachesDesktop(desktop)
  expect(desktop.asked).toMatchObject([{ act: expect.stringContaining(login.hostKey) }])
})

it("logs in with a key that has a passphrase", async () => {
  const { path } = keyInHome("locked", "ed25519", "open sesame")
  await reachesDesktop(liveDesktop({ ssh: { ...login, privateKeyPath: path, passphrase: "open sesame" } }))
  expect(
    (await liveDesktop({ ssh: { ...login, privateKeyPath: path, passphrase: "no" } }).failure("ping")).message,
  ).toContain("passphrase is wrong")
})

it("logs in with a default key, here an RSA one", async () => {
  await reachesDesktop(liveDesktop({ ssh: login }, { env: keyInHome("id_rsa", "rsa").env }))
})

it("logs in with ssh-agent, and keeps the agent from a per-call target", async () => {
  const { env, path } = keyInHome("only-in-agent", "ecdsa")
  const agent = spawn("nsenter", inRig("ssh-agent", "-D", "-a", env.SSH_AUTH_SOCK), { stdio: "ignore", detached: true })
  onTestFinished(() => void process.kill(-agent.pid))
  await waitFor("ssh-agent", () => existsSync(env.SSH_AUTH_SOCK))
  const add = (...keys) => runInRig("env", `SSH_AUTH_SOCK=${env.SSH_AUTH_SOCK}`, "ssh-add", ...keys)
  // More keys than sshd allows tries.
  const others = Array.from({ length: 7 }, (_, index) => `${path}-${index}`)
  for (const other of others) runInRig("ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", other)
  add(...others, path)
  expect((await liveDesktop({ ssh: login }, { env }).failure("ping"))._tag).toBe("LoginRefused")
  writeFileSync(join(env.HOME, ".ssh/config"), `IdentityFile ${path}.pub\n`)
  const desktop = liveDesktop({ ssh: login }, { env })
  await reachesDesktop(desktop)
  const { hostKey: _, ...ssh } = login
  expect((await desktop.failure("ping", {}, { ssh }))._tag).toBe("LoginRefused")
  await reachesDesktop(desktop, { ssh: { ...ssh, password: rig.password } })
})

it("follows an alias through a jump host, by a known_hosts that ssh-keygen hashed", async () => {
  const { standard, withoutForwarding } = rig.ports
  const { env } = keyInHome("work", "ed25519", "", {
    config: `Host pc\n Port ${withoutForwarding}\n ProxyJump gate\nHost gate\n Port ${standard}\nHost *\n HostName 127.0.0.1\n User ${login.user}\n IdentityFile ~/.ssh/work\n`,
    known_hosts: [standard, withoutForwarding].map((port) => `[127.0.0.1]:${port} ${rig.hostPublicKey}\n`).join(""),
  })
  runInRig("ssh-keygen", "-H", "-f", join(env.HOME, ".ssh/known_hosts"))
  const logins = () => sshdLog().match(/Accepted publickey/g)?.length ?? 0
  const before = logins()
  await reachesDesktop(liveDesktop({ hosts: { pc: {} } }, { env, answer: false }), { host: "pc" })
  expect(logins() - before).toBe(2)
})

/** A key that the rig accepts only with its certificate, which ssh2 cannot present. */
const certifiedKey = (config) => {
  const env = { ...userWith({ config }), PATH: process.env.PATH }
  const [authority, key] = ["authority", "id_ed25519"].map((name) => join(env.HOME, ".ssh", name))
  for (const path of [authority, key]) runInRig("ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", path)
  runInRig("ssh-keygen", "-q", "-s", authority, "-I", "test", "-n", login.user, `${key}.pub`)
  appendFileSync(rig.authorizedKeysPath, `cert-authority ${readFileSync(`${authority}.pub`)}`)
  return { env, key }
}

it.each([
  ["a port forward", "standard", "", "by-own-ssh"],
  ["SFTP", "withoutForwarding", "", ".farhand"],
  ["a jump host that wants the certificate too", "powerShell", "ProxyJump gate", ".farhand"],
])("logs in with a certificate by the user's own ssh, over %s", async (_, port, line, remoteWorkdir) => {
  const { env } = certifiedKey(
    `Host pc\n Port ${rig.ports[port]}\n ${line}\nHost gate\n Port ${login.port}\nHost *\n HostName 127.0.0.1\n User ${login.user}\n`,
  )
  const desktop = liveDesktop({ hosts: { pc: { remoteWorkdir } } }, { env })
  await reachesDesktop(desktop, { host: "pc" })
  const bytes = randomBytes(2_000_000)
  await desktop.request("fileWrite", { path: "own-ssh.bin", createDirectories: false }, { host: "pc", bytes })
  await dropSshConnections()
  const back = await desktop.request("fileRead", { path: "own-ssh.bin", maxBytes: bytes.length }, { host: "pc" })
  expect(bytes.equals(back.bytes)).toBe(true)
  expect(desktop.asked.map(({ act }) => act.includes(login.hostKey))).toEqual(line ? [true, true] : [true])
  if (remoteWorkdir !== ".farhand") await desktop.request("shutdown", {}, { host: "pc" })
})

it("holds the user's own ssh to the trusted host key, though its config would take any", async () => {
  // The command leads Farhand's own check to the rig, and the next connection, which is ssh's, to another server.
  const other = await standInMachine()
  const pipe = `const fs = require('fs'), seen = fs.existsSync('seen'); fs.writeFileSync('seen', ''); const s = require('net').connect(seen ? ${other.port} : ${login.port}, '127.0.0.1'); process.stdin.pipe(s).pipe(process.stdout)`
  const lax = "StrictHostKeyChecking no\nNoHostAuthenticationForLocalhost yes\nUserKnownHostsFile /dev/null"
  const { env } = certifiedKey(`${lax}\nProxyCommand "${process.execPath}" -e "${pipe}"\n`)
  const { message } = await liveDesktop({ ssh: login }, { env }).failure("ping")
  expect([message, other.connections, other.offered]).toEqual([
    expect.stringContaining("Host key verification failed"),
    1,
    [],
  ])
})

it("puts the refusal of a certificate down to the certificate, not to Windows", async () => {
  const { env, key } = certifiedKey("")
  runInRig("ssh-keygen", "-q", "-s", key, "-I", "stranger", "-n", login.user, `${key}.pub`)
  const { message } = await liveDesktop({ ssh: login }, { env }).failure("ping")
  expect(message).toMatch(/offered a certificate.*ssh-keygen -L(?!.*Windows)/)
})

it("names a wrong password, and a machine that is down until it is back", async () => {
  expect((await liveDesktop({ ssh: { ...login, password: "wrong-secret" } }).failure("ping")).message).toMatch(
    /^(?!.*wrong-secret).*refused the login/,
  )
  const desktop = liveDesktop(rig.config)
  await desktop.request("ping")
  await stopSshd()
  try {
    expect((await desktop.failure("ping"))._tag).toBe("HostUnreachable")
  } finally {
    await startSshd()
  }
  await reachesDesktop(desktop)
})

it("refuses a machine whose key has changed since it was trusted, before any login", async () => {
  const { hostKey: _, ...ssh } = rig.config.ssh
  const desktop = liveDesktop({ ssh })
  await desktop.request("ping")
  await changeHostKey()
  expect(await desktop.failure("ping")).toMatchObject({
    _tag: "HostKeyChanged",
    recordedIn: `${join(desktop.home, "known_hosts")} line 1`,
  })
  expect(desktop.asked).toHaveLength(1)
  expect(sshdLog()).not.toMatch(/Accepted|Failed/)
})
