import { randomBytes } from "node:crypto"
import { globSync, utimesSync } from "node:fs"
import { describe, expect, it, vi } from "vitest"
import { startProxy } from "../../scripts/rig/tcpProxy.ts"
import { helperFiles } from "../../src/layers/desktop/helperFiles.ts"
import { liveDesktop } from "./support/client.ts"
import { standInMachine } from "./support/standInMachine.ts"

const until = (condition) => vi.waitUntil(condition, { timeout: 30_000, interval: 5 })
const never = () => new Promise(() => {})

it.each([true, false])(
  "gets whole replies through the mailbox, and leaves only spare files (slots work: %s)",
  async (sharesOpenFiles) => {
    const machine = await standInMachine({ forwarding: false, sharesOpenFiles })
    const desktop = liveDesktop({ ssh: machine.ssh })
    for (const size of [0, 30_900, 31_000, 100_000]) {
      const bytes = randomBytes(size)
      await desktop.request("fileWrite", { path: "a" }, { bytes })
      expect(bytes.equals((await desktop.request("fileRead", { path: "a" })).bytes)).toBe(true)
    }
    const left = () =>
      [...machine.disk.files.keys()].filter((path) => path.includes("/mailbox/")).map((path) => path.split(".").at(-1))
    await expect.poll(() => left().toSorted(), { timeout: 30_000 }).toEqual(["draft", "slot"])
  },
)

describe.each(["forward", "sftp"])("by %s", (channel) => {
  const machineWith = (operations = {}) => standInMachine({ forwarding: channel === "forward", operations })

  it("carries bytes both ways, and matches replies that come out of order", async () => {
    const answers = []
    const machine = await machineWith({
      clipboardGet: async ({ params: { place } }) => {
        await answers[place + 1]
        return { result: { text: `é${place}` } }
      },
    })
    const desktop = liveDesktop({ ssh: machine.ssh })
    const bytes = randomBytes(700_001)
    await desktop.request("fileWrite", { path: "a" }, { bytes })
    expect(bytes.equals((await desktop.request("fileRead", { path: "a" })).bytes)).toBe(true)
    answers.push(...[0, 1, 2].map((place) => desktop.request("clipboardGet", { place })))
    expect((await Promise.all(answers)).map(({ result }) => result.text)).toEqual(["é0", "é1", "é2"])
    expect([machine.connections, machine.sftpSessions]).toEqual([1, 1])
    await until(() => ![...machine.disk.files.keys()].some((path) => /\.(req|res|tmp)$/.test(path)))
  })

  it("gives the helper's error as a typed one, and refuses an answer of the wrong shape", async () => {
    const machine = await machineWith({ clipboardGet: () => ({ error: { _tag: "HelperFailed", detail: "busy" } }) })
    const desktop = liveDesktop({ ssh: machine.ssh })
    expect(await desktop.failure("clipboardGet")).toMatchObject({ _tag: "HelperFailed", message: "busy" })
    expect((await desktop.failure("windows"))._tag).toBe("BadHelperResponse")
  })

  it("passes a cancel on", async () => {
    let stopped = false
    const machine = await machineWith({
      beep: async ({ cancelled }) => (await cancelled, (stopped = true), { result: {} }),
    })
    const desktop = liveDesktop({ ssh: machine.ssh })
    const controller = new AbortController()
    const call = desktop.request("beep", {}, { signal: controller.signal })
    await until(() => machine.ran().length === 1)
    controller.abort()
    await expect(call).rejects.toThrow()
    await until(() => stopped)
    await desktop.request("ping")
    expect(machine.connections).toBe(1)
  })

  it("fetches the reply of an action whose link dropped, and does not run it again", async () => {
    const machine = await machineWith({ clipboardSet: () => (machine.drop(), { result: {} }) })
    await liveDesktop({ ssh: machine.ssh }).request("clipboardSet", { text: "x" })
    expect([machine.ran(), machine.connections]).toEqual([["clipboardSet"], 2])
  })

  it("runs an action that was lost on its way exactly once", async () => {
    const machine = await machineWith()
    await using proxy = await startProxy(machine.port)
    const desktop = liveDesktop({ ssh: { ...machine.ssh, port: proxy.port } })
    await desktop.request("ping")
    proxy.stall()
    proxy.resetCounts()
    const action = desktop.request("beep")
    await until(() => proxy.counts.bytesUp > 0)
    proxy.drop()
    await action
    expect(machine.ran()).toEqual(["ping", "beep"])
  })

  it("calls the outcome unknown when the helper dies during an action, and heals", async () => {
    const machine = await machineWith({ beep: () => (machine.helper.kill(), never()) })
    const desktop = liveDesktop({ ssh: machine.ssh })
    expect((await desktop.failure("beep"))._tag).toBe("UnknownOutcome")
    await desktop.request("ping")
    expect(machine.ran()).toEqual(["beep", "ping"])
  })

  it("calls the outcome unknown when the machine goes away during an action", async () => {
    const machine = await machineWith({ beep: () => (machine.stop(), never()) })
    expect((await liveDesktop({ ssh: machine.ssh }).failure("beep"))._tag).toBe("UnknownOutcome")
  })

  it("repeats a read once, and no more", async () => {
    const machine = await machineWith({ ping: () => (machine.drop(), never()) })
    expect((await liveDesktop({ ssh: machine.ssh }).failure("ping"))._tag).toBe("ConnectionLost")
    expect(machine.ran()).toEqual(["ping", "ping"])
  })
})

