import { expect, it } from "vitest"
import { launchSample, launchWinFormsSample } from "../../../scripts/rig/samples/launch.ts"
import type { Step } from "../../../src/domain/desktop/steps.ts"
import { centre, click, drive, find, named, press, sharedHelper, type } from "./support/drive.ts"

const helper = sharedHelper()
const open = async (options = {}) => {
  const app = await launchSample(options)
  return { ...app, ...(await drive(helper, app, { accessibility: "win32" })) }
}
const canvas = { selector: { automationId: "114" } }
const errorsOf = (steps: ReadonlyArray<{ ok: boolean; error?: { _tag: string } }>) =>
  steps.map((step) => step.error?._tag)

it("fills in every kind of control in one batch, taking neither the focus nor the pointer", async () => {
  await using app = await open()
  await using front = await open({ x: 300, y: 200, buttons: 20 })
  await front.do({ kind: "window", action: "activate" })
  const before = await front.state()
  const { snapshot, steps } = await app.act([
    type("Name", "Zoë 你好"),
    type("Name", " 😀", "append"),
    click("Subscribe"),
    click("Large"),
    click("Blue"),
    click("Mango"),
    click("b.txt"),
    { kind: "invoke", target: named("Documents"), pattern: "expand" },
    click("Letters"),
    click("Advanced"),
    { kind: "invoke", target: named("Volume"), pattern: "setRangeValue", value: 7 },
    click("Submit"),
  ])
  expect(steps).toEqual([
    ...Array(11).fill({ ok: true, delivered: "posted", confirmed: true }),
    { ok: true, delivered: "posted", confirmed: false },
  ])
  expect((await app.state()).values).toMatchObject({
    name: "Zoë 你好 😀",
    subscribe: true,
    small: false,
    large: true,
    colour: "Blue",
    fruit: "Mango",
    files: "b.txt",
    folders: "Letters",
    tabs: 1,
    volume: 7,
  })
  const told = new Set(app.events("change").map((event) => event.control))
  expect([...told]).toEqual(["name", "subscribe", "large", "colour", "fruit", "files", "folders", "tabs", "volume"])
  expect(find(snapshot, "Submitted: Zoë 你好 😀", "Text")).toBeDefined()
  expect(await front.state()).toMatchObject({ foreground: true, cursor: before.cursor })
})

it("drives a Windows Forms window", async () => {
  await using app = await launchWinFormsSample()
  const form = await drive(helper, app)
  const { snapshot, steps } = await form.act([
    type("Name", "Ada"),
    click("Subscribe"),
    { kind: "click", target: { selector: { automationId: "submit" } } },
  ])
  expect(errorsOf(steps)).toEqual([undefined, undefined, undefined])
  expect((await app.state()).values).toMatchObject({ subscribe: true, status: "Submitted: Ada" })
  expect(find(snapshot, "Subscribe").states).toContain("checked")
})

it("makes no double click of two real clicks at one place", async () => {
  await using app = await open()
  const once = { kind: "click", target: canvas }
  await app.act([once, once, { ...once, count: 2 }], { input: "real" })
  await app.state()
  const presses = app.events("mouse").flatMap(({ action }) => (/Down|Double/.test(action) ? [action] : []))
  expect(presses).toEqual(["leftDown", "leftDown", "leftDown", "leftDouble"])
})

it("posts each kind of click to the child under the point, in its own coordinates", async () => {
  await using app = await open()
  const at = { x: app.rects.canvas.x + 30, y: app.rects.canvas.y + 20 }
  await app.act([
    { kind: "click", target: at, count: 2 },
    { kind: "click", target: at, button: "middle" },
  ])
  await app.state()
  const presses = app.events("mouse").filter((event) => event.action !== "move")
  expect(presses.map((event) => event.action)).toEqual([
    "leftDown",
    "leftUp",
    "leftDouble",
    "leftUp",
    "middleDown",
    "middleUp",
  ])
  for (const event of presses) expect(event).toMatchObject({ control: "canvas", screenX: at.x, screenY: at.y })
})

