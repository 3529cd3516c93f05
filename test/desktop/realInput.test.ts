import { describe, expect, it } from "vitest"
import { driveFake } from "./driver.ts"

const isForRealInput = ({ act }) => act.endsWith("with the real mouse and keyboard")

const start = async (options) => {
  const controls = [{ controlType: "Button", name: "Save" }]
  const onRightClick = ({ machine, window }) => machine.open({ title: "", kind: "menu", owner: window })
  const driver = driveFake(
    [{ title: "Browser", needsRealInput: true, controls, onRightClick }, { title: "Chat" }],
    options,
  )
  const { basedOn } = await driver.call("screen_read", { target: { windowTitle: "Browser" } })
  const devices = () => [driver.machine.foreground.title, driver.machine.cursor]
  return { ...driver, basedOn, devices, point: { basedOn, target: { x: 500, y: 500 } } }
}

describe("an action that needs real input", () => {
  it("asks for it, and gives the pointer and the window in front back", async () => {
    const { call, point, asked, machine, devices } = await start()
    const result = await call("click", point)
    expect(asked.map(isForRealInput)).toEqual([false, true])
    expect([result.delivered, result.window.foreground]).toEqual(["hardware", false])
    expect(machine.received[0]).toMatchObject({ kind: "click", real: true, at: point.target })
    expect(devices()).toEqual(["Chat", { x: 0, y: 0 }])
  })

  it.each([
    ["click", { button: "right" }],
    ["move", {}],
  ])("leaves them where giving them back would undo the %s", async (tool, more) => {
    const { call, point, devices } = await start()
    await call(tool, { ...point, ...more })
    expect(devices()).toEqual(["Browser", point.target])
  })

  it.for([
    [
      { x: 150, y: 150 },
      { x: 200, y: 200 },
    ],
    [
      { x: 0, y: 0 },
      { x: 0, y: 0 },
    ],
  ])("from %j, leaves the pointer at %j for a window that may have drawn a menu", async ([from, left]) => {
    const { call, machine } = driveFake([{ title: "Canvas", needsRealInput: true }])
    const { basedOn } = await call("screen_read", { target: { windowTitle: "Canvas" } })
    machine.cursor = from
    await call("click", { basedOn, x: 200, y: 200 })
    expect(machine.cursor).toEqual(left)
  })

  it("leaves another program in front that the action brought up, as a link or the taskbar does", async () => {
    const onKey = ({ machine }) => machine.open({ title: "Start", executablePath: "C:\\Windows\\start.exe" })
    const { call, machine } = driveFake([{ title: "Browser", needsRealInput: true, onKey }, { title: "Chat" }])
    const { basedOn } = await call("screen_read", { target: { windowTitle: "Browser" } })
    await call("key", { basedOn, keys: "F5" })
    expect(machine.foreground.title).toBe("Start")
  })

  it.for([
    ["Milk", "List"],
    ["", "Chat"],
  ])("after it opened a field that holds %j, has %s in front", async ([value, front]) => {
    const onKey = ({ window }) => window.controls.push((window.focus = { controlType: "Edit", value }))
    const controls = [{ controlType: "Text", name: "Milk" }]
    const { call, machine } = driveFake([{ title: "List", needsRealInput: true, controls, onKey }, { title: "Chat" }])
    const { basedOn } = await call("screen_read", { target: { windowTitle: "List" } })
    await call("key", { basedOn, keys: "F2" })
    expect(machine.foreground.title).toBe(front)
  })

  it("asks once in a batch, about the steps that are left", async () => {
    const { call, basedOn, asked } = await start()
    const steps = [{ kind: "click", name: "Save" }, ...["F5", "F6"].map((keys) => ({ kind: "key", keys }))]
    const batch = await call("multi_action", { basedOn, steps })
    expect(batch.steps.map(({ delivered }) => delivered)).toEqual(["uia", "hardware", "hardware"])
    expect(asked.filter(isForRealInput)).toMatchObject([{ detail: "1. press F5\n2. press F6" }])
  })

  it.each([
    ["a no", { answer: (change) => !isForRealInput(change) }, 1],
    ["a no, under an allow rule", { answer: false, config: { autoApproveWindows: [".*"] } }, 1],
    ["requireApproval: false", { config: { requireApproval: false } }, 0],
    ["focusFallback: never", { config: { focusFallback: "never" } }, 0],
  ])("is refused after %s", async (_, options, questions) => {
    const { refusal, point, asked, machine } = await start(options)
    expect((await refusal("click", point)).code).toBe("NEEDS_REAL_INPUT")
    expect([machine.received, asked.filter(isForRealInput).length]).toEqual([[], questions])
  })

  it("is checked again after the question", async () => {
    const app = await start({
      answer: (change) => (isForRealInput(change) && app.machine.replaceProcess(app.machine.window("Browser")), true),
    })
    expect([(await app.refusal("click", app.point)).code, app.machine.received]).toEqual(["PROCESS_CHANGED", []])
  })
})
