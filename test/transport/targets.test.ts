import { once } from "node:events"
import { createServer } from "node:net"
import { inspect } from "node:util"
import { Effect, Result } from "effect"
import { expect, it, onTestFinished } from "vitest"
import { decodeConfig } from "../../src/domain/config/decodeConfig.ts"
import { redact } from "../../src/domain/secrets/redact.ts"
import { configuredRoutes } from "../../src/layers/desktop/routes.ts"
import { Caller } from "../../src/services/Caller.ts"
import { Desktop } from "../../src/services/desktop/Desktop.ts"
import { liveDesktop, userWith } from "./support/client.ts"
import { PASSWORD, newKey, standInMachine } from "./support/standInMachine.ts"

const withoutPassword = ({ ssh: { password: _, ...ssh } }) => ssh

it.each([
  [{}, {}, "linux", undefined],
  [{}, {}, "win32", "local"],
  [{}, { SSH_HOST: "pc" }, "win32", "default"],
  [{}, { SSH_USER: "ann" }, "win32", "default"],
  [{ hosts: { a: {} } }, {}, "linux", "a"],
  [{ hosts: { a: {} } }, {}, "win32", "local"],
  [{ hosts: { a: {}, b: {} } }, {}, "linux", undefined],
  [{ hosts: { a: {}, default: {} } }, {}, "linux", "default"],
])("with %j and %j on %s the default machine is %s", (config, env, platform, name) => {
  expect(
    configuredRoutes({ config: Result.getOrThrow(decodeConfig(config)), env }, platform).byDefault?.host.name,
  ).toBe(name)
})

it("takes the six SSH variables, and the config over them", async () => {
  const key = newKey("prime256v1", "open sesame")
  const machine = await standInMachine({ authorized: [key] })
  const env = { ...userWith({ mine: key.text }), SSH_HOST: "127.0.0.1", SSH_PORT: `${machine.port}`, SSH_USER: "ann" }
  await liveDesktop({}, { env: { ...env, SSH_PASSWORD: PASSWORD } }).request("ping")
  await liveDesktop({}, { env: { ...env, SSH_KEY_PATH: "~/.ssh/mine", SSH_KEY_PASSPHRASE: "open sesame" } }).request(
    "ping",
  )
  await liveDesktop({ ssh: { password: PASSWORD, port: null } }, { env: { ...env, SSH_PASSWORD: "outdated" } }).request(
    "ping",
  )
  expect(machine.ran()).toHaveLength(3)
})

it("gives the configured machine nothing from variables that name another", async () => {
  const machine = await standInMachine()
  const env = { SSH_HOST: "other.example", SSH_PASSWORD: PASSWORD }
  const failure = await liveDesktop({ ssh: withoutPassword(machine) }, { env }).failure("ping")
  expect([failure._tag, machine.offered.includes("password")]).toEqual(["LoginRefused", false])
})

it("hides each login's password and passphrase in any text from then on", async () => {
  const [configured, listed, variable, perCall] = ["Tr0ub4dor&3x", "c0rrect-h0rse-9", "Zk8#pq2Lw!x", "9fQ!x7mT-aa1"]
  const desktop = liveDesktop(
    { ssh: { host: "pc", password: configured }, hosts: { lab: { passphrase: listed } } },
    { env: { SSH_PASSWORD: variable } },
  )
  await desktop.resolve({ ssh: { host: "other", user: "ann", password: perCall } })
  expect(redact([configured, listed, variable, perCall].join(" "))).toBe(Array(4).fill("[redacted]").join(" "))
})

it("tries every default key, not only the first", async () => {
  const key = newKey()
  const machine = await standInMachine({ authorized: [key] })
  const env = userWith({ id_ed25519: newKey("prime256v1", "locked").text, id_ecdsa: newKey().text, id_rsa: key.text })
  await liveDesktop({ ssh: withoutPassword(machine) }, { env }).request("ping")
  expect(machine.ran()).toEqual(["ping"])
})

it("sends each call to the host that it names, and gives a named host no variable", async () => {
  const [office, lab] = await Promise.all([standInMachine(), standInMachine()])
  const desktop = liveDesktop(
    { hosts: { office: office.ssh, lab: withoutPassword(lab) } },
    { env: { SSH_PASSWORD: PASSWORD } },
  )
  await desktop.request("ping", {}, { host: "Office" })
  expect((await desktop.failure("ping", {}, { host: "lab" }))._tag).toBe("LoginRefused")
  expect([office.ran(), lab.offered]).toEqual([["ping"], []])
  expect((await desktop.failure("ping", {}, { host: "ofice" })).message).toMatch(
    /No machine is called "ofice".*office, lab/,
  )
})

