// Runs the helper's UI Automation code, and its checks for a locked session, an elevated app and a cloaked window, against stand-ins.
import { readFileSync, renameSync, writeFileSync } from "node:fs"
import { fileURLToPath } from "node:url"
import { expect, it } from "vitest"
import { launchSample } from "../../../scripts/rig/samples/launch.ts"
import type { InvokePattern, Step } from "../../../src/domain/desktop/protocol/steps.ts"
import { centre, click, drive, find, named, sharedHelper, type } from "./support/drive.ts"
import { installHelper, startHelper, uniqueName } from "./support/helper.ts"

const helper = sharedHelper(() => startHelper(installHelper(fileURLToPath(new URL("standIn", import.meta.url)))))

const stage = (scenario: object) => {
  writeFileSync(helper.inFolder("calls.log"), "")
  writeFileSync(helper.inFolder("scenario.tmp"), JSON.stringify(scenario))
  renameSync(helper.inFolder("scenario.tmp"), helper.inFolder("scenario.json"))
}
const calls = () => readFileSync(helper.inFolder("calls.log"), "utf8").split("\n").slice(0, -1)
const effects = () => calls().filter((call) => !/^(Children|FromHandle)/.test(call))

let lastId = 0
const node = (controlType: string, name: string, patterns: Array<string> = [], rest: object = {}) => ({
  id: ++lastId,
  type: controlType,
  name,
  patterns,
  ...rest,
})
const invoke = (name: string, pattern: InvokePattern, value?: number): Step => ({
  kind: "invoke",
  target: named(name),
  pattern,
  value,
})

/** A real window whose elements, as UI Automation tells it, are `children`. */
const open = async (children: Array<object>, options = {}) => {
  const app = await launchSample(options)
  const show = (children: Array<object>) =>
    stage({ tree: node("Window", app.title, [], { handle: app.windowId, children }) })
  show(children)
  return { ...app, ...(await drive(helper, app)), show }
}

it("reads types, values and states level by level, and never asks for a password", async () => {
  await using app = await open([
    node("Group", "Login", [], {
      infinite: true,
      children: [
        node("Edit", "User", ["value"], {
          value: "ada",
          focused: true,
          rect: { x: -1900, y: 5, width: 80, height: 20 },
        }),
        node("Edit", "Secret", ["value", "text"], { value: "hunter2", text: "hunter2", password: true }),
      ],
    }),
    node("TreeItem", "Leaf", ["expand-collapse"], { leaf: true }),
    node("Slider", "Zoom", ["range-value"], { position: 1.5 }),
  ])
  const snapshot = await app.read({ search: { text: "" } })
  expect(snapshot).toMatchObject({
    source: "uia",
    elements: [
      { controlType: "Group", depth: 0, rect: { width: 0 } },
      { controlType: "Edit", depth: 1, value: "ada", states: ["focused"], rect: { x: -1900, width: 80 } },
      { states: ["password"] },
      { patterns: [], states: [] },
      { value: "1.5" },
    ],
  })
  expect(JSON.stringify(snapshot)).not.toContain("hunter2")
  expect(effects()).toEqual([])
})

it("touches only its window, stops at the limit, and skips a branch that vanishes", async () => {
  const rows = Array.from({ length: 300 }, (_, index) => node("ListItem", `Row ${index}`))
  await using app = await open([
    node("Pane", "Going", [], { vanishes: true, children: [node("Text", "Lost")] }),
    ...rows,
  ])
  await using bystander = await launchSample({ x: 900 })
  const { cut, elements } = await app.read({ maxElements: 3 })
  expect([cut, elements.map((element) => element.name)]).toEqual(["elements", ["Going", "Row 0", "Row 1"]])
  expect(calls().length).toBeLessThan(10)
  expect(calls()).not.toContain(`FromHandle ${bystander.windowId}`)
})

