// The rig must fail where Windows would. Otherwise the tests that run on it prove nothing.
import { once } from "node:events"
import { readFileSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { text } from "node:stream/consumers"
import { promisify } from "node:util"
import ssh2 from "ssh2"
import { describe, expect, it } from "vitest"
import {
  installSample,
  launchSample,
  profileFolder,
  runWindows,
  sampleWitness,
  schtasksCalls,
  setCondition,
  useRig,
  waitFor,
} from "../support/index.ts"

const rig = await useRig()
const { host, privateKeyPath, user } = rig.config.ssh

const connect = async (options = {}) => {
  const client = new ssh2.Client()
  client.connect({
    host,
    port: rig.ports.standard,
    username: user,
    privateKey: readFileSync(privateKeyPath),
    ...options,
  })
  await once(client, "ready")
  return Object.assign(client, { [Symbol.dispose]: () => client.end() })
}

const ssh = async (command, options = {}) => {
  using client = await connect(options)
  const channel = await promisify(client.exec.bind(client))(command)
  const [stdout, stderr, [exitCode]] = await Promise.all([text(channel), text(channel.stderr), once(channel, "exit")])
  return { output: (stdout + stderr).trim(), exitCode }
}

const isRunning = async (exeName) => (await runWindows("tasklist.exe")).stdout.includes(exeName)

describe("sshd", () => {
  it("runs commands in cmd.exe in the profile, or in PowerShell on that port", async () => {
    expect(await ssh("cd & exit 3")).toEqual({ output: "C:\\users\\farhand", exitCode: 3 })
    expect((await ssh('"$(1 + 1) b"', { port: rig.ports.powerShell })).output).toBe("2 b")
  })

  it("hides the user's windows from a command", async () => {
    await using app = await launchSample()
    const listTitles = 'powershell.exe -NoProfile -Command "(Get-Process).MainWindowTitle"'
    expect((await runWindows(listTitles)).stdout).toContain(app.title)
    expect(await ssh(listTitles)).toEqual({ output: "", exitCode: 0 })
  })

  it("ends what a command started when the command ends", async () => {
    expect((await ssh(`start ${await installSample("orphan.exe")} & tasklist`)).output).toContain("orphan.exe")
    await waitFor("the orphan to end", async () => !(await isRunning("orphan.exe")), 20_000)
  })

  it("takes the right password only", async () => {
    expect((await ssh("echo in", { privateKey: undefined, password: rig.password })).output).toBe("in")
    await expect(connect({ privateKey: undefined, password: "wrong" })).rejects.toThrow(/authentication/)
  })

  it("forbids forwarding on one port", async () => {
    const forward = async (port) => {
      using client = await connect({ port })
      await promisify(client.forwardOut.bind(client))(host, 0, host, rig.ports.standard)
    }
    await forward(rig.ports.standard)
    await expect(forward(rig.ports.withoutForwarding)).rejects.toMatchObject({ reason: 1 })
  })

  it("serves SFTP from the profile, with drive paths", async () => {
    using client = await connect()
    const sftp = await promisify(client.sftp.bind(client))()
    await promisify(sftp.writeFile.bind(sftp))("note.txt", "hello")
    expect(`${await promisify(sftp.readFile.bind(sftp))("/C:/Users/farhand/note.txt")}`).toBe("hello")
    expect((await ssh("type note.txt & del note.txt")).output).toBe("hello")
  })
})

describe("schtasks", () => {
  const taskXml = ({ action = "<Command>cmd.exe</Command>", principal = "", settings = "" }) =>
    `\ufeff<?xml version="1.0" encoding="UTF-16"?><Task xmlns="http://schemas.microsoft.com/windows/2004/02/mit/task">
    <Principals><Principal>${principal}</Principal></Principals><Settings>${settings}</Settings>
    <Actions><Exec>${action}</Exec></Actions></Task>`

  const create = (xml, encoding = "utf16le") => {
    writeFileSync(join(profileFolder, "task.xml"), xml, encoding)
    return ssh("schtasks /Create /TN probe /XML task.xml /F")
  }

  it.for([
    ["UTF-8", taskXml({}), /switch the encoding/, "utf8"],
    ["a bare ampersand", taskXml({ action: "<Command>a&b</Command>" }), /malformed/],
    ["an unknown element", taskXml({ settings: "<Colour>red</Colour>" }), /unexpected node/],
    ["a value out of range", taskXml({ settings: "<Priority>11</Priority>" }), /out of range/],
    ["a missing command", taskXml({ action: "" }), /missing a required element/],
    ["a workgroup account", taskXml({ principal: "<UserId>WORKGROUP\\farhand</UserId>" }), /No mapping/],
  ])("refuses %s", async ([, xml, message, encoding]) => {
    expect(await create(xml, encoding)).toEqual({ exitCode: 1, output: expect.stringMatching(message) })
  })

  it("refuses a /TR of more than 261 characters", async () => {
    expect((await ssh(`schtasks /Create /TN probe /SC ONCE /TR ${"x".repeat(262)}`)).output).toContain("261")
  })

  it("starts an action on the user's desktop once someone is logged on, and /End stops it", async () => {
    const witness = sampleWitness()
    const xml = taskXml({
      action: `<Command>${await installSample("task.exe")}</Command><Arguments>${witness.logPath} Task</Arguments>`,
    })
    await create(xml)
    expect(schtasksCalls().at(-1).xml).toBe(xml.slice(1))

    setCondition("nobodyLoggedOn", true)
    const unattended = await ssh("schtasks /Run /TN probe && schtasks /Query /TN probe /V").finally(() =>
      setCondition("nobodyLoggedOn", false),
    )
    expect(unattended).toEqual({ exitCode: 0, output: expect.stringContaining(`${0x800704dd | 0}`) })

    await ssh("schtasks /Run /TN probe")
    expect(await witness.state()).toMatchObject({ foreground: true, values: { window: "Task" } })
    await ssh("schtasks /End /TN probe && schtasks /Delete /TN probe /F")
    await waitFor("the action to end", async () => !(await isRunning("task.exe")), 20_000)
    expect(schtasksCalls().at(-1).tasks).not.toContain("probe")
  })
})