it("takes a host from another process only while its name means the same machine", async () => {
  const [before, after] = await Promise.all([standInMachine(), standInMachine()])
  const host = JSON.parse(JSON.stringify(await liveDesktop({ ssh: before.ssh }).resolve()))
  const ping = (machine) =>
    liveDesktop({ ssh: machine.ssh }).runtime.runPromise(Desktop.use((desktop) => desktop.request(host, "ping", {})))
  await ping(before)
  await expect(ping(after)).rejects.toMatchObject({ _tag: "UnknownHost" })
  expect([before.ran(), after.connections]).toEqual([["ping"], 0])
})

it("follows an alias through Include and two jump hosts, checking each key and keeping the password from them", async () => {
  const key = newKey()
  const [first, second, target] = await Promise.all([
    standInMachine({ authorized: [key] }),
    standInMachine({ authorized: [key] }),
    standInMachine(),
  ])
  const env = userWith({
    config: "Include conf.d/*.conf\nHost *\n  User ann\n  IdentityFile %d/.ssh/jump\n",
    "conf.d/work.conf": `Host pc\n HostName 127.0.0.1\n Port ${target.port}\n ProxyJump gate,ann@127.0.0.1:${second.port}\nHost gate\n HostName 127.0.0.1\n Port ${first.port}`,
    jump: key.text,
  })
  const desktop = liveDesktop({ hosts: { pc: { password: PASSWORD } } }, { env })
  await desktop.request("ping", {}, { host: "pc" })
  expect(desktop.asked.map((question) => question.machine)).toEqual(
    [first, second, target].map(({ port }) => `ann@127.0.0.1:${port}`),
  )
  expect([...first.offered, ...second.offered]).not.toContain("password")
  expect(target.ran()).toEqual(["ping"])
})

it("goes through a ProxyCommand, with its quotes and tokens, and checks the host key as ever", async () => {
  const machine = await standInMachine()
  const pipe = "const s = require('net').connect(+process.argv[1]); process.stdin.pipe(s).pipe(process.stdout)"
  const env = userWith({ config: `Host pc\n ProxyCommand "${process.execPath}" -e "${pipe}" %p\n` })
  const through = (ssh) => liveDesktop({ ssh: { ...machine.ssh, host: "pc", ...ssh } }, { env })
  expect((await through({ hostKey: newKey().fingerprint }).failure("ping"))._tag).toBe("HostKeyChanged")
  expect(machine.offered).toEqual([])
  await through().request("ping")
  expect(machine.ran()).toEqual(["ping"])
})

it("answers a keyboard-interactive login with the password, and no later question with it", async () => {
  const plain = await standInMachine({ questions: ["Password: "] })
  await liveDesktop({ ssh: plain.ssh }).request("ping")
  const twoFactors = await standInMachine({ questions: ["Password: ", "Code: "] })
  expect((await liveDesktop({ ssh: twoFactors.ssh }).failure("ping"))._tag).toBe("LoginRefused")
  expect([plain.answers, twoFactors.answers]).toEqual([[PASSWORD], [PASSWORD, ""]])
})

it("asks before the first connection to a per-call target, once per conversation", async () => {
  const machine = await standInMachine()
  const { hostKey: _, ...ssh } = machine.ssh
  expect((await liveDesktop({}, { answer: false }).failure("ping", {}, { ssh }))._tag).toBe("ApprovalDenied")
  expect(machine.connections).toBe(0)

  const desktop = liveDesktop({})
  const pingAs = (conversation) =>
    desktop.runtime.runPromise(
      Effect.provideService(desktop.program("ping", {}, { ssh }), Caller, {
        conversation,
        readOnly: false,
        progress: () => Effect.void,
      }),
    )
  await pingAs("default")
  await pingAs("default")
  expect(desktop.asked.map(({ act }) => act.slice(0, 9))).toEqual(["log in wi", "trust the"])
  await pingAs("other")
  expect(desktop.asked).toHaveLength(3)

  // With no Caller, nothing tells one user of an app from the next.
  await desktop.request("ping", {}, { ssh })
  await desktop.request("ping", {}, { ssh })
  expect(desktop.asked).toHaveLength(5)
  expect(inspect([desktop.asked, await desktop.resolve({ ssh })])).not.toContain(PASSWORD)
})