it("keeps negative coordinates signed, and follows a window that moved", async () => {
  await using app = await open()
  const seen = { x: app.rects.notes.x + 10, y: app.rects.notes.y + 10 }
  const steps: Array<Step> = [
    { kind: "window", action: "move", x: app.window.rect.x - 300, y: app.window.rect.y },
    { kind: "move", target: seen },
  ]
  expect(errorsOf((await app.act(steps)).steps)).toEqual([undefined, undefined])
  await app.waitForEvent({ event: "mouse", control: "notes", screenX: seen.x - 300, screenY: seen.y })
})

it("scrolls the way it was told, on both axes", async () => {
  await using app = await open()
  const scroll = (direction: "up" | "down" | "left" | "right", amount: number, page = false): Step => ({
    kind: "scroll",
    target: canvas,
    direction,
    amount,
    page,
  })
  await app.act([scroll("down", 2, true), scroll("up", 3), scroll("right", 5), scroll("left", 1)])
  expect((await app.state()).values.canvas).toEqual({ x: 40, y: 170 })
  await app.act([scroll("up", 1), scroll("right", 1)], { input: "real" })
  expect((await app.state()).values.canvas).toEqual({ x: 70, y: 140 })
})

it("refuses a chord in the background with no stray letter, and sends it for real when allowed", async () => {
  await using app = await open()
  await expect(app.do(press("b", "ctrl"))).rejects.toMatchObject({ _tag: "NeedsRealInput" })
  await expect(app.do({ kind: "click", target: canvas, modifiers: ["shift"] })).rejects.toMatchObject({
    _tag: "NeedsRealInput",
  })
  await app.state()
  expect([...app.events("keyDown"), ...app.events("char")]).toEqual([])
  expect(await app.do(press("s", "ctrl"), { input: "fallback" })).toMatchObject({ delivered: "hardware" })
  expect((await app.state()).values).toMatchObject({ status: "Saved", name: "" })
})

it("sends plain keys and punctuation to the field last typed in", async () => {
  await using app = await open()
  const left = 0x25
  await app.act([
    type("Notes", "ab"),
    press("."),
    press("-"),
    press("Left"),
    press("Backspace"),
    { kind: "type", text: "+", mode: "insert" },
  ])
  expect((await app.state()).values.notes).toBe("ab+-")
  expect(app.events("keyDown")[0]).toMatchObject({ control: "notes", key: left, extended: true })
})

it("types a long text exactly with the real keyboard, after raising the window", async () => {
  await using app = await open()
  await using front = await open({ x: 150, y: 150 })
  await front.do({ kind: "window", action: "activate" })
  const text = "The quick brown fox, 你好 😀, jumps.\nOver the lazy dog! ".repeat(3)
  await app.do(type("Notes", "old"))
  expect(await app.do(type("Notes", text), { input: "real" })).toEqual({
    ok: true,
    delivered: "hardware",
    confirmed: true,
  })
  expect((await app.state()).values.notes).toBe(text.replaceAll("\n", "\r\n"))
  await front.state()
  expect(front.events("char")).toEqual([])
})

it("clicks with modifiers and drags with the real mouse", async () => {
  await using app = await open()
  const from = centre(app.rects.canvas)
  await app.act(
    [
      { kind: "click", target: from, modifiers: ["ctrl"] },
      { kind: "drag", target: from, to: { x: from.x - 40, y: from.y } },
    ],
    { input: "real" },
  )
  await app.state()
  const [leftButton, ctrl] = [1, 8]
  const presses = app.events("mouse").filter((event) => event.action !== "move")
  expect(presses[0]).toMatchObject({ action: "leftDown", screenX: from.x, screenY: from.y, keys: leftButton | ctrl })
  expect(presses[3]).toMatchObject({ action: "leftUp", screenX: from.x - 40, keys: 0 })
})

