// What Wine cannot be: a locked session, an elevated app, a cloaked window. The C# in overlays/ gives those answers
// in place of Windows, and opens windows of odd kinds.
import { readFileSync, renameSync, writeFileSync } from "node:fs"
import { fileURLToPath } from "node:url"
import { expect, it } from "vitest"
import { launchSample } from "../../../scripts/rig/samples/launch.ts"
import type { Step } from "../../../src/domain/desktop/steps.ts"
import { centre, click, drive, find, sharedHelper } from "./support/drive.ts"
import { installHelper, startHelper, uniqueName } from "./support/helper.ts"

const helper = sharedHelper(() => startHelper(installHelper(fileURLToPath(new URL("overlays", import.meta.url)))))

const stage = (scenario: object) => {
  writeFileSync(helper.inFolder("calls.log"), "")
  writeFileSync(helper.inFolder("scenario.tmp"), JSON.stringify(scenario))
  renameSync(helper.inFolder("scenario.tmp"), helper.inFolder("scenario.json"))
}
const effects = () => readFileSync(helper.inFolder("calls.log"), "utf8").split("\n").slice(0, -1)

const open = async () => {
  const app = await launchSample({ buttons: 1 })
  stage({})
  return { ...app, ...(await drive(helper, app)) }
}

it("names a locked, disconnected or secure desktop and an elevated app, and works again afterwards", async () => {
  await using app = await open()
  for (const [scenario, error] of [
    [{ lockFlags: 0 }, { reason: "locked" }],
    [{ connectState: 4 }, { reason: "disconnected" }],
    [{ secureDesktop: true }, { reason: "secure" }],
    [{ appIntegrity: 0x3000 }, { _tag: "ElevatedTarget" }],
    [{ appIntegrity: -2 }, { _tag: "ElevatedTarget" }],
  ]) {
    stage(scenario)
    await expect(app.act([click("Button 1")])).rejects.toMatchObject(error)
    await expect(app.read()).rejects.toMatchObject(error)
    await expect(
      helper.request("input", { steps: [{ kind: "click", at: centre(app.window.rect) }] }),
    ).rejects.toMatchObject(error)
  }
  stage({})
  await app.do(click("Button 1"))
  await app.state()
  expect(app.clicks()).toEqual(["button1"])
})

it("neither lists nor finds a cloaked window", async () => {
  await using app = await open()
  const listed = async () => (await helper.request("windows", {})).windows.map(({ windowId }) => windowId)
  expect(await listed()).toContain(app.windowId)
  stage({ cloaked: app.windowId })
  expect(await listed()).not.toContain(app.windowId)
  await expect(helper.request("window", { window: { title: app.title } })).rejects.toMatchObject({ _tag: "NotFound" })
})

it("leaves a window's invisible borders out of its rectangle, its picture and a move", async () => {
  await using app = await launchSample({ buttons: 1 })
  stage({ invisibleBorder: 7 })
  const { window, do: step } = await drive(helper, app, { accessibility: "win32" })
  const { x, y, width, height } = app.rects.window
  expect(window.rect).toEqual({ x: x + 7, y, width: width - 14, height: height - 7 })
  expect(await helper.request("capture", { window: { windowId: app.windowId } })).toMatchObject({ rect: window.rect })
  await step({ kind: "window", action: "move", x: 300, y: 200 })
  expect((await app.state()).rects.window).toEqual({ x: 293, y: 200, width, height })
})

const openOwnWindow = async (className: string, more: object = {}) => {
  const title = uniqueName()
  stage({ menuWindow: title, className, ...more })
  const { window } = await helper.request("wait", { until: { kind: "window", window: { title } }, timeoutMs: 30_000 })
  return drive(helper, window!, { accessibility: "win32" })
}

