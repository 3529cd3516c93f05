import { globSync, readFileSync } from "node:fs"
import { Effect, Latch, Layer } from "effect"
import { describe, expect, it, onTestFinished, vi } from "vitest"
import { NoTarget } from "../../src/domain/desktop/connectionErrors.ts"
import { FakeMachine } from "../../src/layers/fake/desktop/FakeMachine.ts"
import { memoryDesktop } from "../../src/layers/fake/MemoryDesktop.ts"
import { ViminaLive, ViminaOnDisk } from "../../src/layers/vimina/ViminaLive.ts"
import { Attachments } from "../../src/services/Attachments.ts"
import { Caller } from "../../src/services/Caller.ts"
import { Desktop } from "../../src/services/desktop/Desktop.ts"
import { plainSchema } from "../../src/tools/jsonSchema.ts"
import { coreServices, scratchFolder } from "../support/core.ts"
import { clientOf, eventually, form, onFake, tools } from "./support/harness.ts"

const chat = () => ({
  title: "Chat",
  executablePath: "C:\\Apps\\chat.exe",
  rect: { x: 1000, y: 100, width: 400, height: 400 },
  controls: [{ controlType: "Button", name: "Send" }],
})
const buttons = (...names) => ({ title: "Buttons", controls: names.map((name) => ({ controlType: "Button", name })) })
const clicked = (machine) => machine.received.filter(({ kind }) => kind === "click").map(({ control }) => control?.name)

describe("the tools", () => {
  it("tell what a dialog asks, without its fields' captions", async () => {
    const controls = [
      { controlType: "Text", name: "Some characters will be lost." },
      { controlType: "Text", name: "Name" },
      { controlType: "Edit", name: "Name" },
      { controlType: "Button", name: "OK" },
    ]
    const { call } = onFake({ windows: [{ title: "Question", kind: "dialog", controls }] })
    expect((await call("scan", { title: "Question" })).notes).toEqual(['It says: "Some characters will be lost."'])
  })

  it("keep the names and parameters of dsh-vimina, and each takes host", async () => {
    const parameters = {
      info: "",
      getWindows: "",
      scan: "title all full offset",
      scanByTitle: "title* all full offset",
      getElement: "name* window",
      getControlAt: "x* y* window",
      activate: "title*",
      clickLabel: "label* right dbl",
      clickAt: "x* y* right dbl backend window",
      scroll: "delta*",
      getMousePos: "",
      moveMouse: "x* y*",
      drag: "x1* y1* x2* y2*",
      mouseDown: "x* y* button",
      mouseUp: "x* y* button",
      input: "text secret window",
      key: "keys* window",
      keyDown: "keys*",
      keyUp: "keys*",
      runVma: "script* variables background",
      vmaStatus: "",
      vmaStop: "",
      vmaPause: "",
      vmaResume: "",
      vmaLog: "",
      screenshot: "filename x y w h",
    }
    const declared = Object.entries(tools).map(([name, tool]) => {
      const { properties, required = [] } = plainSchema(tool.input)
      return [
        name,
        Object.keys(properties)
          .map((key) => (required.includes(key) ? `${key}*` : key))
          .join(" "),
      ]
    })
    expect(Object.fromEntries(declared)).toEqual(
      Object.fromEntries(Object.entries(parameters).map(([name, keys]) => [name, `${keys} host`.trim()])),
    )
    expect((await onFake().call("info")).tools).toEqual(Object.keys(parameters).map((name) => `vimina_${name}`))
  })

  it("list only what differs from the last scan, for a caller that has it in view", async () => {
    const { run, call, machine } = onFake({ windows: [buttons("A", "B", "C", "D", "E", "F", "G")] })
    const caller = { conversation: "first", readOnly: false, progress: () => Effect.void, seesEarlierResults: true }
    const scan = async (input) =>
      tools.scan.render(await run(Effect.provideService(tools.scan.run(input), Caller, caller)))
    const { controls } = await call("scan")
    machine.control("B").enabled = false
    machine.control("G").name = "H"
    expect((await scan({})).split("\n").slice(3, -1)).toEqual([
      `${controls[1].label} Button "B" disabled`,
      expect.stringMatching(/^\w+ Button "H"$/),
      `Gone: ${controls[6].label}`,
    ])
    expect(await scan({})).not.toContain('Button "')
    for (const text of [await scan({ full: true }), (await call("scan")).text]) expect(text).toContain('Button "A"')
  })

  it("give the guide when no machine is reachable", async () => {
    const { call, failNext } = onFake()
    failNext(new NoTarget({ known: [] }))
    expect((await call("info")).text).toMatch(/Not reachable: No Windows machine[^]*Chromium[^]*ignore backend clicks/)
  })

  it.each([
    ["mouseDown", { x: 1, y: 1, button: "back" }],
    ["key", { keys: "Ctrl+Nope" }],
    ["keyDown", { keys: "Ctrl+A" }],
    ["scroll", { delta: 0 }],
    ["clickAt", { x: 1e6, y: 1 }],
    ["activate", { title: " " }],
    ["screenshot", { x: 0, y: 0 }],
    ["screenshot", { x: 0, y: 0, w: -1, h: 5 }],
  ])("refuse %s %j before asking or sending", async (name, input) => {
    const { failure, asked, requests } = onFake()
    expect([(await failure(name, input))._tag, asked, requests]).toEqual(["InvalidInput", [], []])
  })

  it("send each action as asked", async () => {
    const { call, machine } = onFake()
    const at = { x: 150, y: 150 }
    const calls = {
      clickAt: { ...at, right: true, dbl: true },
      scroll: { delta: -3 },
      drag: { x1: 150, y1: 150, x2: 200, y2: 210 },
      mouseDown: { ...at, button: "middle" },
      mouseUp: { ...at, button: "middle" },
      key: { keys: "ctrl+PageDown" },
    }
    for (const [name, input] of Object.entries(calls)) await call(name, input)
    await call("clickAt", { ...at, backend: true })
    expect(machine.received).toMatchObject([
      { kind: "click", real: true, at, button: "right", count: 2 },
      { kind: "scroll", at, text: "down", count: 3 },
      { kind: "drag", at, to: { x: 200, y: 210 } },
      { kind: "down", button: "middle" },
      { kind: "up", button: "middle" },
      { kind: "key", chord: { modifiers: ["ctrl"], key: { name: "PageDown" } } },
      { kind: "click", real: false, at },
    ])
  })
})

