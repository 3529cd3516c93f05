// What the tools promise on any Desktop. Each outcome is judged by what the sample app says it received.
import { readFileSync } from "node:fs"
import { imageMeta } from "image-meta"
import { expect, it, onTestFinished } from "vitest"
import { centreOf } from "../../src/domain/desktop/geometry.ts"
import { drive, elementIn, idIn } from "./driver.ts"

/** `pointsAreReal` says that nothing but the real mouse and keyboard can click a point or press a key. */
const windows = { app: "sample", program: "sample.exe", separator: "\\", textArea: "Edit", pointsAreReal: false }

/** `setUp` gives a test `{ desktop, config, launchSample }`; `desktop` is the Layer under test. */
export const desktopContract = (setUp, system = windows) => {
  const forPoints = system.pointsAreReal ? { config: { focusFallback: "allow" } } : {}
  const start = async ({ config, sample, ...options } = {}) => {
    const bench = await setUp()
    const open = async (options) => {
      const app = await bench.launchSample(options)
      onTestFinished(() => app.close())
      return app
    }
    const app = await open(sample)
    const connect = () => drive(bench.desktop, { ...options, config: { ...bench.config, ...config } })
    const driver = connect()
    const read = (input, caller) => driver.call("screen_read", { target: { windowId: app.windowId }, ...input }, caller)
    const values = async () => (await app.state()).values
    const clicks = async () => (await app.state(), app.clicks())
    const seen = await read()
    return { ...driver, app, open, connect, read, values, clicks, seen, basedOn: seen.basedOn }
  }

  it("lists and reads a window, with values, states and the app's own rectangles", async () => {
    const { call, app, seen, read } = await start()
    const { apps } = await call("app_list")
    expect(apps.find(({ processId }) => processId === app.pid)).toMatchObject({
      name: system.app,
      windows: [{ title: app.title }],
    })
    expect(elementIn(seen, "Submit").rect).toEqual(app.rects.submit)
    expect(elementIn(seen, "Read only", "Edit")).toMatchObject({ value: "Fixed 你好", states: ["readonly"] })
    expect(seen.shown).toMatch(/"Disabled"[^,\n]*\[disabled\]/)
    expect(seen.pixels.map(({ color }) => color)).toContain("rgb(0, 120, 215)")
    expect(idIn(await read({ target: { windowTitle: app.title.toUpperCase() } }), "Submit")).toBe(idIn(seen, "Submit"))
    expect((await call("display_list")).displays).toMatchObject([{ index: 0, primary: true }])
  })

  it("fills in a form from one read, in the background, and says what changed", async () => {
    const { call, app, open, seen, basedOn, values, asked } = await start()
    await open({ x: 900 })
    const before = await app.state()
    const typed = await call("type", { basedOn, elementId: idIn(seen, "Name", "Edit"), text: "Zoë 你好 😀" })
    expect(typed).toMatchObject({
      confirmed: true,
      restored: false,
      changes: { changed: expect.arrayContaining([expect.objectContaining({ was: { value: "" } })]) },
    })
    const appended = await call("type", {
      basedOn: typed.basedOn,
      name: "name",
      controlType: "Edit",
      text: "!",
      mode: "append",
    })
    const clicked = await call("click", { basedOn: appended.basedOn, target: { elementId: idIn(seen, "Submit") } })
    expect(await values()).toMatchObject({ name: "Zoë 你好 😀!", status: "Submitted: Zoë 你好 😀!" })
    expect(clicked.changes.changed.map(({ was }) => was.name)).toContain("Ready")
    expect(clicked.shown).toMatch(/~ e\d+ Text "Submitted: Zoë 你好 😀!"/)
    expect(asked.at(-1).act).toBe(`click the Button "Submit" in "${app.title}" (${system.program})`)
    expect((await app.state()).cursor).toEqual(before.cursor)
  })

  it("keeps a password out of every result, question and audit record", async () => {
    const { call, read, basedOn, values, asked, records, refusal } = await start()
    const field = { name: "Password", controlType: "Edit" }
    const results = [
      await call("type", { basedOn, ...field, text: "hunter2" }),
      await read(),
      await read({ search: "hunter" }),
    ]
    const error = await refusal("read_text", { basedOn, ...field })
    expect((await values()).password).toBe("hunter2")
    expect(results[2].elements).toEqual([])
    expect(JSON.stringify([results, asked, records, error.message])).not.toContain("hunter2")
  })

  it("refuses an element that was renamed or removed since it was read, and follows one that moved", async () => {
    const { call, refusal, seen, basedOn, clicks } = await start()
    const target = { elementId: idIn(seen, "Target") }
    await call("click", { basedOn, target: { name: "Move target" } })
    await call("click", { basedOn, target })
    expect((await refusal("click", { basedOn, target: centreOf(elementIn(seen, "Target").rect) }))._tag).toBe(
      "StaleObservation",
    )
    const renamed = await call("click", { basedOn, target: { name: "Rename target" } })
    expect((await refusal("click", { basedOn, target })).code).toBe("STALE_TREE")
    const removed = await call("click", { basedOn: renamed.basedOn, target: { name: "Remove target" } })
    expect(removed.changes.removed).toMatchObject([target])
    expect((await refusal("click", { basedOn: renamed.basedOn, target })).code).toBe("STALE_TREE")
    expect(await clicks()).toEqual(["move", "target", "rename", "remove"])
  })

  it("refuses what cannot work, and sends nothing", async () => {
    const { call, refusal, app, basedOn, clicks } = await start({ config: { focusFallback: "never" } })
    expect((await refusal("click", { basedOn, target: { name: "Disabled" } })).code).toBe("UNSUPPORTED")
    expect((await refusal("type", { basedOn, name: "Read only", controlType: "Edit", text: "x" })).code).toBe(
      "UNSUPPORTED",
    )
    expect((await refusal("invoke", { basedOn, name: "Submit", pattern: "expand" })).message).toMatch(/Button/)
    expect((await refusal("click", { basedOn, target: { name: "Nowhere" } })).code).toBe("NOT_FOUND")
    expect((await refusal("click", { basedOn, target: { controlType: "Button" } })).message).toMatch(
      /e\d+ Button "Submit".*e\d+ Button "Disabled"/,
    )
    expect((await refusal("key", { basedOn, keys: "Ctrl+B" })).message).toContain("focusFallback")
    const dragAndDrop = { basedOn, target: { name: "Submit" }, drag: { toElementId: { name: "Target" } } }
    expect((await refusal("move", dragAndDrop)).code).toBe("NEEDS_REAL_INPUT")
    expect(await clicks()).toEqual([])
    expect(app.events("char")).toEqual([])
    await app.close()
    await call("wait_for", { condition: { kind: "window", target: { windowId: app.windowId }, gone: true } })
    expect((await refusal("click", { basedOn, target: { name: "Submit" } })).code).toBe("STALE_IDENTITY")
  })

  it("clicks and drags on the exact pixel, with each button", async () => {
    const { call, app, basedOn } = await start(forPoints)
    const at = (dx, dy) => ({ x: app.rects.canvas.x + dx, y: app.rects.canvas.y + dy })
    const mouse = (action, { x, y }) => expect.objectContaining({ control: "canvas", action, screenX: x, screenY: y })
    const single = await call("click", { basedOn, target: at(20, 30) })
    await call("click", { basedOn, target: at(21, 31), count: 2 })
    await call("click", { basedOn, target: at(22, 32), button: "middle" })
    await call("move", { basedOn, target: at(23, 33), drag: { toX: at(90, 40).x, toY: at(90, 40).y } })
    await app.state()
    expect(single.delivered).toBe(system.pointsAreReal ? "hardware" : "posted")
    expect(single.shown).toContain(`Sent${system.pointsAreReal ? " as real input" : ""}, not confirmed`)
    expect(app.events("mouse")).toEqual(
      expect.arrayContaining([
        mouse("leftDown", at(20, 30)),
        mouse("leftDouble", at(21, 31)),
        mouse("middleDown", at(22, 32)),
        mouse("leftDown", at(23, 33)),
        mouse("leftUp", at(90, 40)),
      ]),
    )
  })

  it("scrolls the way it is told, toggles, selects, sets a range and reads text and tables", async () => {
    const { call, app, seen, basedOn, values } = await start()
    const elementId = seen.elements.find(
      ({ rect }) => JSON.stringify(rect) === JSON.stringify(app.rects.canvas),
    ).elementId
    await call("scroll", { basedOn, elementId, direction: "page-down", amount: 2 })
    await call("scroll", { basedOn, elementId, direction: "right" })
    const { canvas } = await values()
    await call("scroll", { basedOn, elementId, direction: "up", amount: 1 })
    expect(Math.min(canvas.x, canvas.y)).toBeGreaterThan(0)
    expect((await values()).canvas.y).toBeLessThan(canvas.y)
    expect((await call("invoke", { basedOn, name: "Subscribe", pattern: "toggle" })).confirmed).toBe(true)
    await call("click", { basedOn, target: { name: "Cherry" }, selectionMode: "select" })
    await call("invoke", { basedOn, controlType: "Slider", pattern: "setRangeValue", value: 40 })
    await call("type", {
      basedOn,
      elementId: { name: "Notes", controlType: system.textArea },
      text: `one\r\n${"two ".repeat(400)}`,
    })
    expect(await values()).toMatchObject({ subscribe: true, fruit: "Cherry", volume: 40 })
    expect((await call("read_text", { basedOn, name: "Notes", controlType: system.textArea })).text).toBe(
      `one\r\n${"two ".repeat(400)}`,
    )
    const grid = seen.elements.find(({ patterns }) => patterns.includes("grid")).elementId
    expect(await call("read_table", { basedOn, elementId: grid, firstRow: 1 })).toMatchObject({
      rowCount: 3,
      columnHeaders: ["File"],
      cells: [["b.txt"], ["c.txt"]],
    })
  })

  it("uses real input when allowed: a chord, a modifier click and the pointer", async () => {
    const { call, app, open, basedOn, values } = await start({
      config: { focusFallback: "allow", allowHardwareInput: true },
    })
    await open({ x: 300 })
    expect((await call("key", { basedOn, keys: "Ctrl+S" })).delivered).toBe("hardware")
    const point = centreOf(app.rects.canvas)
    // Wine takes its modifier state from X again when the pointer enters a window, so let that happen first.
    await call("move", { basedOn, target: point, hardware: true })
    await app.state()
    await call("click", { basedOn, target: point, modifiers: ["ctrl"], hardware: true })
    await call("type", { basedOn, name: "Name", controlType: "Edit", text: "a.b-c 好", hardware: true })
    await call("move", { basedOn, target: point, hardware: true })
    expect(await call("cursor_location")).toMatchObject(point)
    expect(await values()).toMatchObject({ status: "Saved", name: "a.b-c 好" })
    expect(app.events("mouse")).toContainEqual(
      expect.objectContaining({ action: "leftDown", keys: 9, screenX: point.x, screenY: point.y }),
    )
  })

  it("returns a dialog that it opened ready to drive, and then the window behind it", async () => {
    const { call, refusal, app, seen, basedOn } = await start()
    const {
      opened: [{ reading }],
      shown,
    } = await call("click", { basedOn, target: { name: "Open dialog" } })
    const inDialog = { observationId: reading.observationId, windowId: reading.window.windowId }
    expect(shown).toContain("It opened a dialog")
    expect(shown).toContain(`:\nbasedOn: ${JSON.stringify(inDialog)}`)
    expect((await refusal("click", { basedOn, target: { elementId: idIn(reading, "OK") } })).message).toContain(
      reading.observationId,
    )
    expect(await refusal("click", { basedOn, target: { elementId: idIn(seen, "Submit") } })).toMatchObject({
      _tag: "StaleObservation",
      detail: expect.stringContaining("Confirm"),
    })
    const answered = await call("click", { basedOn: inDialog, target: { elementId: idIn(reading, "OK") } })
    expect(answered).toMatchObject({ closed: true, owner: { window: { windowId: app.windowId, enabled: true } } })
    await app.state()
    expect(app.events("dialogOk")).toHaveLength(1)
  })

  it("names a context menu that it opened, which keys can drive", async () => {
    const { call, app, basedOn, clicks } = await start(forPoints)
    const menu = await call("click", { basedOn, target: centreOf(app.rects.canvas), button: "right" })
    expect(menu.shown).toMatch(/\+ e\d+ Menu[^]*It opened a menu/)
    await call("multi_action", {
      basedOn: menu.basedOn,
      steps: [
        { kind: "key", keys: "Down" },
        { kind: "key", keys: "Enter" },
      ],
    })
    expect(await clicks()).toEqual(["refresh"])
  })

  it("runs a batch under one approval, through a dialog, and is not ok when a step fails", async () => {
    const { call, app, seen, basedOn, values, asked } = await start()
    const subscribe = { kind: "click", elementId: idIn(seen, "Subscribe") }
    const batch = await call("multi_action", {
      basedOn,
      steps: [
        { kind: "type", elementId: idIn(seen, "Name", "Edit"), text: "Ann" },
        subscribe,
        subscribe,
        subscribe,
        { kind: "click", name: "Open dialog" },
        { kind: "wait_for", condition: { kind: "window", match: { title: "Confirm" } } },
        { kind: "click", name: "Cancel" },
        { kind: "wait_for", condition: { kind: "window", match: { title: "Confirm" }, gone: true } },
        { kind: "click", name: "Rename target" },
        { kind: "wait_for", condition: { kind: "element", match: { name: "delete every" } } },
        { kind: "click", elementId: idIn(seen, "Target") },
        { kind: "click", name: "Submit" },
      ],
    })
    expect(
      batch.steps.map((step) => step.code ?? step.ok),
      batch.shown,
    ).toEqual([...Array(10).fill(true), "STALE_TREE"])
    expect(batch).toMatchObject({ ok: false, notRun: 1 })
    expect(asked.filter(({ declared }) => declared)).toMatchObject([
      { detail: expect.stringMatching(/^1\. replace the text of the Edit "Name": "Ann"\n[^]*\n12\. click/) },
    ])
    expect(await values()).toMatchObject({ name: "Ann", subscribe: true, status: "Ready" })
    expect(app.events("dialogCancel")).toHaveLength(1)
  })

  it("pages and searches a large window, and acts on what it found", async () => {
    const { call, read, seen, clicks } = await start({ sample: { buttons: 120 }, config: { maxElements: 50 } })
    const second = await read({ offset: seen.nextOffset })
    const last = await read({ offset: second.nextOffset })
    expect(seen.shown).toContain("offset: 50")
    expect(last.cut).toBeUndefined()
    expect(new Set([seen, second, last].flatMap(({ elements }) => elements.map(({ name }) => name))).size).toBe(120)
    const found = await read({ search: "button 117" })
    await call("click", { basedOn: found.basedOn, target: { elementId: idIn(found, "Button 117") } })
    await call("click", { basedOn: found.basedOn, target: { elementId: idIn(second, "Button 60") } })
    const waited = await call("wait_for", {
      condition: { kind: "element", target: { windowId: seen.window.windowId }, match: { name: "Button 119" } },
    })
    await call("click", { basedOn: waited.basedOn, target: { elementId: waited.matches[0].elementId } })
    expect(await clicks()).toEqual(["button117", "button60", "button119"])
  })

  it("reads a subtree, and waits for a change or times out", async () => {
    const { call, app, seen, basedOn } = await start()
    const list = await call("screen_read", { basedOn, elementId: idIn(seen, "Fruit", "List") })
    expect(list.shown).toMatch(/\ne\d+ List "Fruit".*\n e\d+ ListItem "Apple"/)
    expect(list.shown).not.toContain("Submit")
    const condition = { kind: "element", target: { windowId: app.windowId }, match: { name: "Submitted" } }
    expect(await call("wait_for", { condition, timeoutMs: 1 })).toMatchObject({ met: false, timedOut: true })
    const inBatch = await call("multi_action", { basedOn, steps: [{ kind: "wait_for", condition, timeoutMs: 1 }] })
    expect(inBatch.steps).toMatchObject([{ code: "NOT_APPLIED", error: expect.stringContaining("within its 500 ms") }])
    const waiting = call("wait_for", { condition, timeoutMs: 60_000 })
    await call("click", { basedOn, target: { name: "Submit" } })
    expect((await waiting).shown).toMatch(/e\d+ Text "Submitted:"/)
  })

  it("scales a screenshot and says how to map it back", async () => {
    const { call, app } = await start(forPoints)
    const shot = await call("screen_shot", { target: { windowId: app.windowId }, maxSide: 320, showIds: true })
    expect(imageMeta(readFileSync(shot.image.path))).toMatchObject({
      type: "png",
      width: 320,
      height: shot.image.height,
    })
    const [, origin, scale] = /x = (-?\d+) \+ imageX \* ([\d.]+)/.exec(shot.shown)
    expect(Number(origin) + 320 * Number(scale)).toBeCloseTo(shot.rect.x + shot.rect.width, 1)
    await call("click", { basedOn: shot.basedOn, target: centreOf(app.rects.submit) })
    await app.state()
    expect(app.clicks()).toEqual(["submit"])
    const region = await call("screen_shot", { region: { left: 10, top: 20, right: 110, bottom: 70 } })
    expect(region).toMatchObject({ window: { windowId: 0 }, image: { width: 100, height: 50 } })
  })

  it("moves, resizes, minimizes, activates and closes a window", async () => {
    const { call, app, open, basedOn } = await start()
    await open({ x: 300 })
    const control = (input) => call("window_control", { basedOn, ...input })
    await control({ action: "move", x: -20, y: 40 })
    await control({ action: "resize", width: 700, height: 560 })
    expect((await app.state()).rects.window).toEqual({ x: -20, y: 40, width: 700, height: 560 })
    await control({ action: "move", x: 30, y: 50, width: 680, height: 540 })
    expect((await app.state()).rects.window).toEqual({ x: 30, y: 50, width: 680, height: 540 })
    expect((await control({ action: "minimize" })).window.minimized).toBe(true)
    expect((await control({ action: "activate" })).window).toMatchObject({ minimized: false, foreground: true })
    expect((await app.state()).foreground).toBe(true)
    expect((await control({ action: "close" })).closed).toBe(true)
  })

  it("pushes back a pulled file byte for byte, lists its folder, and uses the clipboard and processes", async () => {
    const { call, refusal, app } = await start()
    const folder = `farhand-test${system.separator}${crypto.randomUUID()} é 你`
    const inFolder = (name) => folder + system.separator + name
    for (const bytes of [
      Buffer.from("\ufeffone\r\ntoken=abc123\n"),
      Buffer.from(Array.from({ length: 300_000 }, (_, index) => index % 251)),
    ]) {
      await call("filesystem_push", {
        remotePath: inFolder("a.dat"),
        content: bytes.toString("base64"),
        encoding: "base64",
      })
      const pulled = await call("filesystem_pull", { remotePath: inFolder("a.dat") })
      await call("filesystem_push", { remotePath: inFolder("b.dat"), file: pulled.file })
      expect(
        readFileSync((await call("filesystem_pull", { remotePath: inFolder("b.dat") })).file.path).equals(bytes),
      ).toBe(true)
      expect(JSON.stringify(pulled)).not.toContain("abc123")
    }
    expect((await call("filesystem_pull", { remotePath: folder })).entries).toMatchObject([
      { name: "a.dat", sizeBytes: 300_000 },
      { name: "b.dat" },
    ])
    expect((await refusal("filesystem_pull", { remotePath: inFolder("none") })).code).toBe("NOT_FOUND")
    await call("clipboard", { action: "set", text: "line\r\n你好" })
    expect((await call("clipboard", { action: "get" })).text).toBe("line\r\n你好")
    expect((await refusal("process", { action: "kill", name: "sam*" })).code).toBe("NOT_FOUND")
    expect(await call("process", { action: "kill", pid: app.pid, force: true })).toMatchObject({
      ok: true,
      killedPids: [app.pid],
    })
    expect((await call("process", { action: "list", pid: app.pid })).processes).toEqual([])
  })

  it("keeps two clients' observations apart and their input in order", async () => {
    const { call, refusal, connect, app, basedOn, clicks } = await start({ sample: { buttons: 2 } })
    const other = connect()
    const batch = (name) =>
      Array.from({ length: 8 }, (_, index) => (index % 2 ? { kind: "sleep", ms: 20 } : { kind: "click", name }))
    const theirs = (await other.call("screen_read", { target: { windowId: app.windowId } })).basedOn
    const click = { basedOn, target: { name: "Button 1" } }
    expect((await refusal("click", click, { conversation: "another" })).code).toBe("UNKNOWN_OBSERVATION")
    expect((await other.refusal("click", click)).code).toBe("UNKNOWN_OBSERVATION")
    await Promise.all([
      call("multi_action", { basedOn, steps: batch("Button 1") }),
      other.call("multi_action", { basedOn: theirs, steps: batch("Button 2") }),
    ])
    expect((await clicks()).join("").replaceAll("button", "")).toMatch(/^(11112222|22221111)$/)
  })
}
