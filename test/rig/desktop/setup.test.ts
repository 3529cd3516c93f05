// Controls as installers and small tools arrange them. The app's own state is the judge.
import { fileURLToPath } from "node:url"
import { afterAll, expect, it } from "vitest"
import { DesktopLive } from "../../../src/layers/desktop/DesktopLive.ts"
import { drive } from "../../desktop/driver.ts"
import { useRig } from "../support/index.ts"
import { launchScript } from "./apps/desk.ts"

const { config } = await useRig()
const app = await launchScript(fileURLToPath(new URL("apps/setup.ps1", import.meta.url)))
afterAll(app[Symbol.asyncDispose])

const start = async () => {
  const { call } = drive(DesktopLive, { config })
  const { shown, basedOn } = await call("screen_read", { window: app.windowId })
  return { shown, call, act: (tool, input) => call(tool, { basedOn, ...input }) }
}

it("types into a grid whose one editor follows the current cell", async () => {
  const { act } = await start()
  expect((await act("type", { element: "Last Row 2", text: "Lee" })).detail).toMatch(/^the cell shows it/)
  expect((await app.state()).people).toBe("a1 b1 a2 Lee")
})

it("shows and changes the ticks that a tree draws itself", async () => {
  const { shown, act } = await start()
  expect(shown).toMatch(/"Manual" \[[^\]]*unchecked\].*"Toolbar" \[checked\].*"Languages" \[mixed\].*"Core"$/m)
  expect((await act("invoke", { element: "Toolbar", pattern: "toggle" })).confirmed).toBe(true)
  expect((await app.state()).ticks).toBe("0 0 2 3")
})

it("names a tick box by the label beside it, and gives progress out of 100", async () => {
  const { shown, act } = await start()
  expect(shown).toContain('ProgressBar ="25"')
  await act("click", { element: "Desktop shortcut" })
  expect((await app.state()).shortcut).toBe(true)
})

it("names a row by its first text, and says which row has gone", async () => {
  const { shown, act } = await start()
  expect(shown).toContain('ListItem "Milk" ="Monday"')
  const steps = ["Milk", "Remove"].map((element) => ({ kind: "click", element }))
  const removed = (await act("multi_action", { steps })).shown
  expect((await app.state()).tasks).toBe("Eggs Tea")
  expect(removed).toContain('- "Milk" left the list')
  expect(removed).not.toMatch(/^- e\d+ ListItem "Tea"/m)
})

it("reads the question that a dialog paints itself", async () => {
  const { act, call } = await start()
  await act("click", { element: "Next" })
  expect((await call("wait_for", { window: "Confirm", element: "folder Reports", timeoutMs: 60_000 })).met).toBe(true)
})