describe("labels", () => {
  it("are unique over several pages, and each clicks its own control", async () => {
    const names = Array.from({ length: 1200 }, (_, index) => `Item ${index}`)
    const { call, machine } = onFake({ windows: [buttons(...names)] })
    const controls = []
    for (let offset = 0; offset !== undefined;) {
      const page = await call("scan", { offset })
      controls.push(...page.controls)
      offset = page.nextOffset
    }
    expect(new Set(controls.map(({ label }) => label)).size).toBe(1200)
    for (const index of [25, 68, 1199]) await call("clickLabel", { label: controls[index].label })
    expect(clicked(machine)).toEqual(["Item 25", "Item 68", "Item 1199"])
  })

  it("end with their scan, and are kept by controls that have not changed", async () => {
    const { call, failure, machine } = onFake({ windows: [chat(), form()] })
    const labelsOf = async (input) => (await call("scan", input)).controls.map(({ label }) => label)
    expect(await labelsOf({})).toEqual(["DJ", "DK", "DL"])
    expect(await labelsOf({ all: true })).toEqual(["SJ", "DJ", "DK", "DL"])
    expect(await labelsOf({ title: "Chat" })).toEqual(["SK"])
    expect([(await failure("clickLabel", { label: "DJ" }))._tag, clicked(machine)]).toEqual(["UnknownLabel", []])
  })

  it.each([
    ["has gone", (machine) => machine.foreground.controls.splice(2, 1), "STALE_TREE"],
    ["was ticked", (machine) => (machine.control("Subscribe").checked = true), "STALE_TREE"],
    ["was disabled", (machine) => (machine.control("Subscribe").enabled = false), "UNSUPPORTED"],
    ["lost its window", (machine) => machine.close(machine.foreground), "STALE_IDENTITY"],
    ["belongs to another process", (machine) => machine.replaceProcess(machine.foreground), "PROCESS_CHANGED"],
  ])("refuse a control that %s while the person decided", async (_, change, code) => {
    const { call, failure, machine } = onFake({ answer: () => (change(machine), true) })
    await call("scan")
    expect([(await failure("clickLabel", { label: "Subscribe" })).code, clicked(machine)]).toEqual([code, []])
  })

  it("refuse the button of a row that was refilled, and give the new row's button another label", async () => {
    const row = (name) => ({
      controlType: "DataItem",
      name: "Row",
      children: [
        { controlType: "Text", name },
        { controlType: "Button", name: "Delete" },
      ],
    })
    const { call, failure, machine } = onFake({ windows: [{ title: "Mail", controls: [row("Spam")] }] })
    const { label } = (await call("scan")).controls.find(({ name }) => name === "Delete")
    expect((await call("getElement", { name: "Delete" })).label).toBe(label)
    machine.control("Spam").name = "Tax return"
    expect((await failure("clickLabel", { label })).code).toBe("STALE_TREE")
    expect((await failure("runVma", { script: 'clickLabel("Delete")' })).message).toContain("stale")
    await call("scan")
    expect([(await failure("clickLabel", { label })).code, clicked(machine)]).toEqual(["UNKNOWN_LABEL", []])
    await call("clickLabel", { label: "Delete" })
    expect(clicked(machine)).toEqual(["Delete"])
  })

  it("do not age while the person decides", async () => {
    const now = vi.spyOn(Date, "now").mockReturnValue(Date.now())
    onTestFinished(() => now.mockRestore())
    const { call, machine } = onFake({ answer: () => (now.mockReturnValue(Date.now() + 301_000), true) })
    await call("scan")
    for (const label of ["Name", "提交"]) await call("clickLabel", { label })
    expect(clicked(machine)).toEqual(["Name", "提交"])
  })

  it("follow a window that moved, and expire", async () => {
    const { call, failure, machine } = onFake()
    await call("scan")
    machine.foreground.rect = { x: 500, y: 300, width: 900, height: 600 }
    await call("clickLabel", { label: "dl" })
    const later = vi.spyOn(Date, "now").mockReturnValue(Date.now() + 301_000)
    const { code } = await failure("clickLabel", { label: "DL" }).finally(() => later.mockRestore())
    expect([code, clicked(machine)]).toEqual(["EXPIRED", ["提交"]])
  })

  it("give way to a name only when it is whole and single", async () => {
    const { call, failure, machine } = onFake({
      windows: [buttons("DK", "Don't save", "提交(&S)", "Open...", "🗑️ Delete", "Row", "Row")],
    })
    await call("scan")
    for (const label of ["DK", "提交", "open", "Delete"]) await call("clickLabel", { label })
    expect(clicked(machine)).toEqual(["DK", "提交(&S)", "Open...", "🗑️ Delete"])
    expect((await failure("clickLabel", { label: "Save" }))._tag).toBe("UnknownLabel")
    expect((await failure("clickLabel", { label: "Row" })).message).toMatch(/\w\w Button "Row"; \w\w Button "Row"/)
  })

  it("stay with their machine", async () => {
    const office = new FakeMachine()
    office.open(chat())
    const { call, failure, machine, asked } = onFake({ hosts: { office } })
    await call("scan", { host: "office" })
    expect((await failure("clickLabel", { label: "DJ", host: "default" })).message).toContain("seen on office")
    await call("clickLabel", { label: "DJ" })
    expect([clicked(office), clicked(machine), asked[0].machine]).toEqual([["Send"], [], "office"])
  })

  it("pass from one process to the next on disk, without secrets", async () => {
    const [home, desktop] = [scratchFolder(), memoryDesktop({ windows: [buttons("token=hunter2")] })]
    const start = () => clientOf(Layer.provide(ViminaOnDisk, desktop.layer), coreServices({ home }))
    expect((await start().call("scan")).text).not.toContain("hunter2")
    await start().call("clickLabel", { label: "DJ" })
    expect(clicked(desktop.machine)).toEqual(["token=hunter2"])
    expect(
      globSync("labels/*", { cwd: home }).map((file) => readFileSync(`${home}/${file}`, "utf8").includes("hunter2")),
    ).toEqual([false])
  })
})