it.for(["childrenMs", "valueMs"])(
  "returns the start of a window that is too slow to read whole (%s)",
  async (slowness) => {
    const fields = Array.from({ length: 400 }, (_, index) =>
      node("Edit", `Field ${index}`, ["value"], { value: "a", [slowness]: 100 }),
    )
    await using app = await open(fields)
    await app.read({ maxElements: 1 })
    const { cut, elements } = await helper.request("read", { window: { windowId: app.windowId } }, { timeoutMs: 6000 })
    expect([cut, elements[0]?.value]).toEqual(["time", "a"])
    expect(elements.map(({ name }) => name)).toEqual(fields.slice(0, elements.length).map(({ name }) => name))
  },
)

it("refuses a row's button once the row holds other data", async () => {
  const row = node("ListItem", "Invoice 7", [], { children: [node("Button", "Delete", ["invoke"])] })
  await using app = await open([row])
  const [seenRow, button] = (await app.read()).elements
  const deleting: Step = { kind: "click", target: { ...button, beside: [seenRow] } }
  await app.do(deleting)
  expect(effects()).toEqual(["Delete invoked"])
  app.show([{ ...row, name: "Invoice 31" }])
  await expect(app.do(deleting)).rejects.toMatchObject({
    _tag: "StaleObservation",
    detail: expect.stringContaining("Invoice 31"),
  })
  expect(effects()).toEqual([])
})

it("uses each pattern and reads it back", async () => {
  await using app = await open([
    node("Button", "Go", ["invoke"]),
    node("CheckBox", "Box", ["toggle"]),
    node("Edit", "Field", ["value"], { value: "a" }),
    node("TreeItem", "Branch", ["expand-collapse", "selection-item", "scroll-item", "invoke"], { offscreen: true }),
    node("Slider", "Zoom", ["range-value"], { position: 1 }),
    node("Pane", "Page", ["scroll"]),
  ])
  const { steps } = await app.act([
    click("Go"),
    click("Box"),
    type("Field", "b", "append"),
    click("Branch"),
    invoke("Branch", "removeFromSelection"),
    invoke("Branch", "expand"),
    invoke("Branch", "collapse"),
    invoke("Branch", "scrollIntoView"),
    invoke("Zoom", "setRangeValue", 2.5),
    { kind: "scroll", direction: "up", amount: 2 },
    { kind: "scroll", target: named("Page"), direction: "right", amount: 1, page: true },
  ])
  expect(steps).toEqual(
    [false, ...Array(10).fill(true)].map((confirmed) => ({ ok: true, delivered: "uia", confirmed })),
  )
  expect(effects()).toEqual([
    "Go invoked",
    "Box on=true",
    'Field value="ab"',
    "Branch selected=true",
    "Branch selected=false",
    "Branch open=true",
    "Branch open=false",
    "Branch offscreen=false",
    "Zoom position=2.5",
    "Page y=49",
    "Page y=48",
    "Page x=60",
  ])
})

it("reports a pattern that is missing, refused or without effect", async () => {
  await using app = await open([
    node("CheckBox", "Deaf", ["toggle"], { deaf: true }),
    node("Edit", "Short", ["value"], { value: "old", maxLength: 4 }),
    node("ListItem", "Row", ["selection-item"]),
    node("Document", "Page", ["text"], { text: "" }),
  ])
  const { steps } = await app.act(
    [
      click("Deaf"),
      { ...type("Short", "too long"), rollback: true },
      invoke("Row", "addToSelection"),
      invoke("Row", "toggle"),
      type("Page", "x"),
    ],
    { continueOnError: true },
  )
  expect(steps).toMatchObject([
    { error: { _tag: "NotApplied" } },
    { error: { _tag: "NotApplied" }, restored: true },
    { error: { _tag: "Unsupported" } },
    { error: { detail: 'ListItem "Row" does not support toggle. Its patterns: selection-item.' } },
    { error: { _tag: "NeedsRealInput" } },
  ])
})

