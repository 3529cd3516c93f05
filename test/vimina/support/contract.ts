import { readFileSync } from "node:fs"
import { basename, relative } from "node:path"
import { expect, it } from "vitest"
import { eventually } from "./harness.ts"

/**
 * What every `Vimina` does. `open(options)` gives a client and a form on its desktop: its `title`, the name of its
 * `button`, `focusField()`, `renameButton()`, and what it has received: `clicks()`, `typed()`, `heldCount()`.
 */
export const viminaContract = (open) => {
  it("lists the window, scans it and clicks by label and by name", async () => {
    const { call, title, button, clicks, asked } = await open()
    expect((await call("info")).reachable).toBe(true)
    expect((await call("getWindows")).windows.map((window) => window.title)).toContain(title)
    const scan = await call("scanByTitle", { title: title.toUpperCase() })
    const { label, width, enabled } = scan.controls.find(({ name }) => name === button)
    expect([scan.windowTitle, scan.total, width > 0, enabled]).toEqual([title, scan.controls.length, true, true])
    expect(scan.text).toMatch(new RegExp(`<untrusted-content>[^]*\n${label} Button "${button}"`))
    expect(asked).toEqual([])

    await call("clickLabel", { label })
    await eventually(async () => expect(await clicks()).toBe(1))
    await call("clickLabel", { label: button })
    await eventually(async () => expect(await clicks()).toBe(2))
    expect(asked[0].act).toMatch(new RegExp(`^click the Button "${button}" .*${title}.* real mouse$`))
  })

  it("finds a control by name and by point, with a label that can be clicked", async () => {
    const { call, title, button, clicks } = await open()
    const found = await call("getElement", { name: button, window: title })
    const there = await call("getControlAt", { x: found.centerX, y: found.centerY, window: title })
    expect([there.name, there.type, there.label]).toEqual([button, "Button", found.label])
    await call("clickLabel", { label: found.label })
    await call("clickAt", { x: found.centerX, y: found.centerY, window: title })
    await eventually(async () => expect(await clicks()).toBe(2))
  })

  it("refuses a label of another conversation, and of a control that has changed", async () => {
    const { call, failure, as, title, button, clicks, renameButton } = await open()
    const { label } = (await call("scan", { title })).controls.find(({ name }) => name === button)
    expect((await as("second").failure("clickLabel", { label }))._tag).toBe("UnknownLabel")
    await renameButton()
    expect((await failure("clickLabel", { label }))._tag).toBe("StaleObservation")
    expect(await clicks()).toBe(0)
  })

  it("types Chinese text, shows it to the person and keeps it out of the audit log", async () => {
    const { call, title, focusField, typed, asked, records } = await open()
    await focusField()
    const result = await call("input", { text: "你好, a+b 😀", window: title })
    await eventually(async () => expect(await typed()).toBe("你好, a+b 😀"))
    expect([result.confirmed, asked.at(-1).detail]).toEqual([false, "你好, a+b 😀"])
    expect(JSON.stringify(records)).not.toContain("你好")
  })

  it("changes nothing without approval or in read-only mode", async () => {
    const { call, failure, as, title, button, clicks, typed } = await open({ answer: false })
    await call("scan", { title })
    const changes = [
      ["clickLabel", { label: button }],
      ["input", { text: "x", window: title }],
      ["runVma", { script: 'log("x")' }],
    ]
    for (const [name, input] of changes) {
      expect((await failure(name, input))._tag).toBe("ApprovalDenied")
      expect((await as("first", true).failure(name, input))._tag).toBe("ReadOnlyMode")
    }
    expect([await clicks(), await typed(), (await call("vmaStatus")).state]).toEqual([0, "", "idle"])
  })

  it("moves the pointer", async () => {
    const { call } = await open()
    await call("moveMouse", { x: 321, y: 234 })
    expect(await call("getMousePos")).toEqual({ ok: true, x: 321, y: 234 })
  })

  it("releases a held key after an error and on unload", async () => {
    const { call, failure, title, heldCount, unload } = await open()
    await call("activate", { title })
    await call("keyDown", { keys: "Shift" })
    await eventually(async () => expect(await heldCount()).toBe(1))
    await failure("activate", { title: "no such window" })
    await eventually(async () => expect(await heldCount()).toBe(0))
    await call("keyDown", { keys: "Shift" })
    await eventually(async () => expect(await heldCount()).toBe(1))
    await unload()
    await eventually(async () => expect(await heldCount()).toBe(0))
  })

  it("runs a script and keeps its log and variables to its conversation", async () => {
    const { call, as, asked } = await open()
    const script = 'total = 7\nlog("开始")\nreturn total'
    expect(await call("runVma", { script })).toMatchObject({
      success: true,
      linesExecuted: 3,
      log: ["开始"],
      variables: { total: 7, _return: 7 },
    })
    expect(asked[0].detail).toBe(script)
    await call("scroll", { delta: -1 })
    expect((await call("vmaLog")).log).toEqual(["开始"])
    expect((await as("second").call("vmaLog")).log).toEqual([])
    expect((await as("second").call("runVma", { script: "other = 1" })).variables).toEqual({ other: 1 })
  })

  it("reports a script that fails as an error, with its log", async () => {
    const { call, failure } = await open()
    expect(await failure("runVma", { script: 'log("before")\nclickLabel("ZZ")' })).toMatchObject({
      _tag: "ScriptFailed",
      log: ["before"],
    })
    expect(await call("vmaStatus")).toMatchObject({ state: "failed", running: false, success: false })
  })

  it("stops a script inside its sleep and releases its key", async () => {
    const { call, failure, as, title, heldCount } = await open()
    await call("activate", { title })
    expect((await call("runVma", { script: 'keyDown("Shift")\nsleep(600000)', background: true })).running).toBe(true)
    await eventually(async () => expect(await heldCount()).toBe(1))
    expect((await as("second").call("vmaStop")).state).toBe("idle")
    expect((await failure("runVma", { script: "scroll(1)" }))._tag).toBe("ScriptRunning")
    expect((await call("vmaStatus")).running).toBe(true)
    expect(await call("vmaStop")).toMatchObject({ state: "stopped", running: false, success: false })
    await eventually(async () => expect(await heldCount()).toBe(0))
    expect((await call("runVma", { script: 'log("again")' })).success).toBe(true)
  })

  it("saves a region under the state folder, whatever the name tries, and attaches it", async () => {
    const { call, home } = await open()
    const names = {
      "cover.png": "cover.png",
      "../../up.png": "up.png",
      "C:\\Windows\\win.ini": "win.ini.png",
      NUL: "_NUL.png",
    }
    for (const [filename, saved] of Object.entries(names)) {
      const shot = await call("screenshot", { filename, x: 100, y: 200, w: 400, h: 300 })
      const png = readFileSync(shot.path)
      expect([basename(shot.path), relative(home, shot.path).startsWith("attachments")]).toEqual([saved, true])
      expect([png.readUInt32BE(16), png.readUInt32BE(20)]).toEqual([400, 300])
      expect(shot).toMatchObject({ x: 100, y: 200, width: 400, height: 300, image: { width: 400, height: 300 } })
    }
  })
}
