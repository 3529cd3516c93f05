import { randomBytes } from "node:crypto"
import { chmodSync, existsSync, readdirSync, readFileSync } from "node:fs"
import { expect, it } from "vitest"
import { toWindowsPath } from "../../../scripts/rig/paths.ts"
import { installSample, launchSample, sampleWitness } from "../../../scripts/rig/samples/launch.ts"
import { waitFor } from "../../../scripts/rig/waitFor.ts"
import { click, drive, sharedHelper } from "./support/drive.ts"
import { uniqueName } from "./support/helper.ts"

const helper = sharedHelper()
const run = (script: string, timeoutMs = 50_000) =>
  helper.request("powershell", { script, timeoutMs, maxOutputLength: 200 })
const isRunning = async (pid: number) =>
  (await helper.request("processes", {})).processes.some((process) => process.pid === pid)

it("launches with arguments intact and returns the new window, not an older instance's", async () => {
  await using older = await launchSample({ buttons: 1 })
  const witness = sampleWitness()
  const title = 'a "b" & c\\" 你好\\'
  const launched = await helper.request("launch", {
    name: await installSample(),
    args: [witness.logPath, title],
    waitMs: 30_000,
  })
  const { pid, values } = await witness.state()
  expect(launched).toMatchObject({ processId: pid, reused: false, window: { title } })
  expect([values.window, pid === older.pid]).toEqual([title, false])
  expect(await helper.request("kill", { pid })).toEqual({ killedPids: [pid], failed: [] })
  expect(witness.events("closed")).toHaveLength(1)
})

it("finds the real window behind a launcher that exits at once", async () => {
  const witness = sampleWitness()
  const launched = await helper.request("launch", {
    name: "cmd",
    args: ["/c", "start", "/b", await installSample(), witness.logPath],
    waitMs: 30_000,
  })
  const { pid } = await witness.state()
  await helper.request("kill", { pid, force: true })
  expect(launched).toMatchObject({ processId: pid, executablePath: expect.stringMatching(/sample\.exe$/) })
})

it("launches by Start menu name, and suggests near names", async () => {
  const name = `Farhand ${uniqueName()}`
  const program = await installSample()
  const made = await run(`
    $path = Join-Path ([Environment]::GetFolderPath('Programs')) '${name}.lnk'
    $link = (New-Object -ComObject WScript.Shell).CreateShortcut($path); $link.TargetPath = '${program}'; $link.Save(); $path`)
  try {
    await expect(helper.request("launch", { name: name.slice(0, -2) })).rejects.toThrow(`the Start menu has "${name}"`)
    const { processId, window } = await helper.request("launch", { name: name.toUpperCase(), waitMs: 30_000 })
    await helper.request("kill", { pid: processId!, force: true })
    expect(window).toMatchObject({ className: "FarhandSample" })
  } finally {
    await helper.request("fileDelete", { path: made.stdout.trim() })
  }
})

it("kills by whole name only, and reports what it could not end", async () => {
  const exeName = `k${uniqueName()}.exe`
  await using app = await launchSample({ exeName })
  await expect(helper.request("kill", { name: `${exeName.slice(0, 8)}*`, force: true })).rejects.toMatchObject({
    _tag: "NotFound",
  })
  await (await drive(helper, app, { accessibility: "win32" })).do(click("Open dialog"))
  await helper.request("wait", {
    until: { kind: "window", window: { title: "Confirm", processId: app.pid } },
    timeoutMs: 30_000,
  })
  expect(await helper.request("kill", { name: exeName })).toMatchObject({ killedPids: [], failed: [{ pid: app.pid }] })
  expect(await helper.request("kill", { name: exeName.toUpperCase(), force: true })).toEqual({
    killedPids: [app.pid],
    failed: [],
  })
  expect(await helper.request("kill", { pid: helper.ready.processId, force: true })).toMatchObject({ killedPids: [] })
})

it("runs a script with its text, streams and exit code intact", async () => {
  expect(await run("\uFEFFparam($Unused)\r\n'é你好😀'; [Console]::Error.Write('ü'); exit 3")).toEqual({
    exitCode: 3,
    stdout: "é你好😀\r\n",
    stderr: "ü",
    truncated: false,
    timedOut: false,
  })
  expect(await run("'x' * 200000; throw 'boom'")).toMatchObject({
    exitCode: 1,
    stdout: "x".repeat(200),
    truncated: true,
  })
})

it("ends a cancelled script's whole tree, and a script that runs out of time", async () => {
  const witness = sampleWitness()
  const script = `Start-Process '${await installSample()}' '${witness.logPath}'; Start-Sleep 600`
  helper.send({
    id: 1,
    op: "powershell",
    params: { script, timeoutMs: 600_000, maxOutputLength: 9 },
    timeoutMs: 600_000,
  })
  const { pid } = await witness.state()
  helper.send({ cancel: 1 })
  await helper.replyTo(1)
  await waitFor("the script's child to end", async () => !(await isRunning(pid)), 20_000)
  expect(await run("Start-Sleep 600", 300)).toMatchObject({ timedOut: true, exitCode: null })
})