it("reads text and tables through their patterns", async () => {
  const cells = [
    node("Text", "a"),
    node("Edit", "Row 1", ["value"], { value: "1" }),
    node("Text", "b"),
    node("Edit", "x", ["value"], { password: true }),
  ]
  await using app = await open([
    node("Document", "Page", ["text"], { text: "Hello there", selection: "lo" }),
    node("Table", "Grid", ["grid"], { headers: ["K", "V"], children: cells }),
  ])
  expect(await helper.request("readText", { window: app.window, target: named("Page"), maxLength: 5 })).toEqual({
    text: "Hello",
    truncated: true,
    selectionText: "lo",
  })
  expect(await helper.request("readTable", { window: app.window, target: named("Grid"), maxCells: 9 })).toEqual({
    rowCount: 2,
    columnCount: 2,
    columnHeaders: ["K", "V"],
    cells: [
      ["a", "1"],
      ["b", ""],
    ],
    truncated: false,
  })
})

it("reads on past an element that fails, and takes it for a password if it will not say", async () => {
  await using app = await open([
    node("Text", "Lost", [], { goneWhenCached: true }),
    node("Edit", "Mute", ["value"], { valueFails: true }),
    node("Edit", "Shy", ["value"], { value: "hunter2", flagsFail: true }),
  ])
  const { elements, source } = await app.read()
  expect([source, elements]).toMatchObject([
    "uia",
    [{ name: "Mute" }, { name: "Shy", enabled: true, states: ["password"] }],
  ])
  expect(elements.filter((element) => "value" in element)).toEqual([])
})

it("works classic controls by messages, because UI Automation would use the real mouse on them", async () => {
  await using app = await open([])
  const classic = await app.read({ accessibility: "win32" })
  const handleOf = (name: string, controlType?: string) => Number(find(classic, name, controlType).key.slice(1))
  app.show([
    node("TitleBar", "", [], { children: [node("MenuBar", "System")] }),
    node("CheckBox", "Subscribe", ["toggle"], { handle: handleOf("Subscribe") }),
    node("DataGrid", "Files", [], {
      handle: handleOf("Files"),
      children: [node("DataItem", "b.txt", ["selection-item"])],
    }),
    node("Text", "", [], {
      handle: handleOf("Ready", "Text"),
      children: [node("Hyperlink", "Help", ["invoke"], { rect: app.rects.status })],
    }),
  ])
  const { snapshot, steps } = await app.act([click("Subscribe"), click("b.txt"), click("Help")])
  expect(steps).toMatchObject(Array(3).fill({ ok: true, delivered: "posted" }))
  expect((await app.state()).values).toMatchObject({ subscribe: true, files: "b.txt" })
  expect([snapshot?.source, effects(), snapshot?.elements.some(({ name }) => name === "System")]).toEqual([
    "uia",
    [],
    false,
  ])
})

it("refuses an id that now belongs to another element, and never invokes for a right click", async () => {
  const button = node("Button", "Save", ["invoke"])
  await using app = await open([button])
  const target = find(await app.read(), "Save")
  app.show([{ ...button, name: "Delete", rect: app.rects.canvas }])
  await expect(app.do({ kind: "click", target })).rejects.toThrow('Button "Save" is now Button "Delete"')
  await app.do({ kind: "click", target: named("Delete"), button: "right" })
  await app.waitForEvent({ control: "canvas", action: "rightDown", screenX: centre(app.rects.canvas).x })
  expect(effects()).toEqual([])
})

it("returns from an invoke that waits on its dialog, drives the dialog, and invokes once", async () => {
  await using app = await open([node("MenuItem", "About", ["invoke"], { command: 117 })])
  expect(await app.act([click("About")])).toMatchObject({
    steps: [{ ok: true }],
    opened: [{ title: "Confirm" }],
    snapshot: { source: "win32" },
  })
  await app.do(click("OK"))
  await app.waitForEvent({ event: "dialogOk" })
  await expect.poll(async () => (await app.read()).source).toBe("uia")
  expect(effects()).toEqual(["About invoked"])
})