it("lends a per-call target no key, no configured password and no open connection", async () => {
  const key = newKey()
  const machine = await standInMachine({ authorized: [key] })
  const desktop = liveDesktop(
    { ssh: machine.ssh },
    { env: { ...userWith({ id_ecdsa: key.text }), SSH_PASSWORD: PASSWORD } },
  )
  const ssh = { host: "127.0.0.1", port: machine.port, user: "ann" }
  await desktop.request("ping")
  expect(await desktop.failure("ping", {}, { ssh })).toMatchObject({ _tag: "LoginRefused", tried: [] })
  expect((await desktop.failure("ping", {}, { ssh: { ...ssh, password: "typo" } }))._tag).toBe("LoginRefused")
  await desktop.request("ping", {}, { ssh: { ...ssh, password: PASSWORD } })
  expect((await desktop.failure("ping", {}, { ssh: { ...ssh, password: "typo" } }))._tag).toBe("LoginRefused")
})

const key = newKey("prime256v1", "right-phrase")
it.each([
  [{ password: "wrong-secret" }, {}, /refused the login \(tried: the password\).*Entra/],
  [{ privateKeyPath: "~/.ssh/none" }, {}, /no such file/],
  [{ privateKeyPath: "~/.ssh/key" }, { key: key.text }, /passphrase is not set/],
  [{ privateKeyPath: "~/.ssh/key", passphrase: "wrong-secret" }, { key: key.text }, /passphrase is wrong/],
  [{ privateKeyPath: "~/.ssh/key" }, { key: key.line }, /public key/],
  [{ privateKeyPath: "~/.ssh/key" }, { key: "wrong-secret" }, /not a private key/],
  [{ privateKeyPath: "-----BEGIN PRIVATE KEY-----\nwrong-secret" }, {}, /not the key's text/],
  [{ privateKeyPath: "~/.ssh" }, { key: "" }, /no such file/],
  [{}, { known_hosts: Buffer.from("\uFEFFpc ssh-rsa AAAA", "utf16le") }, /not UTF-8/],
  [{ host: "ann@pc" }, {}, /not a host name/],
  [{ host: "pc:22" }, {}, /not a host name/],
  [{ host: "" }, {}, /Set ssh.host or SSH_HOST/],
  [{ user: "" }, {}, /No user is set/],
  [{ remoteWorkdir: "../x" }, {}, /one folder name/],
  [
    {},
    { config: "Host *\n ProxyCommand echo no tunnel to %h >&2" },
    /ProxyCommand ended, saying "no tunnel to 127.0.0.1"(?!.*Windows)/,
  ],
  [{}, { config: "Host *\n ProxyJump ann@127.0.0.1" }, /circle/],
  [{}, { config: "Include config" }, /16 files deep/],
])("explains bad settings, case %#, and shows no secret", async (ssh, files, message) => {
  const machine = await standInMachine()
  const error = await liveDesktop({ ssh: { ...machine.ssh, ...ssh } }, { env: userWith(files) }).failure("ping")
  expect(error.message).toMatch(message)
  expect(`${error.message}${inspect(error, { depth: 9 })}`).not.toMatch(/wrong-secret|hunter2/)
})

it("reports a closed port, and a port that never speaks, as unreachable", async () => {
  const machine = await standInMachine()
  machine.stop()
  expect((await liveDesktop({ ssh: machine.ssh }).failure("ping")).message).toMatch(/Cannot reach .* nothing listens/)

  let connections = 0
  const mute = createServer((socket) => (connections++, socket.resume().on("error", () => {})))
  await once(mute.listen(0, "127.0.0.1"), "listening")
  onTestFinished(() => void mute.close())
  const desktop = liveDesktop({ ssh: { ...machine.ssh, port: mute.address().port }, connectTimeoutMs: 300 })
  const errors = await Promise.all([1, 2, 3].map(() => desktop.failure("ping")))
  for (const error of errors) expect(error.message).toMatch(/no answer within 300 ms.*firewall.*Public/)
  expect(connections).toBeLessThanOrEqual(1)
})
