// The background process that `farhand call` leaves. A proxy in front of sshd counts the logins.
import { spawn } from "node:child_process"
import { once } from "node:events"
import {
  copyFileSync,
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  readlinkSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs"
import { connect, createServer } from "node:net"
import { join } from "node:path"
import { text } from "node:stream/consumers"
import { expect, it, onTestFinished } from "vitest"
import { processesWhose } from "../../../scripts/rig/guest.ts"
import { auditRecords, cliFromSource, runCli, writeConfig } from "../../entry/support.ts"
import { scratchFolder } from "../../support/core.ts"
import { onWindowsNode } from "../support/channels.ts"
import { launchSample, runWindows, startProxy, toWindowsPath, useRig } from "../support/index.ts"

const rig = await useRig()
const SOON = { timeout: 15_000 }
const LONG_WAIT = JSON.stringify({
  condition: { kind: "window", match: { title: "no such window" } },
  timeoutMs: 60_000,
})

/** A process that has ended has no command line, even while nobody has collected it. */
const isRunning = (pid) => existsSync(`/proc/${pid}`) && readFileSync(`/proc/${pid}/cmdline`).length > 0

const setUp = async ({ ssh, ...more } = {}) => {
  const [home, proxy] = [scratchFolder(), await startProxy(rig.config.ssh.port)]
  onTestFinished(proxy.close)
  const config = { ssh: { ...rig.config.ssh, port: proxy.port, ...ssh }, ...more }
  writeConfig(home, config)
  const file = join(home, "serve-calls.json")
  const env = { ...process.env, FARHAND_HOME: home, DSH_HOME: home }
  const call = (args, options) => runCli(home, ["call", ...args], options)
  const announced = () => JSON.parse(readFileSync(file, "utf8"))
  return {
    home,
    proxy,
    config,
    file,
    env,
    call,
    announced,
    /** After these two calls, the background process has its login. */
    warmUp: async () => {
      const first = await call(["display_list"])
      await expect.poll(() => existsSync(file), SOON).toBe(true)
      expect(await call(["display_list"])).toEqual({ code: 0, stdout: first.stdout, stderr: "" })
      proxy.resetCounts()
      return announced().pid
    },
    startWaiting: async () => {
      const child = spawn(process.execPath, [cliFromSource, "call", "wait_for", LONG_WAIT], { env })
      onTestFinished(() => void child.kill("SIGKILL"))
      const ended = Promise.all([once(child, "exit"), text(child.stderr)])
      await expect.poll(() => proxy.counts.roundTrips, SOON).toBeGreaterThan(3)
      return { child, ended: ended.then(([[code], stderr]) => ({ code, stderr })) }
    },
  }
}

it("makes later calls on one login, with the caller's input, output and exit code", async () => {
  const { call, warmUp, proxy, home, file } = await setUp({ requireApproval: false })
  await warmUp()
  const long = "一\u2028é ".repeat(30_000)
  const input = Buffer.from(`\uFEFF${JSON.stringify({ action: "set", text: long })}`, "utf16le")
  expect(await call(["clipboard", "-"], { input })).toMatchObject({ code: 0 })
  const { text: pasted } = JSON.parse((await call(["clipboard", '{"action":"get"}', "--json"])).stdout)
  expect([pasted.length > 1000, long.startsWith(pasted)]).toEqual([true, true])
  expect(await call(["click", "{"])).toMatchObject({ code: 2, stdout: "", stderr: expect.stringContaining("not JSON") })
  expect(await call(["screen_read", '{"window":"no such window"}'])).toMatchObject({ code: 1 })
  expect(await call(["app_list"])).toMatchObject({ code: 0 })
  expect(proxy.counts.connections).toBe(0)
  expect(auditRecords(home).at(-1)).toMatchObject({ tool: "app_list", outcome: "ok" })
  expect(statSync(file).mode & 0o077).toBe(0)
})

it("works with Node for Windows as the caller", async () => {
  const ssh = { privateKeyPath: undefined, password: rig.password }
  const { home, proxy } = await setUp({ ssh })
  const [node, ...args] = onWindowsNode("src/programs/cli/bin.ts", "call", "display_list")
  // One parent makes all the calls, because the rig ends a program's children with it.
  const script = `const call = () => require("child_process").execFileSync("${node}", ${JSON.stringify(args)})
    const file = process.env.FARHAND_HOME + "/serve-calls.json", { existsSync } = require("fs")
    const first = call()
    const timer = setInterval(() => {
      if (!existsSync(file)) return
      clearInterval(timer)
      console.log([call(), call(), call()].every((later) => later.equals(first)))
    }, 100)`
  const ran = await runWindows([node, "-"], { input: script, env: { FARHAND_HOME: toWindowsPath(home) } })
  expect([ran.stdout.trim(), proxy.counts.connections], ran.stderr).toEqual(["true", 2])
})

it("reads the config for each call, and lends its login to no other credentials", async () => {
  const { call, warmUp, home, config } = await setUp({ requireApproval: false })
  await warmUp()
  writeConfig(home, { ssh: config.ssh })
  expect(await call(["clipboard", '{"action":"set","text":"no"}'])).toMatchObject({ code: 77 })
  const codeWith = async (ssh) => {
    writeConfig(home, { ssh: { ...config.ssh, ...ssh } })
    return JSON.parse((await call(["app_list", "--json"])).stdout).error?.tag
  }
  expect(await codeWith({ privateKeyPath: undefined, password: rig.password })).toBeUndefined()
  expect(await codeWith({ privateKeyPath: undefined, password: "not the password" })).toBe("LoginRefused")
  expect(await codeWith({ hostKey: `SHA256:${"A".repeat(43)}` })).toBe("HostKeyChanged")
})

it("does not lend its login once the key file is gone", async () => {
  const privateKeyPath = join(scratchFolder(), "key")
  copyFileSync(rig.config.ssh.privateKeyPath, privateKeyPath)
  const { call, warmUp } = await setUp({ ssh: { privateKeyPath } })
  await warmUp()
  rmSync(privateKeyPath)
  expect(await call(["app_list"])).toMatchObject({ code: 1, stderr: expect.stringContaining("no such file") })
})

it("leaves a caller with other variables to itself", async () => {
  const { call, warmUp, home } = await setUp()
  const pid = await warmUp()
  await call(["app_list"], { env: { FARHAND_CONVERSATION: "other" } })
  expect(auditRecords(home).at(-1).conversation).toBe("cli:other")
  await expect.poll(() => isRunning(pid), SOON).toBe(false)
})

it("asks at the caller's terminal, and acts only on a yes", async () => {
  const { call, warmUp, env, proxy } = await setUp()
  await using app = await launchSample()
  await warmUp()
  const read = await call(["screen_read", JSON.stringify({ target: { windowId: app.windowId } }), "--json"])
  const { observationId, elements } = JSON.parse(read.stdout)
  const { elementId } = elements.find(({ name }) => name === "Submit")
  const input = JSON.stringify({ basedOn: { observationId, windowId: app.windowId }, target: { elementId } })
  const answering = async (answer) => {
    const command = `exec '${process.execPath}' '${cliFromSource}' call click '${input}'`
    const terminal = spawn("script", ["-qec", command, "/dev/null"], { env })
    let shown = ""
    terminal.stdout.on("data", (bytes) => (shown += bytes))
    await expect.poll(() => shown, SOON).toMatch(/"Submit"[^]*Allow\?/)
    terminal.stdin.write(answer)
    return (await once(terminal, "exit"))[0]
  }
  expect([await answering("n\n"), await answering("\x03"), await answering("y\n")]).toEqual([77, 130, 0])
  await app.state()
  expect([app.clicks(), proxy.counts.connections]).toEqual([["submit"], 0])
})

it.for(["SIGINT", "SIGKILL"])(
  "lets others call during a wait, and stops the wait at its caller's %s",
  async (signal) => {
    const { call, warmUp, startWaiting, home } = await setUp()
    await warmUp()
    const { child, ended } = await startWaiting()
    expect(await call(["app_list"])).toMatchObject({ code: 0 })
    child.kill(signal)
    expect((await ended).code).toBe(signal === "SIGINT" ? 130 : null)
    await expect.poll(() => auditRecords(home).at(-1), SOON).toMatchObject({ tool: "wait_for", outcome: "cancelled" })
  },
)

it("does not repeat a call whose process died, and makes the next by itself", async () => {
  const { call, warmUp, startWaiting } = await setUp()
  const pid = await warmUp()
  const { ended } = await startWaiting()
  process.kill(pid, "SIGKILL")
  expect(await ended).toEqual({ code: 1, stderr: expect.stringContaining("may or may not") })
  expect(await call(["app_list"])).toMatchObject({ code: 0 })
})

it("calls on after the link was cut", async () => {
  const { call, warmUp, proxy } = await setUp()
  await warmUp()
  proxy.drop()
  expect(await call(["app_list"])).toMatchObject({ code: 0 })
  expect(proxy.counts.connections).toBe(1)
})

it("leaves no file open on the machine between calls over SFTP", async () => {
  const { call, warmUp, proxy } = await setUp({ ssh: { channel: "sftp" } })
  await warmUp()
  expect(await call(["app_list"])).toMatchObject({ code: 0 })
  expect(proxy.counts.connections).toBe(0)
  await expect.poll(() => processesWhose("cmdline", (line) => /sftp/i.test(line)), SOON).toEqual([])
})

it("ends once its login has gone unused, or its file is deleted", async () => {
  const [brief, usual] = [await setUp({ keepLoginMs: 4000 }), await setUp()]
  const [briefPid, usualPid] = [await brief.warmUp(), await usual.warmUp()]
  await expect.poll(() => isRunning(briefPid), SOON).toBe(false)
  expect([existsSync(brief.file), isRunning(usualPid)]).toEqual([false, true])
  expect(readlinkSync(`/proc/${usualPid}/cwd`)).toBe("/")
  rmSync(usual.file)
  await expect.poll(() => isRunning(usualPid), SOON).toBe(false)
})

it("keeps a login for a call that takes longer than keepLoginMs", async () => {
  const { call, warmUp, proxy } = await setUp({ keepLoginMs: 4000 })
  await warmUp()
  const { stdout } = await call(["wait_for", LONG_WAIT.replace("60000", "5000"), "--json"])
  expect([JSON.parse(stdout), proxy.counts.connections]).toMatchObject([{ timedOut: true }, 0])
})

it("is not started with keepLoginMs 0, beside a ProxyCommand, or by a call that did not log in", async () => {
  const off = await setUp({ keepLoginMs: 0 })
  const proxied = await setUp({ hosts: { far: { host: "far", user: "ann" } } })
  const unused = await setUp()
  mkdirSync(join(proxied.home, ".ssh"))
  writeFileSync(join(proxied.home, ".ssh/config"), "Host far\n  ProxyCommand false\n")
  expect(await off.call(["app_list"])).toMatchObject({ code: 0 })
  expect(await proxied.call(["app_list"], { env: { HOME: proxied.home } })).toMatchObject({ code: 0 })
  expect(await unused.call(["machines"])).toMatchObject({ code: 0 })
  // One that starts later shows that the others have had their time.
  await (await setUp()).warmUp()
  expect([off, proxied, unused].flatMap(({ home }) => readdirSync(home))).not.toContain("serve-calls.json")
})

it("tells nothing to a program that lacks the key, at either end", async () => {
  const { call, warmUp, announced, file } = await setUp()
  await warmUp()
  const guest = connect(announced().port, "127.0.0.1")
  guest.write("0".repeat(32))
  expect(await text(guest)).toBe("")

  let heard = ""
  const other = createServer((socket) => {
    socket.on("data", (bytes) => (heard += bytes)).write(`${JSON.stringify({ serverKey: "guess" })}\n{"exitCode":9}\n`)
  })
  await once(other.listen(0, "127.0.0.1"), "listening")
  onTestFinished(() => void other.close())
  const stale = { ...announced(), port: other.address().port }
  writeFileSync(file, JSON.stringify(stale))
  expect(await call(["app_list"])).toMatchObject({ code: 0 })
  expect(heard).toBe(stale.callerKey)
})