it("falls back to Win32 when UI Automation hangs, and remembers", async () => {
  await using app = await open([node("Pane", "Stuck", [], { hangs: true })])
  const quickly = (params: object) =>
    helper.request("read", { window: { windowId: app.windowId }, maxElements: 2, ...params }, { timeoutMs: 6000 })
  await expect(quickly({ accessibility: "uia" })).rejects.toMatchObject({ code: "UIA_FAILED" })
  const asked = calls().length
  expect(await quickly({})).toMatchObject({ source: "win32", note: expect.stringContaining("no answer") })
  expect(calls()).toHaveLength(asked)
})

it("names a locked, disconnected or secure desktop and an elevated app, and works again afterwards", async () => {
  await using app = await open([], { buttons: 1 })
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
  await using app = await open([], { buttons: 1 })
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
    { kind: "keys", chords: [{ modifiers: [], key: { char: "x" } }] },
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

it("knows a standard control under another class name, and serves it and the menu bar in a UI Automation tree", async () => {
  const app = await openOwnWindow("TForm", { controls: [{ className: "TForm" }] })
  const handle = Number(find(await app.read(), "", "Button").key.slice(1))
  const children = [
    node("MenuBar", "Application", [], { children: [node("MenuItem", "Edit", ["expand-collapse"])] }),
    node("Button", "Print", ["invoke"], { handle }),
  ]
  stage({ tree: node("Window", "", [], { handle: app.window.windowId, children }) })
  await app.act([click("Edit"), click("Copy"), click("Print")], { accessibility: "uia" })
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

it("refuses a row whose cells differ from those it is expected with", async () => {
  await using app = await open([
    node("ListItem", "svchost.exe", ["selection-item", "value"], { value: " 4012 |\t\u202a1 MB" }),
  ])
  const row = find(await app.read(), "svchost.exe")
  await expect(app.do({ kind: "click", target: { ...row, cells: "401 | 1 MB" } })).rejects.toMatchObject({
    code: "STALE_TREE",
  })
  await app.do({ kind: "click", target: { ...row, cells: "4012 | 1 MB" } })
  expect(effects()).toEqual(["svchost.exe selected=true"])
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

it("does not take an element for gone because its app has stopped answering UI Automation", async () => {
  const loading = node("Text", "Loading")
  await using app = await open([loading])
  const until = {
    kind: "element",
    window: { windowId: app.windowId },
    selector: { name: "Loading" },
    gone: true,
  } as const
  await app.read()
  app.show([{ ...loading, hangsAfter: 1 }])
  expect(await helper.request("wait", { until, timeoutMs: 2000 })).toMatchObject({ met: false })
})

it("takes a busy app for busy, not for one without UI Automation", async () => {
  await using app = await open([node("Text", "Loading")])
  await app.read()
  await app.do(click("Hang"), { accessibility: "win32", read: undefined })
  await app.waitForEvent({ control: "hang" })
  app.show([node("Text", "Loading", [], { hangs: true })])
  const until = {
    kind: "element",
    window: { windowId: app.windowId },
    selector: { name: "Loading" },
    gone: true,
  } as const
  await expect(helper.request("wait", { until, timeoutMs: 0 })).rejects.toMatchObject({ _tag: "AppHung" })
  app.resume()
  await app.state()
  app.show([node("Text", "Done")])
  expect(await app.read()).toMatchObject({ source: "uia", elements: [{ name: "Done" }] })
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

it("passes over an app whose UI Automation took the helper down", async () => {
  await using app = await open([node("Pane", "Bomb", [], { crashes: true })], { exeName: `c${uniqueName()}.exe` })
  void app.read()
  await helper.child.exited
  renameSync(helper.inFolder("ready.json"), helper.inFolder("ready.old"))
  await using next = await startHelper(helper.folder)
  expect(await (await drive(next, app)).read({ maxElements: 1 })).toMatchObject({
    source: "win32",
    note: expect.stringContaining("crashed"),
  })
})
