// Whole jobs in a Swing form, which has no elements, judged by the record that it saves.
import { expect, it, onTestFinished } from "vitest"
import { centreOf } from "../../../src/domain/desktop/geometry.ts"
import { launchSample, launchSwingSample } from "../support/index.ts"
import { pick, press, startModel, type, until } from "./model.ts"

const openForm = async (config = {}) => {
  const app = await launchSwingSample()
  onTestFinished(app.close)
  const model = await startModel(config)
  const seen = await model.call("screen_read", { window: app.windowId })
  const saved = async () => (await app.waitForEvent({ event: "click", control: "save" })).record
  return { ...model, app, seen, saved, at: (name) => centreOf(app.rects[name]) }
}

it.for(["ask", "never"])(
  "never presses the button under the real pointer (focusFallback: %s)",
  async (focusFallback) => {
    const { app, act, refusal, at } = await openForm({ focusFallback, allowHardwareInput: true })
    await act("move", { ...at("save"), hardware: true })
    const result = await refusal("click", at("owner"))
    const { cursor } = await app.state()
    expect(result).toContain(focusFallback === "ask" ? "Sent as real input" : "NEEDS_REAL_INPUT")
    expect(app.events().map(({ control }) => control)).toEqual(focusFallback === "ask" ? ["owner"] : [])
    expect(cursor).toEqual(at(focusFallback === "ask" ? "owner" : "save"))
  },
)

it("fills in a ticket from the keyboard, faster than Java moves its focus, and saves all of it", async () => {
  const { steps, saved, at } = await openForm()
  await steps(
    { kind: "click", ...at("subject") },
    type("Zoë 你好 😀\tAnn\t"),
    press("N"),
    press("Tab"),
    press("Space"),
    { kind: "click", ...at("save") },
  )
  expect(await saved()).toEqual({ subject: "Zoë 你好 😀", owner: "Ann", queue: "Network", urgent: true })
})

it("files a ticket by the form's words alone, and reads its number", async () => {
  const { app, act, steps, saved, seen } = await openForm()
  await steps(type("Printer on fire", "Subject"), type("Ann", "Owner"), pick("Urgent"))
  const [, queue] = /"Queue", (e\d+)/.exec(seen)
  expect(await act("click", { element: queue })).toContain('"Network"')
  await act("click", { element: "Network" })
  expect(await steps(pick("Save"), until({ name: "created" }))).toContain("Ticket 4711 created")
  await act("click", { element: "OK" })

  await app.waitForEvent({ event: "dialogOk" })
  expect(await saved()).toEqual({ subject: "Printer on fire", owner: "Ann", queue: "Network", urgent: true })
})

it("keeps a menu open between calls while another app is in front, and corrects a field", async () => {
  const { app, act, call, steps, saved } = await openForm()
  await act("type", { element: "Subject", text: "Draft" })
  await using other = await launchSample({ x: 700 })
  await call("wait_for", { window: other.windowId, foreground: true })
  await call("screen_read", { window: app.windowId })
  expect(await act("click", { element: "Ticket" })).toContain('"Escalate"')
  await act("click", { element: "Escalate" })
  await steps(type("Final", "Subject"), pick("Save"))
  expect(await saved()).toEqual({ subject: "Final", owner: "", queue: "Billing", urgent: true })
})
