import { execFile } from "node:child_process"
import { existsSync, mkdirSync, readdirSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { fileURLToPath } from "node:url"
import { beforeAll, expect, it } from "vitest"
import { scratchFolder } from "../../support/core.ts"
import { liveDesktop, userWith } from "../../transport/support/client.ts"
import { onWindowsNode, pairedWindows } from "../support/channels.ts"
import { lockDesktop, profileFolder, runWindows, useRig } from "../support/index.ts"

const main = fileURLToPath(new URL("../../../src/programs/cli/main.ts", import.meta.url))

let rig
beforeAll(async () => void (rig = await useRig()))

const cliWith = (config) => {
  const env = { PATH: process.env.PATH, ...userWith(), FARHAND_HOME: scratchFolder() }
  writeFileSync(join(env.FARHAND_HOME, "config.json"), JSON.stringify(config))
  return (...args) =>
    new Promise((resolve) =>
      execFile(process.execPath, [main, ...args], { env }, (error, stdout, stderr) =>
        resolve({ code: error?.code ?? 0, stdout, stderr }),
      ),
    )
}
const failedCheck = ({ stdout }) => JSON.parse(stdout).checks.find(({ status }) => status === "failed")

it("takes a new machine from doctor through trust to uninstall", async () => {
  const { hostKey, ...ssh } = rig.config.ssh
  const remoteWorkdir = `cli-${Date.now()}`
  const farhand = cliWith({ hosts: { office: { ...ssh, remoteWorkdir, port: rig.ports.withoutForwarding } } })
  expect(failedCheck(await farhand("doctor", "office", "--json"))).toMatchObject({
    name: "host key",
    detail: expect.stringContaining("farhand trust"),
  })
  expect(await farhand("trust", "office", "--fingerprint", hostKey.slice(0, -1))).toMatchObject({
    code: 77,
    stderr: expect.stringContaining(hostKey),
  })
  expect(await farhand("trust", "office", "--fingerprint", hostKey)).toMatchObject({
    code: 0,
    stdout: expect.stringContaining(hostKey),
  })

  const healthy = await farhand("doctor")
  expect(healthy.stdout).toMatch(/^(ok .*\n){11}$/)
  expect(healthy).toMatchObject({ code: 0, stdout: expect.stringContaining("files over SFTP") })
  {
    await using _ = await lockDesktop()
    expect(failedCheck(await farhand("doctor", "--json"))).toMatchObject({ name: "desktop", code: "DESKTOP_LOCKED" })
  }

  const { processId } = (await liveDesktop({ ssh: { ...rig.config.ssh, remoteWorkdir } }).request("status")).result
  // Started first, or this other helper could get the process id that the uninstalled one gives up.
  const onlooker = liveDesktop(rig.config)
  const processIds = async () => (await onlooker.request("processes")).result.processes.map(({ pid }) => pid)
  expect(await processIds()).toContain(processId)
  writeFileSync(join(profileFolder, remoteWorkdir, "mine.txt"), "")
  mkdirSync(join(profileFolder, remoteWorkdir, "helper-0123456789abcdef"))
  expect(await farhand("uninstall", "office")).toMatchObject({ code: 0 })
  expect(readdirSync(join(profileFolder, remoteWorkdir))).toEqual(["helper-0123456789abcdef", "mine.txt"])
  expect(await processIds()).not.toContain(processId)
})

it("leaves no folder on a machine that never had the helper, and names a refused login", async () => {
  const farhand = cliWith({
    ssh: { ...rig.config.ssh, remoteWorkdir: "never-used" },
    hosts: { other: { ...rig.config.ssh, user: "nobody" } },
  })
  expect(await farhand("uninstall", "default")).toMatchObject({ code: 0 })
  expect(existsSync(join(profileFolder, "never-used"))).toBe(false)
  const refused = await farhand("doctor", "other", "--json")
  expect([refused.code, failedCheck(refused).name]).toEqual([1, "login"])
})

it("drives its own desktop when it runs on Windows and names no host", async () => {
  const { stdout, stderr, exitCode } = await runWindows(onWindowsNode("src/programs/cli/main.ts", "doctor", "--json"))
  expect(exitCode, stderr + stdout).toBe(0)
  expect(JSON.parse(stdout).checks).toContainEqual({
    name: "channel",
    status: "ok",
    detail: expect.stringContaining("child process"),
  })
})

it("reaches the desktop of an agent on Windows, which keeps the system tools to itself", async () => {
  const { config, close } = await pairedWindows(["--desktop"])
  try {
    const farhand = cliWith({ ...config, requireApproval: false })
    expect(await farhand("doctor", "windows")).toMatchObject({
      code: 0,
      stdout: expect.stringContaining("through the relay"),
    })
    expect((await farhand("call", "machines")).stdout).toMatch(/"windows" paired .*: desktop, commands/)
    expect((await farhand("call", "process", '{"host":"windows","action":"list"}')).stderr).toContain(
      "--desktop-system",
    )
  } finally {
    await close()
  }
})
