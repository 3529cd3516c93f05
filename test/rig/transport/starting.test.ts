import { existsSync, mkdirSync, readdirSync, utimesSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { setTimeout as sleep } from "node:timers/promises"
import { beforeAll, expect, it, onTestFinished } from "vitest"
import { helperVersion } from "../../../src/layers/desktop/helperVersion.ts"
import { liveDesktop } from "../../transport/support/client.ts"
import {
  constrainPowerShell,
  launchSample,
  profileFolder,
  schtasksCalls,
  setCondition,
  sshCommands,
  useRig,
  waitFor,
} from "../support/index.ts"

let rig
beforeAll(async () => void (rig = await useRig()))

/** A folder of its own makes it a first start. */
const firstStart = (more = {}) => ({
  ssh: { ...rig.config.ssh, remoteWorkdir: `start-${crypto.randomUUID().slice(0, 8)}`, ...more },
})
const during = (...conditions) => {
  for (const condition of conditions) setCondition(condition, true)
  onTestFinished(() => conditions.forEach((condition) => setCondition(condition, false)))
}
const tasksMadeBy = async (work) => {
  const before = schtasksCalls().length
  await work()
  expect(schtasksCalls().at(-1).tasks).toEqual([])
  return schtasksCalls()
    .slice(before)
    .flatMap(({ xml }) => xml ?? [])
}

it("starts one helper on the user's desktop for clients that arrive together, and clears old versions away", async () => {
  const config = firstStart()
  const root = join(profileFolder, config.ssh.remoteWorkdir)
  for (const name of ["helper-0000000000000000", "my notes"]) {
    mkdirSync(join(root, name), { recursive: true })
    writeFileSync(join(root, name, "ready.json"), '{"processId":999999}')
    writeFileSync(join(root, name, "setup.ps1"), "")
    utimesSync(join(root, name), 1e9, 1e9)
  }
  await using app = await launchSample()
  const clients = [liveDesktop(config), liveDesktop(config)]
  const tasks = await tasksMadeBy(async () => {
    const [one, two] = await Promise.all(clients.map((client) => client.request("status")))
    expect(one.result.instance).toBe(two.result.instance)
  })
  expect(tasks).toHaveLength(1)
  for (const setting of [
    "<UserId>S-1-5-",
    ">LeastPrivilege<",
    "IfOnBatteries>false<",
    "GoingOnBatteries>false<",
    ">PT0S<",
    "<Priority>4<",
  ]) {
    expect(tasks[0]).toContain(setting)
  }
  expect(tasks[0]).not.toContain("Trigger>")
  expect((await clients[0].request("windows")).result.windows.map(({ title }) => title)).toContain(app.title)
  expect(readdirSync(root).toSorted()).toEqual([helperVersion, "my notes"])

  const commands = sshCommands().length
  await liveDesktop(config).request("shutdown")
  expect(sshCommands()).toHaveLength(commands)
})

it("starts again without PowerShell over SSH, leaves no task, and still says why a start fails", async () => {
  const config = firstStart()
  const readyFile = join(profileFolder, config.ssh.remoteWorkdir, helperVersion, "ready.json")
  const startAndStop = async (port = rig.ports.standard) => {
    const before = sshCommands().length
    await liveDesktop({ ssh: { ...config.ssh, port } }).request("shutdown")
    await waitFor("the helper to leave", () => !existsSync(readyFile) && schtasksCalls().at(-1).tasks.length === 0)
    return sshCommands().slice(before)
  }
  const [first] = await tasksMadeBy(startAndStop)
  for (const port of [rig.ports.standard, rig.ports.powerShell]) {
    const [task] = await tasksMadeBy(async () => expect((await startAndStop(port))[0]).toMatch(/restart\.cmd$/))
    expect(task).toBe(first)
  }

  // A client that has seen this helper runs the batch file before it looks, which must not start a second one.
  const { home, request } = liveDesktop(config)
  const started = await tasksMadeBy(async () => {
    await request("shutdown")
    await waitFor("the helper to leave", () => !existsSync(readyFile) && schtasksCalls().at(-1).tasks.length === 0)
    const { instance } = (await request("status")).result
    for (const name of readdirSync(join(home, "helpers"))) utimesSync(join(home, "helpers", name), 1e9, 1e9)
    const before = sshCommands().length
    expect((await liveDesktop(config, { home }).request("status")).result.instance).toBe(instance)
    await waitFor("the batch file", () => sshCommands().length > before)
    await sleep(1000)
    await request("shutdown")
    await waitFor("the helper to leave", () => !existsSync(readyFile) && schtasksCalls().at(-1).tasks.length === 0)
  })
  expect(started).toEqual([first, first])

  during("nobodyLoggedOn")
  await tasksMadeBy(async () => expect((await liveDesktop(config).failure("ping"))._tag).toBe("NobodyLoggedOn"))
})

it("starts elevated on German Windows with PowerShell as the shell, no headless console and an awkward folder name", async () => {
  during("german", "brokenConhost")
  const config = firstStart({ port: rig.ports.powerShell, elevated: true, remoteWorkdir: `Zoë 你好 ${Date.now()}` })
  const tasks = await tasksMadeBy(() => liveDesktop(config).request("shutdown"))
  expect(tasks.map((xml) => /(\w+\.exe)<\/Command>/.exec(xml)[1])).toEqual(["conhost.exe", "powershell.exe"])
  expect(tasks[1]).toContain(">HighestAvailable<")
  expect(existsSync(join(profileFolder, config.ssh.remoteWorkdir, `${helperVersion}-elevated`))).toBe(true)
})

it("says that nobody is logged on, in any language, and leaves no task", async () => {
  during("nobodyLoggedOn", "german")
  await tasksMadeBy(async () => expect((await liveDesktop(firstStart()).failure("ping"))._tag).toBe("NobodyLoggedOn"))
})

it("quotes Task Scheduler when it refuses", async () => {
  during("tasksDenied")
  expect(await liveDesktop(firstStart()).failure("ping")).toMatchObject({
    code: "SCHEDULE_FAILED",
    message: expect.stringContaining("Access is denied"),
  })
})

it("names Constrained Language Mode", async () => {
  await using _ = await constrainPowerShell()
  expect((await liveDesktop(firstStart()).failure("ping"))._tag).toBe("PowerShellConstrained")
})
