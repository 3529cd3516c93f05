// Whole jobs in a Swing form, which has no elements, judged by the record that it saves.
import { expect, it, onTestFinished } from "vitest"
import { centreOf } from "../../../src/domain/desktop/geometry.ts"
import { launchSwingSample } from "../support/index.ts"
import { press, startModel, type } from "./model.ts"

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
    expect(cursor).toEqual(at("save"))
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