it("keeps a modifier down for a click that has just brought the pointer into the window", async () => {
  await using app = await open()
  const rounds = 30
  for (let round = 0; round < rounds; round++) {
    await helper.request("input", { steps: [{ kind: "move", at: { x: 10, y: 10 } }] })
    await app.act([{ kind: "click", target: canvas, modifiers: ["ctrl"] }], { input: "real", read: undefined })
    await app.state()
  }
  const releases = app.events("mouse").filter((event) => event.action === "leftUp")
  expect(releases.map((event) => event.keys)).toEqual(Array(rounds).fill(8))
})

it("reports a field that took other text, and puts the old value back", async () => {
  await using app = await open()
  const { steps } = await app.act(
    [
      type("Digits", "12"),
      { ...type("Digits", "9876543"), rollback: true },
      type("Read only", "x"),
      click("Disabled"),
      type("Name", "a\nb"),
    ],
    { continueOnError: true },
  )
  expect(errorsOf(steps)).toEqual([undefined, "NotApplied", "Unsupported", "Unsupported", "Unsupported"])
  expect(steps[1]).toMatchObject({ restored: true })
  expect(JSON.stringify(steps)).not.toContain("98765")
  expect((await app.state()).values.digits).toBe("12")
})

it("does not confirm inserted text that was cut short, though the field held the same text before", async () => {
  await using app = await open()
  const twice = (text: string) => [type("Digits", text), type("Digits", text, "insert")]
  const { steps } = await app.act([...twice("12"), ...twice("123"), ...twice("11")], { continueOnError: true })
  expect(errorsOf(steps).filter((_, index) => index % 2 === 1)).toEqual([undefined, "NotApplied", undefined])
})

it("checks each step's own target, and stops at the first that changed", async () => {
  await using app = await open()
  const snapshot = await app.read()
  const target: Step = { kind: "click", target: find(snapshot, "Target") }
  const box: Step = { kind: "click", target: find(snapshot, "Subscribe") }
  expect(errorsOf((await app.act([target, click("Rename target"), target, click("Submit")])).steps)).toEqual([
    undefined,
    undefined,
    "StaleObservation",
  ])
  expect(errorsOf((await app.act([box, box])).steps)).toEqual([undefined, "StaleObservation"])
  await app.do(click("Remove target"))
  await expect(app.do(target)).rejects.toMatchObject({ reason: "element", detail: 'Button "Target" is gone' })
  expect(app.clicks()).toEqual(["target", "rename", "subscribe", "remove"])
})

it("refuses another process, a closed window, and an element of another window", async () => {
  await using app = await open()
  await using other = await open({ x: 900 })
  await expect(app.act([click("Submit")], { window: { ...app.window, startedAt: "1" } })).rejects.toMatchObject({
    _tag: "ProcessChanged",
  })
  await expect(app.do({ kind: "click", target: find(await other.read(), "Submit") })).rejects.toMatchObject({
    reason: "element",
  })
  expect(await other.act([{ kind: "window", action: "close" }])).toMatchObject({
    closed: true,
    steps: [{ confirmed: true }],
  })
  await expect(other.act([click("Submit")])).rejects.toMatchObject({ _tag: "StaleObservation", reason: "window" })
  expect([...app.clicks(), ...other.clicks()]).toEqual([])
})

it("checks the pixels round a point and ignores changes elsewhere", async () => {
  await using app = await open()
  const { frame } = await app.read({ keepFrame: true })
  const at = { x: app.rects.notes.x + 20, y: app.rects.notes.y + 20, frame }
  await app.act([type("Name", "elsewhere"), click("Subscribe")])
  await app.do({ kind: "click", target: at })
  await app.do({ kind: "click", target: at })
  await app.do(type("Notes", "WWWWWWWWWW\n".repeat(4)))
  await app.state()
  await expect(app.do({ kind: "click", target: at })).rejects.toMatchObject({ code: "STALE_PIXELS" })
  await expect(app.do({ kind: "click", target: { x: 5, y: 5 } })).rejects.toThrow("outside the window")
})