it("does not claim to hold a key or run a script beyond a process that makes one call", async () => {
  const { failure, asked } = clientOf(
    Layer.provide(ViminaOnDisk, memoryDesktop({ windows: [form()] }).layer),
    coreServices(),
  )
  for (const call of [
    ["keyDown", { keys: "Shift" }],
    ["mouseDown", { x: 150, y: 150 }],
    ["runVma", { script: "sleep(1)", background: true }],
  ]) {
    expect((await failure(...call)).message).toContain("would end with this call")
  }
  expect(asked).toEqual([])
})

it("closes a script's message box though the stop came before the reply that names it", async () => {
  const { layer, machine } = memoryDesktop()
  const replied = Latch.makeUnsafe(false)
  const slow = Layer.effect(
    Desktop,
    Effect.map(Desktop, (desktop) => ({
      ...desktop,
      request: (host, op, ...rest) =>
        Effect.tap(desktop.request(host, op, ...rest), () => (op === "messageBox" ? replied.await : Effect.void)),
    })),
  )
  const { call } = clientOf(ViminaLive.pipe(Layer.provide(slow), Layer.provide(layer)), coreServices())
  await call("runVma", { script: 'msg("a")', background: true })
  await eventually(() => expect(machine.windows).toHaveLength(1))
  const stopping = call("vmaStop")
  await call("vmaStatus")
  replied.openUnsafe()
  await stopping
  expect(machine.windows).toEqual([])
})