it("times a silent helper out: a read as a timeout, an action as of unknown outcome", async () => {
  const machine = await standInMachine({ operations: { windows: never, beep: never } })
  const [reader, actor] = [1, 2].map(() => liveDesktop({ ssh: machine.ssh, helperTimeoutMs: 1 }))
  const errors = await Promise.all([reader.failure("windows"), actor.failure("beep")])
  expect(errors.map((error) => error._tag)).toEqual(["HelperTimeout", "UnknownOutcome"])
  await actor.request("ping", {}, { timeoutMs: 60_000 })
})

it("uploads once, and lets a new process reach the helper without SFTP or a command", async () => {
  const machine = await standInMachine()
  const first = liveDesktop({ ssh: machine.ssh })
  await first.request("ping")
  for (const [name, text] of Object.entries(helperFiles))
    expect(`${machine.disk.files.get(`${machine.folder}/${name}`)}`).toBe(text)
  await liveDesktop({ ssh: machine.ssh }, { home: first.home }).request("ping")
  expect([machine.sftpSessions, machine.commands.length]).toEqual([1, 1])

  machine.helper.kill()
  machine.disk.files.delete(`${machine.folder}/setup.ps1`)
  machine.disk.writes.length = 0
  await liveDesktop({ ssh: machine.ssh }, { home: first.home }).request("ping")
  expect([machine.disk.writes.length, machine.helpers.length]).toEqual([1, 2])
})

it("does not knock at the port of a helper that has had time to leave, which Windows is slow to refuse", async () => {
  const machine = await standInMachine()
  const first = liveDesktop({ ssh: machine.ssh })
  await first.request("ping")
  const pingLater = async () => {
    const then = new Date(Date.now() - 16 * 60_000)
    for (const hint of globSync(`${first.home}/helpers/*`)) utimesSync(hint, then, then)
    machine.portsAsked.length = 0
    await liveDesktop({ ssh: machine.ssh }, { home: first.home }).request("ping")
    expect(machine.portsAsked).toEqual([machine.helper.ready.port])
  }
  await pingLater()
  expect(machine.commands.slice(1)).toEqual([expect.stringMatching(/restart\.cmd$/)])

  machine.helper.kill()
  machine.disk.files.delete(`${machine.folder}/ready.json`)
  await pingLater()
  expect(machine.helpers).toHaveLength(2)
})

it("lets several processes make the first start at once, past an antivirus that holds each new file", async () => {
  const machine = await standInMachine({ forwarding: false })
  const scanned = new Set()
  machine.disk.heldByAntivirus = (path) => !scanned.has(path) && Boolean(scanned.add(path))
  await Promise.all([1, 2, 3].map(() => liveDesktop({ ssh: machine.ssh }).request("ping")))
  expect(machine.ran()).toHaveLength(3)
  expect([...machine.disk.files.keys()].filter((path) => path.endsWith(".tmp"))).toEqual([])
})

it("sends nothing to a program that has the helper's port but not its secret", async () => {
  const machine = await standInMachine()
  await liveDesktop({ ssh: machine.ssh }).request("ping")
  machine.helper.ready.secret = "another"
  machine.disk.files.delete(`${machine.folder}/ready.json`)
  expect((await liveDesktop({ ssh: { ...machine.ssh, channel: "forward" } }).failure("beep")).message).toContain(
    "another program has its port",
  )
  expect(machine.ran()).toEqual(["ping"])
})

it("says so when the forward channel is demanded and forbidden", async () => {
  const machine = await standInMachine({ forwarding: false })
  expect((await liveDesktop({ ssh: { ...machine.ssh, channel: "forward" } }).failure("ping")).message).toContain(
    "AllowTcpForwarding",
  )
})

const says = (outcome, detail = "") => `FARHAND ${JSON.stringify({ outcome, detail })}`
it.each([
  ["sh: powershell.exe: not found", "SSH_EXEC_FAILED", /not found.*a Windows machine/],
  [says("not-found"), "SFTP_FAILED", /ChrootDirectory/],
  [says("script-failed", "UnauthorizedAccess: nicht signiert"), "SSH_BOOTSTRAP_FAILED", /Group Policy/],
  [says("script-failed", "ScriptContainedMaliciousContent: x"), "SSH_BOOTSTRAP_FAILED", /antivirus/],
  [
    says("helper-failed", '{"reason":"compile","detail":"CS0001"}'),
    "SSH_BOOTSTRAP_FAILED",
    /did not compile \(CS0001\)/,
  ],
  [says("helper-failed", '{"reason":"constrained-language","detail":""}'), "POWERSHELL_CONSTRAINED", /AppLocker/],
  [says("helper-failed", '{"reason":"compile","detail":"error CS2001: x"}'), "SSH_BOOTSTRAP_FAILED", /TEMP and TMP/],
  [says("task-refused", "Access is denied."), "SCHEDULE_FAILED", /no administrator.*agent --desktop/],
  [says("exited"), "SSH_BOOTSTRAP_FAILED", /security software.*conhost\.exe --headless/],
  [says("timeout"), "SSH_BOOTSTRAP_FAILED", /did not come up/],
])("explains a start that prints %s", async (setupSays, code, message) => {
  const machine = await standInMachine({ setupSays })
  expect(await liveDesktop({ ssh: machine.ssh }).failure("ping")).toMatchObject({
    code,
    message: expect.stringMatching(message),
  })
})
