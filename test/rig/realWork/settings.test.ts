// Whole jobs in system tools and a game that this project did not write, judged by the registry and the processes.
import { readFileSync } from "node:fs"
import { expect, it, onTestFinished } from "vitest"
import { launchSample, runWindows } from "../support/index.ts"
import { click, eventually, menu, press, registry, startModel, until, untilWindow } from "./model.ts"

const expand = (name) => ({ kind: "invoke", name, pattern: "expand" })
const rename = (text) => [until({ controlType: "Edit" }), { kind: "type", text }, press("Enter"), until({ name: text })]
const inRegistry = (key) => eventually(() => registry(key))
const deleteAfterwards = (...args) => onTestFinished(() => runWindows(["reg.exe", "delete", ...args, "/f"]))

it.for([
  ["in the background", {}],
  ["with real input", { focusFallback: "allow" }],
])("creates a registry key from a context menu, and a value in it, %s", async ([, config]) => {
  const { launch, steps, act, call } = await startModel({ ...config, allowHardwareInput: true })
  const key = "HKCU\\Software\\Farhand 测试"
  deleteAfterwards(key)
  await launch("regedit", "Registry Editor")
  await steps(expand("HKEY_CURRENT_USER"))
  // The menu must be the named row's, though the real pointer rests on another.
  await act("move", { target: { name: "Control Panel" }, hardware: true })
  const pointer = await call("cursor_location")
  await steps(
    click("Software", { button: "right" }),
    until({ name: "Copy Key Name" }),
    menu("New", "Key"),
    rename("Farhand 测试"),
  )
  await steps(menu("Edit", "New", "String Value"), rename("Greeting"))
  await steps(click("Greeting", { count: 2 }), until({ name: "Value data" }))
  await steps({ kind: "type", name: "Value data", text: "你好" }, click("OK"))
  await inRegistry(key).toContain('"Greeting"="你好"')
  expect((await call("cursor_location")) === pointer).toBe(config.focusFallback === undefined)
})

it("says why a minimised registry editor shows nothing", async () => {
  const { launch, act, refusal } = await startModel()
  await launch("regedit", "Registry Editor")
  await act("window_control", { action: "minimize" })
  expect(await act("screen_read")).toContain("window_control restores it")
  expect(await refusal("click", { target: { name: "HKEY_USERS" } })).toContain("while the window is minimised")
})

it("changes a setting on a tab of winecfg", async () => {
  const { launch, act, steps } = await startModel()
  const key = "HKCU\\Software\\Wine\\X11 Driver"
  deleteAfterwards(key, "/v", "GrabFullscreen")
  await launch("winecfg", "Wine configuration")
  expect(await act("invoke", { name: "Windows Version", pattern: "expand" })).not.toContain("It opened")
  await act("invoke", { name: "Windows Version", pattern: "collapse" })
  const page = await steps(click("Graphics"), until({ name: "capture the mouse" }))
  expect(page.match(/^- .*/gm)).toEqual([expect.stringMatching(/^- e\d+ Pane with e\d+-e\d+$/)])
  await act("click", { target: { elementId: /(e\d+) CheckBox "Automatically capture/.exec(page)[1] } })
  expect(await registry(key)).not.toContain("GrabFullscreen")
  await act("click", { target: { name: "OK" } })
  await inRegistry(key).toContain('"GrabFullscreen"="Y"')
})

it("takes a name for the tab and the button, not for the page and the group box that share it", async () => {
  const { launch, steps } = await startModel()
  await launch("control", "Internet Settings", ["inetcpl.cpl"])
  await steps(
    click("General"),
    click("Content"),
    until({ name: "Publishers" }),
    click("Certificates"),
    untilWindow("Certificates"),
  )
})

it("reads Task Manager's list, and ends a process from its context menu", async () => {
  const { launch, act, steps, call } = await startModel()
  await using app = await launchSample({ exeName: "doomed.exe" })
  await launch("taskmgr", "Task Manager")
  await steps(click("Processes"), until({ name: "doomed.exe" }))
  expect(await act("read_table", { controlType: "List" })).toMatch(
    new RegExp(`Image Name\tPID[^]*\ndoomed.exe\t${app.pid}\t`),
  )
  await steps(
    click("doomed.exe", { button: "right" }),
    until({ name: "End Process Tree" }),
    menu("End Process"),
    until({ name: "Yes" }),
  )
  await act("click", { target: { name: "Yes" } })
  await call("wait_for", { condition: { kind: "window", match: { title: app.title }, gone: true } })
  await eventually(async () => (await runWindows("tasklist.exe")).stdout).toMatch(/^(?![^]*doomed)[^]*taskmgr/)
})

it("plays a move in WineMine, which draws its own board, and changes its level", async () => {
  const { launch, act, steps, call } = await startModel()
  const key = "HKCU\\Software\\Microsoft\\WinMine"
  deleteAfterwards(key)
  // Its counters may be read from the picture, and its squares are not.
  expect(await launch("winemine", "WineMine")).not.toContain("Button")
  const shot = await call("screen_shot", { target: { windowTitle: "WineMine" } })
  const [x, y] = /shows the screen @(\d+),(\d+)/.exec(shot).slice(1).map(Number)
  const square = { x: x + 80, y: y + 150 }
  const look = async () => {
    const region = { left: square.x - 8, top: square.y - 8, right: square.x + 8, bottom: square.y + 8 }
    return readFileSync(/saved as (.*\.png)/.exec(await call("screen_shot", { region }))[1])
  }
  const game = await call("screen_read", { target: { windowTitle: "WineMine" } })
  const covered = await look()
  const basedOn = JSON.parse(/basedOn: (.*)/.exec(game)[1])
  await act("click", { basedOn, target: square })
  await eventually(look).not.toEqual(covered)

  await act("multi_action", { basedOn, steps: menu("Game", "Expert") })
  expect(await steps(menu("Game"))).toMatch(/"Expert" \[checked\]/)
  await steps(menu("Exit"))
  await inRegistry(key).toContain('"Mines"=dword:00000063')
})