it("posts nothing to a toolkit that would drop it, and uses real input when allowed", async () => {
  const app = await openOwnWindow("Chrome_WidgetWin_1")
  const press: Step = { kind: "click", target: centre(app.window.rect) }
  for (const step of [
    press,
    { kind: "type", text: "x", mode: "insert" },
    { kind: "key", chord: { modifiers: [], key: { char: "x" } } },
  ] as const) {
    await expect(app.do(step)).rejects.toMatchObject({
      _tag: "NeedsRealInput",
      detail: expect.stringContaining("Chromium"),
    })
  }
  expect(await app.do(press, { input: "fallback" })).toMatchObject({ delivered: "hardware" })
  await expect.poll(effects).toEqual([`input ${0x201}`])
  await app.do({ kind: "window", action: "close" })
})

it("knows a standard control under another class name", async () => {
  const app = await openOwnWindow("TForm", { controls: [{ className: "TForm" }] })
  const button = { kind: "click", target: find(await app.read(), "", "Button") } as const
  await app.act([click("Edit"), click("Copy"), button])
  await expect.poll(effects).toEqual(["command 11", "command 7"])
  await app.do({ kind: "window", action: "close" })
})

it("refuses a row without text once another has taken its place", async () => {
  const [ownerDrawn, add, remove] = [0x10, 0x180, 0x182]
  const app = await openOwnWindow("Rows", {
    controls: [{ className: "ListBox", style: ownerDrawn, messages: [11, 22].map((l) => ({ number: add, l })) }],
  })
  const { elements } = await app.read()
  const [list, row] = ["List", "ListItem"].map((type) => elements.find(({ controlType }) => controlType === type)!)
  expect(await app.do({ kind: "click", target: row })).toMatchObject({ confirmed: true })
  stage({ handle: Number(list.key.slice(1)), messages: [{ number: remove }] })
  await expect(app.do({ kind: "click", target: row })).rejects.toMatchObject({ code: "STALE_TREE" })
  await app.do({ kind: "window", action: "close" })
})

it("lists every choice of a combo box whose list is always shown, and names a document's close button", async () => {
  const [simple, add, closeCommand] = [1, 0x143, 0xf060]
  const fonts = Array.from({ length: 30 }, (_, index) => `Font ${index}`)
  const controls = [{ className: "ComboBox", style: simple, messages: fonts.map((text) => ({ number: add, text })) }]
  const app = await openOwnWindow("Fonts", { controls, picture: closeCommand })
  const { snapshot } = await app.act([click("Font 29")])
  expect(find(snapshot, "", "ComboBox")).toMatchObject({ value: "Font 29", patterns: ["value"] })
  expect(find(snapshot, "Close document").automationId).toBe(String(closeCommand))
  await app.do({ kind: "window", action: "close" })
})

it("does not press, by its position, a button inside a disabled panel", async () => {
  const disabled = 0x08000000
  const app = await openOwnWindow("Panel", {
    controls: [{ className: "Static", style: disabled, controls: [{ className: "Button", text: "Erase" }] }],
  })
  await expect(app.do({ kind: "click", target: centre(find(await app.read(), "Erase").rect) })).rejects.toThrow(
    "is disabled",
  )
  await app.do({ kind: "window", action: "close" })
})

it("reports a busy clipboard instead of reading it as empty", async () => {
  stage({ holdClipboard: true })
  await helper.request("status", {})
  await expect.poll(effects).toEqual(["clipboard held"])
  await expect(helper.request("clipboardGet", {})).rejects.toThrow("another program holds it")
  stage({})
})

it("drives a menu bar in the background, and a menu that is on the screen", async () => {
  const app = await openOwnWindow("Menus")
  const { snapshot } = await app.act([click("Edit")])
  expect(snapshot?.elements.slice(2)).toMatchObject([
    { name: "Copy", value: "Ctrl+C" },
    { name: "Paste", enabled: false },
    { name: "More" },
  ])
  await app.act([click("More"), click("Cut & wrap")])
  expect((await app.read()).elements).toHaveLength(2)

  const popup = await app.act([{ kind: "click", target: centre(app.window.rect), button: "right" }])
  expect(popup.snapshot?.elements.slice(0, 2)).toMatchObject([{ controlType: "Menu" }, { name: "Copy" }])
  expect((await app.act([click("More"), click("Cut & wrap")])).steps).toMatchObject([{ ok: true }, { ok: true }])
  await expect.poll(effects).toEqual(["command 21", "command 21"])
})
