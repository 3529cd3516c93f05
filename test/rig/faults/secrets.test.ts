import { execFile } from "node:child_process"
import { randomBytes } from "node:crypto"
import { appendFileSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { fileURLToPath } from "node:url"
import ssh2 from "ssh2"
import { expect, it } from "vitest"
import { inInstance } from "../../../scripts/rig/paths.ts"
import { toolsetsOnDisk } from "../../../src/programs/live.ts"
import { scratchFolder } from "../../support/core.ts"
import { makeRepository } from "../../support/repositories.ts"
import { freePort, launchSample, profileFolder, schtasksCalls, sshCommands, sshdLog, useRig } from "../support/index.ts"
import { faultyFleet } from "./support/faultyFleet.ts"
import { haystack } from "./support/haystack.ts"
import { product } from "./support/product.ts"

const rig = await useRig()
const CLI = fileURLToPath(new URL("../../../src/programs/cli/bin.ts", import.meta.url))

const planted = (...names) => Object.fromEntries(names.map((name) => [name, `s${randomBytes(12).toString("hex")}`]))
const runCli = (args, env) =>
  new Promise((resolve) =>
    execFile(process.execPath, [CLI, ...args], { env }, (_, stdout, stderr) => resolve(stdout + stderr)).stdin.end(),
  )

const addWindowsSide = (hay) => {
  hay.addFolder(profileFolder)
  hay.add("what sshd and Task Scheduler saw", [sshCommands(), sshdLog(), schtasksCalls()])
}

it("finds a secret in each spelling", () => {
  const [hay, secrets] = [haystack(), planted("secret")]
  hay.add("an error", new Error("failed", { cause: secrets }))
  hay.add("an encoded command", Buffer.from(`a ${secrets.secret}`, "utf16le").toString("base64"))
  expect(hay.find(secrets)).toEqual(["secret in an error", "secret in an encoded command"])
})

it("keeps login secrets out of everything, whether the login works or not", async () => {
  const [hay, home, own] = [haystack(), scratchFolder(), scratchFolder()]
  const { wrong, passphrase } = planted("wrong", "passphrase")
  const key = ssh2.utils.generateKeyPairSync("ecdsa", { bits: 256, passphrase, cipher: "aes256-ctr", rounds: 1 })
  const [privateKeyPath, damagedKey] = [join(own, "key"), join(own, "damaged")]
  writeFileSync(privateKeyPath, key.private)
  writeFileSync(damagedKey, key.private.slice(0, -120))
  appendFileSync(inInstance("ssh/authorized_keys"), `${key.public}\n`)
  const { host, port, user, hostKey } = rig.config.ssh
  const { password } = rig
  const logins = [
    ["ok", { password }],
    ["ok", { privateKeyPath, passphrase }],
    ["failed", { password: wrong }],
    ["failed", { password, port: await freePort() }],
    ["failed", { privateKeyPath, passphrase: wrong }],
    ["failed", { privateKeyPath: damagedKey, passphrase }],
    ["failed", { privateKeyPath: key.private, passphrase }],
    ["failed", { host: `ssh://${user}:${password}@${host}` }],
  ]
  const variables = {
    host: "SSH_HOST",
    port: "SSH_PORT",
    user: "SSH_USER",
    password: "SSH_PASSWORD",
    privateKeyPath: "SSH_KEY_PATH",
    passphrase: "SSH_KEY_PASSPHRASE",
  }
  const base = { FARHAND_HOME: home, HOME: own }

  for (const [expected, login] of logins) {
    const ssh = { host, port, user, ...login }
    const env = Object.fromEntries(Object.entries(ssh).map(([name, value]) => [variables[name], `${value}`]))
    for (const [config, more, input] of [[{ ssh: { ...ssh, hostKey } }], [{}, env], [{}, {}, { ssh }]]) {
      await using farhand = product({ ...config, enablePowerShellTool: true }, { ...base, ...more }, toolsetsOnDisk())
      const { ok } = await hay.call(farhand, "screen_shot", { ...input, wholeScreen: true })
      expect(ok ? "ok" : "failed", Object.keys(login).join()).toBe(expected)
      await hay.call(farhand, "machines")
      await hay.call(farhand, "app_list", { ...input, misspelled: password })
      if (ok && more?.SSH_PASSWORD)
        await hay.call(farhand, "powershell", { script: "Get-ChildItem env: | Out-String -Width 999" })
    }
  }

  const files = [
    `ssh: {host: ${host}, port: ${port}, user: ${user}, hostKey: "${hostKey}", password: ${wrong}}`,
    `ssh:\n  password: "${password}\n  user: x`,
    `ssh:\n  password: *${wrong}`,
    `ssh:\n  password: !${wrong} x`,
    `ssh:\n  pasword: ${password}\n  passphrase: [${passphrase}]\n  port: ${wrong}`,
    `ssh: {password:${wrong}}`,
    `{"ssh": {"password": "${password}" "user": "x"}}`,
  ]
  await Promise.all(
    files.map(async (text, index) => {
      const FARHAND_CONFIG = join(own, `${index}.yaml`)
      writeFileSync(FARHAND_CONFIG, text)
      hay.add(`doctor with config ${index}`, await runCli(["doctor"], { ...base, FARHAND_CONFIG }))
    }),
  )

  hay.addFolder(home)
  addWindowsSide(hay)
  expect(hay.find({ password, wrong, passphrase, key: key.private.split("\n").at(-4) })).toEqual([])
})

it("keeps what is typed into a password field out of everything", async () => {
  await using app = await launchSample()
  const [hay, home] = [haystack(), scratchFolder()]
  const secrets = planted("typed", "set", "step", "atFocus", "real", "asKeys", "denied")
  await using farhand = product(rig.config, { FARHAND_HOME: home }, toolsetsOnDisk())
  const call = (name, input) => hay.call(farhand, name, input)
  const { observationId, elements } = await call("screen_read", { target: { windowId: app.windowId } })
  const basedOn = { observationId, windowId: app.windowId }
  const { elementId, rect } = elements.find(({ states }) => states.includes("password"))
  const at = { x: rect.x + 5, y: rect.y + 5 }

  await call("type", { basedOn, elementId, text: secrets.typed })
  await call("invoke", { basedOn, elementId, pattern: "setValue", value: secrets.set })
  await call("multi_action", {
    basedOn,
    steps: [
      { kind: "type", elementId, text: secrets.step },
      { kind: "click", name: "Disabled" },
    ],
  })
  await call("vimina_clickAt", { ...at, window: app.title })
  await call("vimina_input", { text: secrets.real })
  const focused = await call("screen_read", { target: { windowId: app.windowId } })
  await call("type", { basedOn: { ...basedOn, observationId: focused.observationId }, text: secrets.atFocus })
  await call("key", { basedOn, keys: secrets.asKeys })
  await call("vimina_key", { keys: secrets.asKeys })
  await call("vimina_keyDown", { keys: secrets.asKeys })
  await app.state()
  const received = app
    .events("change")
    .map(({ value }) => value)
    .join()
  expect(Object.keys(secrets).filter((name) => received.includes(secrets[name]))).toEqual([
    "typed",
    "set",
    "step",
    "atFocus",
    "real",
  ])

  await call("read_text", { basedOn, elementId })
  await call("screen_read", { target: { windowId: app.windowId }, includePixels: true })
  await call("vimina_scan", { title: app.title, all: true })
  await call("vimina_getControlAt", at)
  await call("vimina_key", { keys: "Ctrl+A" })
  await call("vimina_key", { keys: "Ctrl+C" })
  await call("clipboard", { action: "get" })
  farhand.approval.given = false
  await call("type", { basedOn, elementId, text: secrets.denied })
  farhand.approval.given = true
  await app.close()
  await call("type", { basedOn, elementId, text: secrets.typed })

  hay.addFolder(home)
  addWindowsSide(hay)
  expect(hay.find(secrets)).toEqual([])
})

it("keeps tokens and the agents' secret variables out of everything", async () => {
  const [hay, folder] = [haystack(), scratchFolder()]
  const { argument, ...secrets } = planted("operator", "variable", "inUrl", "wrong", "argument")
  const project = makeRepository(join(folder, "project"), { "job.sh": "env; cat /proc/self/cmdline; exit 1" })
  const env = {
    W2M_OPERATOR_TOKEN: secrets.operator,
    SSH_PASSWORD: secrets.variable,
    NPM_TOKEN: secrets.variable,
    DATABASE: `pg://a:${secrets.inUrl}@127.0.0.1`,
  }
  await using fleet = await faultyFleet(folder, project, env)
  const call = (name, input) => hay.call(fleet.farhand, name, input)

  const { task_id, outputs } = await call("w2m_run", {
    command_argv: ["sh", "job.sh", "--token", argument],
    wait: true,
    sync: true,
  })
  expect(outputs[0].stdout).toContain("W2M_TASK_ID")
  await call("w2m_run", { command_argv: ["git", `--password=${argument}`], wait: true })
  for (const format of ["markdown", "json", "junit", "html"]) await call("w2m_report", { task_id, format })
  for (const name of ["w2m_status", "w2m_devices", "w2m_history", "machines"]) await call(name)
  const waiting = await call("w2m_run", { command_argv: ["sh", "-c", "sleep 30", "--token", argument] })
  await call("w2m_cancel", { task_id: waiting.task_id })
  // The relay must keep a command whole until its run is judged.
  await call("w2m_wait", { task_id: waiting.task_id })

  const { url } = fleet.link
  const failing = [
    { operatorToken: secrets.wrong },
    { operatorToken: `${secrets.wrong}\n李` },
    { rabbitUrl: url.replace("//", `//a:${secrets.inUrl}@`) },
    { rabbitUrl: `${url}/?token=${secrets.inUrl}` },
    { rabbitUrl: `http://127.0.0.1:${await freePort()}` },
  ]
  for (const settings of failing) {
    await using farhand = product(
      { fleet: { rabbitUrl: url, operatorToken: secrets.operator, ...settings } },
      { FARHAND_HOME: fleet.home },
    )
    expect(await hay.call(farhand, "w2m_devices")).toBeInstanceOf(Error)
    for (const name of ["w2m_status", "machines"]) await hay.call(farhand, name)
    await hay.call(farhand, "app_list", { host: "alpha" })
  }

  for (const { name, said } of fleet.agents) hay.add(`log of ${name}`, said())
  hay.add("log of the relay", fleet.relay.said())
  hay.addFolder(fleet.home)
  for (const { disk } of [fleet.relay, ...fleet.agents]) hay.addFolder(disk.folder, /operator-token\.txt$/)
  expect(hay.find({ argument, ...secrets })).toEqual([])
})