it("picks by whole name only, and lists what else fits", async () => {
  await using app = await open()
  await expect(app.do(click("dialog"))).rejects.toThrow('in part: Button "Open dialog"')
  await expect(app.do({ kind: "click", target: { selector: { controlType: "RadioButton" } } })).rejects.toMatchObject({
    _tag: "Ambiguous",
    matches: { length: 2 },
  })
  expect(app.clicks()).toEqual([])
})

it("brings the next step's element along with each step, also from a dialog that the step opens", async () => {
  await using app = await open()
  helper.requests.length = 0
  const { steps } = await app.act([click("Submit"), click("Subscribe"), type("Name", "Ann"), click("Submit")])
  expect(errorsOf(steps)).toEqual(Array(4).fill(undefined))
  expect(helper.requests.filter((op) => op === "find")).toHaveLength(1)
  expect((await app.state()).values).toMatchObject({ subscribe: true, name: "Ann" })
  const answered = await app.act([click("Open dialog"), click("OK")])
  expect([errorsOf(answered.steps), answered.snapshot?.popups]).toEqual([[undefined, undefined], []])
})

it("names a dialog that opens, keeps the window behind it out of reach, and drives it", async () => {
  await using app = await open()
  const submit = find(await app.read(), "Submit")
  const { opened, openedSnapshots } = await app.act([click("Open dialog")])
  expect(opened).toMatchObject([{ title: "Confirm", kind: "dialog", ownerId: app.windowId }])
  expect(find(openedSnapshots?.[0], "Are you sure?", "Text")).toBeDefined()
  await expect(app.do({ kind: "click", target: submit })).rejects.toThrow('the dialog "Confirm"')
  await app.act([click("Cancel"), click("Open dialog"), click("OK")])
  await app.waitForEvent({ event: "dialogOk" })
  expect(
    app
      .events()
      .map(({ event }) => event)
      .filter((event) => event.startsWith("dialog")),
  ).toEqual(["dialogCancel", "dialogOk"])
})

it("opens a context menu by a right click without pressing the button, and drives it by keys", async () => {
  await using app = await open()
  const { opened } = await app.act([{ kind: "click", target: named("Submit"), button: "right" }])
  expect(opened).toMatchObject([{ kind: "menu" }])
  await app.act([press("Down"), press("Enter")])
  await app.waitForEvent({ event: "click" })
  expect(app.clicks()).toEqual(["refresh"])
})

it("controls the window, and reads each change back", async () => {
  await using app = await open()
  const after = async (step: Omit<Extract<Step, { kind: "window" }>, "kind">) =>
    (await app.act([{ kind: "window", ...step }])).snapshot?.window
  expect(await after({ action: "resize", width: 500, height: 400 })).toMatchObject({
    rect: { width: 500, height: 400 },
  })
  await expect(app.do({ kind: "click", target: centre(app.rects.name) })).rejects.toThrow("resized")
  expect(await after({ action: "maximize" })).toMatchObject({ maximized: true })
  expect(await after({ action: "restore" })).toMatchObject({ maximized: false })
  expect(await after({ action: "minimize" })).toMatchObject({ minimized: true })
  await expect(helper.request("capture", { window: { windowId: app.windowId } })).rejects.toThrow("minimised")
  expect(await after({ action: "activate" })).toMatchObject({ minimized: false, foreground: true })
})

it("names a hung app within the deadline, serves others meanwhile, and recovers", async () => {
  await using app = await open()
  const hanging = await helper.request("act", {
    window: app.window,
    input: "background",
    steps: [click("Hang")],
    accessibility: "win32",
  })
  expect(hanging.steps).toMatchObject([{ ok: true, confirmed: false }])
  await app.waitForEvent({ control: "hang" })
  const stuck = helper.request(
    "act",
    { window: app.window, input: "background", steps: [click("Submit")] },
    { timeoutMs: 2000 },
  )
  const refusal = expect(stuck).rejects.toMatchObject({ _tag: "AppHung" })
  expect((await helper.request("windows", {})).windows.map((window) => window.title)).toContain(app.title)
  await refusal
  app.resume()
  await app.state()
  await app.do(click("Subscribe"))
  expect(app.clicks()).toEqual(["hang", "subscribe"])
})
