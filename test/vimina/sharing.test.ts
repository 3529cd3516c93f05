// Conversations that share one desktop, through the desktop tools and the Vimina tools.
import { Layer } from "effect"
import { describe, expect, it } from "vitest"
import { ObservationsLive } from "../../src/layers/desktop/ObservationsLive.ts"
import { FakeMachine } from "../../src/layers/fake/desktop/FakeMachine.ts"
import { memoryDesktop } from "../../src/layers/fake/MemoryDesktop.ts"
import { ViminaLive } from "../../src/layers/vimina/ViminaLive.ts"
import { coreServices } from "../support/core.ts"
import { clientOf, eventually, form, onProcess } from "./support/harness.ts"

const notes = { title: "Notes", controls: [{ controlType: "Button", name: "Save" }] }

/** Each `connect()` is another process. A call that has to wait for its turn is refused at once, unless `turnWaitMs` is given. */
const shared = (turnWaitMs = 0) => {
  const desktop = memoryDesktop({ windows: [notes, form()] })
  desktop.machine.turnWaitMs = turnWaitMs
  const connect = () =>
    clientOf(
      Layer.provideMerge(Layer.merge(ViminaLive, ObservationsLive), desktop.layer),
      coreServices({ config: { allowHardwareInput: true } }),
    )
  const received = () => desktop.machine.received.map(({ kind, control }) => (kind === "click" ? control.name : kind))
  return { ...desktop, connect, received }
}

const clickOn = async ({ call }, windowTitle, name, more = {}) => {
  const { observationId, window } = await call("screen_read", { target: { windowTitle } })
  return { basedOn: { observationId, windowId: window.windowId }, target: { name }, ...more }
}

const untilGo = {
  script: 'scan("Order")\nclickLabel("Name")\nwaitFor("Go", 600)\nclickLabel("提交")',
  background: true,
}
const atLine = ({ call }, line) => eventually(async () => expect((await call("vmaStatus")).currentLine).toBe(line))
const busy = { code: "INPUT_BLOCKED", reason: "busy" }

describe("while a script runs", () => {
  it("another conversation's real click waits for its end", async () => {
    const { connect, machine, requests, received } = shared(Infinity)
    const first = connect()
    const second = first.as("second")
    await first.call("runVma", untilGo)
    await atLine(first, 3)
    const clicking = second.call("click", await clickOn(second, "Notes", "Save", { hardware: true }))
    await eventually(() => expect(requests.some(({ params }) => params.conversation === "second")).toBe(true))
    machine.open({ title: "Go" })
    await clicking
    expect(received()).toEqual(["Name", "提交", "Save"])
  })

  it("what could take its focus is refused after the wait, and background work on another app goes on", async () => {
    const { connect, machine, received } = shared()
    const [first, second] = [connect(), connect().as("second")]
    machine.apps.set("calc", () => ({ title: "Calculator" }))
    await first.call("runVma", untilGo)
    await atLine(first, 3)
    const { target: _, ...onNotes } = await clickOn(second, "Notes", "Save")
    const refused = [
      ["click", await clickOn(second, "Order", "Subscribe")],
      ["type", { ...onNotes, text: "x", hardware: true }],
      ["window_control", { ...onNotes, action: "activate" }],
      ["app_launch", { name: "calc" }],
      ["input", { text: "x" }],
    ]
    for (const [name, input] of refused) expect(await second.failure(name, input), name).toMatchObject(busy)
    expect((await second.failure("runVma", { script: "input x" })).message).toContain(
      "another conversation is running a script",
    )
    await second.call("click", await clickOn(second, "Notes", "Save"))
    await first.call("click", await clickOn(first, "Order", "Subscribe", { hardware: true }))
    expect(received()).toEqual(["Name", "Save", "Subscribe"])
  })

  it("a pause lets others in, and it stays paused while one of them has the turn", async () => {
    const { connect, machine } = shared()
    const [first, second] = [connect(), connect().as("second")]
    await first.call("runVma", untilGo)
    await atLine(first, 3)
    await first.call("vmaPause")
    await second.call("runVma", untilGo)
    await atLine(second, 3)
    expect([await first.failure("vmaResume"), await first.call("vmaStatus")]).toMatchObject([busy, { state: "paused" }])
    await second.call("vmaStop")
    await first.call("vmaResume")
    expect(await second.failure("input", { text: "x" })).toMatchObject(busy)
    await first.unload()
    expect(machine.turn).toBeUndefined()
  })

  it("nobody waits for it if it only looks", async () => {
    const { connect, received } = shared()
    const first = connect()
    await first.call("runVma", { script: 'waitFor("Go", 600)', background: true })
    await atLine(first, 1)
    await connect().as("second").call("input", { text: "x" })
    expect(received()).toEqual(["type"])
  })
})

it("combines a held key only with the Vimina input of the conversation that holds it", async () => {
  const { connect, received, machine } = shared()
  const first = connect()
  const second = first.as("second")
  await Promise.all([first.call("scan"), second.call("scan")])
  await first.call("keyDown", { keys: "Ctrl" })
  for (const hardware of [true, false]) {
    expect(await second.failure("click", await clickOn(second, "Order", "提交", { hardware }))).toMatchObject(busy)
    expect((await first.failure("click", await clickOn(first, "Order", "提交", { hardware }))).message).toContain(
      "vimina_keyUp",
    )
  }
  for (const [name, input] of [
    ["clickLabel", { label: "提交" }],
    ["keyUp", { keys: "Ctrl" }],
  ])
    expect(await second.failure(name, input)).toMatchObject(busy)
  await first.call("clickLabel", { label: "提交" })
  expect([received(), machine.held.size]).toEqual([["keyDown", "提交"], 1])
})

describe("the process engine", () => {
  it("keeps other conversations off a held key, and leaves it down", async () => {
    const { call, as, held, seen } = onProcess()
    await call("keyDown", { keys: "Ctrl" })
    expect(await as("second").failure("key", { keys: "A" })).toMatchObject(busy)
    expect((await as("second").failure("runVma", { script: "scroll 1" })).message).toContain("holding a key")
    expect([held(), seen("method").filter((method) => method === "key" || method === "runVma")]).toEqual([["Ctrl"], []])
  })

  it("takes its turn from the helper on the same machine", async () => {
    const local = Object.assign(new FakeMachine(), { turnWaitMs: Infinity })
    const { call, seen, asked } = onProcess({ hosts: { local } })
    await call("runVma", { script: "sleep(600000)", background: true })
    await eventually(() => expect(seen("method")).toContain("runVma"))
    expect(local.turn).toMatchObject({ conversation: "first" })
    await call("vmaStop")
    expect(local.turn).toBeUndefined()

    local.turn = { conversation: "other" }
    const scrolling = call("scroll", { delta: 1 })
    await eventually(() => expect(asked).toHaveLength(2))
    await call("getWindows")
    expect(seen("scrolled")).toEqual([])
    local.turn = undefined
    await scrolling
    expect(seen("scrolled")).toEqual([1])
  })
})
