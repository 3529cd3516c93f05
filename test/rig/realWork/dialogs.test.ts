// A dialog that an app opens when another has closed.
import { join } from "node:path"
import { expect, it } from "vitest"
import { launchScript } from "../desktop/apps/desk.ts"
import { click, menu, startModel, type, untilWindow } from "./model.ts"

const launchChain = () => launchScript(join(import.meta.dirname, "../desktop/apps/chain.ps1"))

it("shows the warning that follows Program Manager's dialog, and names it when it hides the window's menu", async () => {
  const { launch, steps, act, call, refusal, waitForWindow } = await startModel()
  const basedOn = JSON.parse(/^basedOn: (.*)/m.exec(await launch("progman", "Program Manager"))[1])
  await steps(menu("File", "New"), untilWindow("New"), click("Program group"), click("OK"), untilWindow("Attributes"))
  await call("screen_read", { window: "Program Group Attributes" })
  const after = await steps(type("Tools", "Description"), type("tools.grp", "Group file"), click("OK"))
  expect(after).toMatch(/has closed[^]*It opened a dialog \(modal\)[^]*"WARNING"[^]*Are you sure/)
  for (const element of ["File", "Window"]) {
    expect(await refusal("click", { basedOn, element })).toMatch(/dialog "WARNING" \(windowId \d+\), which blocks/)
  }
  await waitForWindow("WARNING")
  expect(await act("click", { element: "Cancel" })).not.toContain("It opened")
})

it.for(["At once", "After work"])("shows the message that follows a form's dialog: %s", async (element) => {
  await using app = await launchChain()
  const { call, act } = await startModel()
  await call("screen_read", { window: app.windowId })
  expect(await act("click", { element })).toContain('"Details"')
  expect(await act("click", { element: "Store" })).toMatch(/has closed[^]*\(modal\)[^]*The disk is full/)
  expect(await act("click", { element: "OK" })).toContain("window unblocked")
})

it("shows the question that follows an app's only window", async () => {
  await using app = await launchChain()
  const { call, act } = await startModel()
  await call("screen_read", { window: app.windowId })
  expect(await act("click", { element: "Leave" })).toMatch(/has closed[^]*It opened a dialog[^]*Keep the changes/)
})