it("aims the real pointer at the exact pixel of monitors left of and above the primary", async () => {
  const screen = { x: -2560, y: -1080, width: 8320, height: 3240 }
  const points = [
    [-2560, -1080],
    [-1, -1],
    [0, 0],
    [-1234, 777],
    [5759, 2159],
  ]
  const library = toWindowsPath(helper.inFolder(readdirSync(helper.folder).find((name) => name.endsWith(".dll"))!))
  const { stdout, stderr } = await run(`
    $helper = [Reflection.Assembly]::LoadFrom('${library.replaceAll("'", "''")}')
    $screen = $helper.GetType('Farhand.Box').GetMethod('At').Invoke($null, @(${Object.values(screen)}))
    foreach ($point in ${points.map((point) => `@(${point})`)}) {
      $spot = [Activator]::CreateInstance($helper.GetType('Farhand.Spot'), $point)
      $mouse = $helper.GetType('Farhand.Devices').GetMethod('Move').Invoke($null, @($spot, $screen)).Event.Mouse
      "$($mouse.X) $($mouse.Y) $($mouse.Flags)"
    }`)
  const acrossAllMonitors = 0xc001
  const reached = stdout
    .trim()
    .split("\r\n")
    .map((line) => line.split(" ").map(Number))
    .map(([x, y, flags]) => [
      screen.x + Math.floor((x * screen.width) / 65_536),
      screen.y + Math.floor((y * screen.height) / 65_536),
      flags,
    ])
  expect(reached, stderr).toEqual(points.map((point) => [...point, acrossAllMonitors]))
})

it("sets the clipboard so that another program reads it", async () => {
  await helper.request("clipboardSet", { text: "línea 你好\r\n😀" })
  expect(await helper.request("clipboardGet", {})).toEqual({ text: "línea 你好\r\n😀" })
  await using app = await launchSample()
  const paste = { kind: "key", chord: { modifiers: ["ctrl"], key: { char: "v" } } } as const
  await (
    await drive(helper, app, { accessibility: "win32" })
  ).act([{ kind: "click", target: { selector: { name: "Notes" } } }, paste], { input: "real" })
  expect((await app.state()).values.notes).toBe("línea 你好\r\n😀")
})

it("moves files byte for byte, and leaves the old one when it cannot write", async () => {
  const file = helper.inFolder("files/新 [1].bin")
  const path = toWindowsPath(file)
  const bytes = randomBytes(3 << 20)
  await expect(helper.request("fileWrite", { path, createDirectories: false })).rejects.toMatchObject({
    _tag: "NotFound",
  })
  await helper.request("fileWrite", { path, createDirectories: true })
  expect(await helper.request("fileWrite", { path, createDirectories: true }, { bytes })).toMatchObject({
    bytesWritten: bytes.length,
  })
  expect((await helper.request("fileRead", { path, maxBytes: bytes.length })).bytes.equals(bytes)).toBe(true)
  await expect(helper.request("fileRead", { path, maxBytes: 9 })).rejects.toMatchObject({
    code: "FILE_TOO_LARGE",
    sizeBytes: bytes.length,
  })
  chmodSync(file, 0o444)
  await expect(helper.request("fileWrite", { path, createDirectories: true })).rejects.toThrow("read-only")
  chmodSync(file, 0o644)
  for (const bad of [`${path}:stream`, `${path}.`, `${path}\\..\\NUL.txt`, "C:relative"]) {
    await expect(helper.request("fileWrite", { path: bad, createDirectories: true })).rejects.toMatchObject({
      _tag: "Unsupported",
    })
  }
  expect([readFileSync(file).equals(bytes), readdirSync(helper.inFolder("files"))]).toEqual([true, ["新 [1].bin"]])
  expect(await helper.request("fileList", { path: `${path}\\..`, maxEntries: 1 })).toMatchObject({
    entries: [{ name: "新 [1].bin", kind: "file", sizeBytes: bytes.length }],
    truncated: false,
  })
  await helper.request("fileDelete", { path })
  expect(existsSync(file)).toBe(false)
})

it("shows a notification whose text would break XML, and beeps", async () => {
  const appId = String.raw`{1AC14E77-02E7-4E5D-B744-2EB1AE5198B7}\WindowsPowerShell\v1.0\powershell.exe`
  await expect(helper.request("notify", { title: "<a> & 你好", message: "]]>", appId })).resolves.toEqual({})
  await expect(helper.request("beep", { ms: 1 })).resolves.toEqual({})
})

it("shows a message box without waiting for it", async () => {
  const { window } = await helper.request("messageBox", { title: "Note", text: "你好" })
  const box = await drive(helper, window!)
  expect((await box.read()).elements.map((element) => element.name)).toContain("你好")
  await box.do(click("OK"))
  const gone = { kind: "window", window: { windowId: window!.windowId }, gone: true } as const
  expect(await helper.request("wait", { until: gone, timeoutMs: 30_000 })).toMatchObject({ met: true })
})
