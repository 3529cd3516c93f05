// The habits of Windows 11's shell and everyday apps, on windows that have their class names and log what they get.
import { existsSync, readFileSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { expect, it, onTestFinished } from "vitest"
import { windowsProgram } from "../../../scripts/rig/components.ts"
import { spawnWindows } from "../../../scripts/rig/guest.ts"
import { driveC, toWindowsPath } from "../../../scripts/rig/paths.ts"
import { waitFor } from "../../../scripts/rig/waitFor.ts"
import { driven, launchApp } from "../uia/support.ts"
import { click, drive, find, named, press, sharedHelper } from "./support/drive.ts"
import { installHelper, startHelper, uniqueName } from "./support/helper.ts"

const helper = sharedHelper(() => startHelper(installHelper(join(import.meta.dirname, "overlays"))))
const program = toWindowsPath(await windowsProgram("lookalike", "samples/lookalike.c", "-mwindows -lcomctl32"))

const [FRAME, POPUP, CHILD, MULTILINE] = [0x00cf0000, 0x80000000, 0x40000000, 4]
const top = (className, more = {}) => ({ className, title: uniqueName(), style: FRAME, ...more })
const child = (className, more = {}) => ({ className, style: CHILD, parent: 1, at: [0, 0, 200, 100], ...more })

const argumentsFor = (log, windows) => [
  toWindowsPath(log),
  ...windows.flatMap(({ className, title = "", style, parent = 0, at = [200, 200, 400, 300], delayMs = 0 }) =>
    [className, title, style, parent, ...at, delayMs].map(String),
  ),
]

/** Opens windows in a process of their own, and drives the first. */
const open = async (...windows) => {
  const log = helper.inFolder(`${uniqueName()}.log`)
  const { stop } = spawnWindows([program, ...argumentsFor(log, windows)], { stdio: "ignore" })
  onTestFinished(stop)
  await waitFor("the windows to open", () => existsSync(log) && readFileSync(log, "utf8").includes("ready"))
  const listed = (await helper.request("windows", {})).windows
  const window = listed.find(({ className }) => className === windows[0].className)
  const got = (what) => readFileSync(log, "utf8").match(new RegExp(`^.*(?= ${what}$)`, "gm")) ?? []
  return { ...(await drive(helper, window)), got }
}

const launch = async (name, args = []) => {
  const launched = await helper.request("launch", { name, args, waitMs: 30_000 })
  onTestFinished(() => helper.request("kill", { pid: launched.processId, force: true }))
  return launched
}

it("lists Start, which Windows leaves out of its own list, and names it as a cover", async () => {
  const app = await open(top("App"))
  const start = await open(top("Windows.UI.Core.CoreWindow", { style: POPUP }))
  expect(await helper.request("window", { window: { title: start.window.title } })).toEqual(start.window)
  const { coveredBy } = await helper.request("capture", { window: { windowId: app.window.windowId } })
  expect(coveredBy.map(({ title }) => title)).toContain(start.window.title)
})

it("names the taskbar, and never asks it to close, which would offer to shut Windows down", async () => {
  const taskbar = await open(top("Shell_TrayWnd", { title: "", style: POPUP }))
  expect(taskbar.window).toMatchObject({ title: "Taskbar", kind: "window" })
  await expect(taskbar.do({ kind: "window", action: "close" })).rejects.toThrow("cannot be closed")
  expect(await helper.request("kill", { pid: taskbar.window.processId })).toMatchObject({ killedPids: [] })
  expect(taskbar.got("close")).toEqual([])
})

it("takes the untitled window behind a tab of Windows Terminal for neither an app nor a dialog", async () => {
  const terminal = await open(
    top("CASCADIA_HOSTING_WINDOW_CLASS"),
    top("PseudoConsoleWindow", { title: "", style: FRAME + POPUP, parent: 1, at: [0, 0, 136, 39] }),
  )
  const { windows } = await helper.request("windows", {})
  expect(windows.filter(({ processId }) => processId === terminal.window.processId)).toHaveLength(1)
  expect((await terminal.read()).popups).toEqual([])
})

it("wakes a browser's page, and warns of it only while it is wholly covered", async () => {
  const browser = await open(top("Chrome_WidgetWin_1"), child("Chrome_RenderWidgetHostHWND"))
  await open(top("Part", { at: [150, 150, 250, 400] }))
  expect((await browser.read()).note ?? "").not.toContain("out of sight")
  expect(browser.got("woken")).toEqual(["Chrome_RenderWidgetHostHWND"])
  await open(top("Rest", { at: [400, 150, 250, 400] }))
  expect((await browser.read()).note).toContain("out of sight")
})

it("uses no pattern while a key is held down, because its app may raise its own window", async () => {
  await using form = await driven(helper, launchApp("plain"))
  const { window } = await open(top("Typing"))
  const target = find(await form.read(), "Go", "Button")
  const steps = [{ kind: "keyDown", key: { name: "Shift" } }]
  await helper.request("input", { conversation: "other", activate: { windowId: window.windowId }, steps })
  onTestFinished(() => helper.request("release", {}))
  const batch = { window: form.window, steps: [{ kind: "invoke", target, pattern: "invoke" }], input: "background" }
  await expect(helper.request("act", batch, { timeoutMs: 6000 })).rejects.toMatchObject({ reason: "busy" })
})

it("gives Notepad's editor its text whole when the real keyboard is asked for", async () => {
  const notepad = await open(top("Notepad"), child("RichEditD2DPT", { style: CHILD | MULTILINE }))
  const steps = [{ kind: "text", text: "Milk, bread\nand 茶" }]
  await helper.request("input", { activate: { windowId: notepad.window.windowId }, steps })
  expect(find(await notepad.read({ accessibility: "win32" }), "", "Document").value).toBe("Milk, bread\r\nand 茶")
})

it("posts nothing to an inactive frame or its Name Box, and reaches the sheet with real input", async () => {
  const excel = await open(top("XLMAIN"), child("EXCEL7"), child("Edit", { at: [0, 110, 80, 20] }))
  await (await open(top("Other", { at: [700, 200, 200, 200] }))).do({ kind: "window", action: "activate" })
  for (const step of [press("Down"), { kind: "type", text: "42", mode: "insert" }]) {
    await expect(excel.do(step)).rejects.toMatchObject({ _tag: "NeedsRealInput" })
  }
  await excel.do(press("Down"), { input: "fallback" })
  await expect.poll(() => excel.got("key")).toEqual(["EXCEL7"])
  expect(find(await excel.read({ accessibility: "win32" }), "", "Edit").value).toBe("")
})

it("clicks a folder in a file dialog's tree, which opens none that is merely selected", async () => {
  const dialog = await open(top("Save"), child("NamespaceTreeControl"), child("SysTreeView32", { parent: 2 }))
  const options = { accessibility: "win32" }
  await expect(dialog.do(click("Documents"), options)).rejects.toMatchObject({ _tag: "NeedsRealInput" })
  await dialog.do({ kind: "click", target: named("Documents") }, { ...options, input: "fallback" })
  await expect.poll(() => dialog.got("click")).toEqual(["NamespaceTreeControl"])
})

it("launches past a splash screen", async () => {
  const windows = [top("MsoSplash"), top("Logo", { style: POPUP }), top("OpusApp", { delayMs: 500 })]
  const { window } = await launch(program, argumentsFor(helper.inFolder("splash.log"), windows))
  expect(window.className).toBe("OpusApp")
})

it("launches past the console of a batch file that starts the app", async () => {
  const windows = [top("ConsoleWindowLookalike"), top("Editor", { delayMs: 2000 })]
  const batch = join(driveC, `rig/${uniqueName()}.cmd`)
  writeFileSync(batch, `@"${program}" ${argumentsFor(`${batch}.log`, windows).join(" ")}\r\n`)
  expect((await launch(toWindowsPath(batch))).window.className).toBe("Editor")
})

it("gives the exit code of a program that only left an older window of its own in front", async () => {
  const { window } = await launch(program, argumentsFor(helper.inFolder("older.log"), [top("Older")]))
  await expect.poll(async () => (await helper.request("pointer", {})).foreground?.title).toBe(window.title)
  const again = await helper.request("launch", { name: program, waitMs: 1000 })
  expect(again).toMatchObject({ window: { title: window.title }, exitCode: 0 })
})

it("takes neither the desktop nor an older folder for the window of a slow Explorer", async () => {
  for (const className of ["WorkerW", "CabinetWClass"]) {
    const older = top(className)
    const log = helper.inFolder(`${className}.log`)
    onTestFinished(spawnWindows([program, ...argumentsFor(log, [older])], { stdio: "ignore" }).stop)
    const front = async () => (await helper.request("pointer", {})).foreground?.title
    await expect.poll(front, { timeout: 30_000 }).toBe(older.title)
    // Without arguments the program ends at once, as explorer.exe does when it has told the shell.
    expect(await helper.request("launch", { name: program, waitMs: 2400 })).not.toHaveProperty("window")
  }
})