describe("approval", () => {
  const config = { autoApproveWindows: ["^orders"] }

  it("is skipped only when the window that receives the input matches a rule", async () => {
    const { call, asked } = onFake({ windows: [{ ...chat(), title: "orders" }, form()], config })
    const asks = async (name, input) => {
      const before = asked.length
      await call(name, input)
      return asked.length > before
    }
    expect(await asks("input", { text: "a" })).toBe(false)
    expect(await asks("clickAt", { x: 150, y: 150 })).toBe(false)
    expect(await asks("key", { keys: "Win+R" })).toBe(true)
    expect(await asks("drag", { x1: 150, y1: 150, x2: 1100, y2: 150 })).toBe(true)
    expect(await asks("runVma", { script: "click(150, 150)" })).toBe(true)
    expect([
      await asks("keyDown", { keys: "Alt" }),
      await asks("key", { keys: "Tab" }),
      await asks("keyUp", { keys: "Alt" }),
    ]).toEqual([false, true, false])
    expect(await asks("clickAt", { x: 1100, y: 150 })).toBe(true)
    expect(await asks("input", { text: "a" })).toBe(true)
    expect(asked.at(-1).act).toBe('type 1 character in "orders" (chat.exe) with the real keyboard')
  })

  it("is asked for a label once the window's title has left the rule", async () => {
    const { call, machine, asked } = onFake({ config: { autoApproveWindows: [{ exe: "^orders", title: "^Order" }] } })
    await call("scan")
    await call("clickLabel", { label: "提交" })
    expect(asked).toEqual([])
    machine.foreground.title = "Bank"
    await call("clickLabel", { label: "提交" })
    expect(asked).toHaveLength(1)
  })

  it("is not asked for a key that no window would get, unless Windows takes it", async () => {
    const { call, failure, asked } = onFake({ windows: [] })
    expect([(await failure("key", { keys: "Enter" }))._tag, asked]).toEqual(["NotFound", []])
    await call("key", { keys: "Win+R" })
  })

  it("holds for the window that it named, though answering brought another to the front", async () => {
    const { call, machine } = onFake({
      windows: [chat(), form()],
      answer: () => (machine.raise(machine.window("Chat")), true),
    })
    await call("input", { text: "a" })
    await call("runVma", { script: 'input("b")' })
    expect(machine.received.map(({ window }) => window.title)).toEqual(["Order form", "Order form"])
  })

  it("holds for a paused script too, whose machine other conversations leave alone while it runs", async () => {
    const { call, as, machine } = onFake({
      windows: [chat(), form()],
      answer: () => (machine.raise(machine.window("Chat")), true),
    })
    await call("runVma", { script: 'log(1)\nwaitFor("Go")\nactivate("Go")', background: true })
    expect((await as("second").failure("activate", { title: "Chat" }))._tag).toBe("ScriptRunning")
    await eventually(async () => expect((await call("vmaLog")).log).toEqual(["1"]))
    await call("vmaPause")
    await call("vmaResume")
    expect(machine.foreground.title).toBe("Order form")
  })

  it("sends nothing to a window that has since covered the point", async () => {
    const { failure, machine } = onFake({
      windows: [form(), chat()],
      answer: () => (machine.open({ title: "Update" }), true),
    })
    expect([(await failure("clickAt", { x: 150, y: 150 }))._tag, machine.received]).toEqual(["InputBlocked", []])
  })

  it("hides text for a password field, and keeps single characters out of the audit log", async () => {
    const { call, machine, asked, records } = onFake({
      windows: [{ title: "Login", controls: [{ controlType: "Edit", name: "Pass", password: true }] }],
    })
    machine.foreground.focus = machine.control("Pass")
    const results = [await call("input", { text: "hunter2" }), await call("key", { keys: "§" })]
    expect(JSON.stringify([asked, records, results, await call("scan")])).not.toMatch(/hunter2|§/)
    await call("input", { text: "ab\tdel *\n" })
    expect(asked.at(-1).detail).toContain(String.raw`"••\t•••••\n"`)
  })

  it("releases a key whose keyUp was refused", async () => {
    const { call, failure, machine } = onFake({ answer: ({ act }) => act.startsWith("hold") })
    await call("keyDown", { keys: "Ctrl" })
    await failure("keyUp", { keys: "Ctrl" })
    expect(machine.held.size).toBe(0)
  })

  it("is not asked for a backend click on Chromium, which is refused with the reason", async () => {
    const { failure, asked, machine } = onFake({
      windows: [
        { ...chat(), needsRealInput: true },
        { ...form(), className: "Chrome_WidgetWin_1" },
      ],
    })
    expect((await failure("clickAt", { x: 150, y: 150, backend: true })).message).toMatch(/Chromium.*Leave out backend/)
    expect(asked).toEqual([])
    expect([(await failure("clickAt", { x: 1100, y: 150, backend: true }))._tag, machine.received]).toEqual([
      "BackendClickRefused",
      [],
    ])
  })
})

describe("a screenshot", () => {
  it("is not attached for a text-only model", async () => {
    expect(await onFake({ config: { imageMode: "text" } }).call("screenshot")).not.toHaveProperty("image")
  })

  it("is saved whole, and attached within the model's limits", async () => {
    const core = coreServices()
    const small = Layer.effect(
      Attachments,
      Effect.map(Attachments, (store) => ({ ...store, imageLimits: Effect.succeed({ maxSide: 960, maxBytes: 1e6 }) })),
    )
    const { call } = clientOf(Layer.provide(ViminaOnDisk, [memoryDesktop().layer, small]), core)
    const shot = await call("screenshot")
    expect([readFileSync(shot.path).readUInt32BE(16), shot.image.width]).toEqual([1920, 960])
    expect(shot.text).toContain("scaled to 960x540")
  })
})
