// What a program could do and a person could not, judged by what the app took.
import { expect, it } from "vitest"
import { idIn } from "../../desktop/driver.ts"
import * as L from "./support.ts"

const refusalOf = async (client, tool, input) => (await client.refused(tool, input)).message

it("gives GTK 3 controls only numbers that a person could", async () => {
  const client = L.connect()
  const { state } = await L.openSample(client, "gtk3Ranges", "Level")
  const before = state()
  for (const [element, text, numbers] of [
    ["Level", "6.7", "a whole number from 0 to 9"],
    ["Gain", "1.25", "a number in steps of 0.1 from 0 to 5"],
    ["Quality", "150", "a number from 0 to 100"],
    ["Quality", "-5", "a number from 0 to 100"],
    ["Copies", "12", "a number from 0 to 9"],
  ])
    expect(await refusalOf(client, "type", { element, text })).toContain(numbers)
  const set = { element: "Copies", pattern: "setRangeValue", value: 3.4 }
  expect(await refusalOf(client, "invoke", set)).toContain("a whole number")
  expect(state()).toEqual(before)
  for (const [element, text] of Object.entries({ Level: "9", Gain: "1.3", Quality: "73" }))
    expect(await client.act("type", { element, text })).toMatchObject({ confirmed: true })
  expect(await client.act("type", { element: "Bare", text: "6.7" })).toMatchObject({ confirmed: false })
  expect(state()).toMatchObject({ level: 9, gain: 1.3, quality: 73 })
})

it("keeps to a GTK 4 range, and presses nothing behind a libadwaita dialog", async () => {
  const client = L.connect()
  const { seen, state, windowId } = await L.openSample(client, "gtk4Dialogs", "Count")
  expect(await refusalOf(client, "type", { element: "Level", text: "6.7" })).toContain("a whole number from 0 to 9")
  expect(await refusalOf(client, "type", { element: "Copies", text: "12" })).toContain("from 0 to 9")
  await client.act("click", { element: "Show options" })
  const options = await client.call("screen_read", { window: windowId })
  expect(options.shown).toContain('"Options" [modal]')
  expect(await refusalOf(client, "click", { element: idIn(seen, "Count") })).toContain('dialog "Options" inside')
  await client.act("click", { element: "Reset" })
  expect(await refusalOf(client, "click", { element: idIn(options, "Reset") })).toContain('dialog "Sure?" inside')
  expect(state()).toEqual({ count: 0 })
  // The window has a Done too. Its toast is no dialog.
  const steps = ["No", "Done", "Count"].map((element) => ({ kind: "click", element }))
  const { ok, shown } = await client.act("multi_action", { steps })
  expect(ok, shown).toBe(true)
  await expect.poll(state).toEqual({ count: 1 })
})

const dialogs = `<script>const tell = (what) => fetch("/", { method: "POST", body: "what=" + what })</script>
<button onclick="tell('buy')">Buy</button> <button onclick="veil.hidden = false">Edit</button>
<input type="range" aria-label="Tip" step="5" value="10" id="tip">
<div id="veil" hidden style="position: fixed; inset: 0; background: #0008">
<div role="dialog" aria-modal="true" aria-label="Address" style="margin: 100px; background: white">
<button onclick="veil.hidden = true; tell('tip ' + tip.value)">Keep</button></div></div>
<button style="position: fixed; top: 200px" onclick="tell('above')">Above</button>
<div role="dialog" aria-modal="true" aria-label="Cookies" style="position: fixed; bottom: 0">We use some.</div>`

it.for(["chromium", "firefox-esr"])(
  "presses nothing behind a page's dialog in %s, and minds no banner",
  async (browser) => {
    const client = L.connect()
    const page = await L.servePage(dialogs)
    await client.launch(browser, L.browserArgs(browser, page.url), page.title, { name: "Buy" })
    expect(await refusalOf(client, "type", { element: "Tip", text: "150" })).toContain("from 0 to 100")
    expect(await refusalOf(client, "type", { element: "Tip", text: "37" })).toContain("took another value")
    await client.act("click", { element: 'Button "Edit"' })
    await client.until({ kind: "element", target: { windowTitle: page.title }, match: { name: "Keep" } })
    expect(await refusalOf(client, "click", { element: "Buy" })).toContain('dialog "Address" inside')
    for (const element of ["Above", "Keep", "Buy"]) await client.act("click", { element })
    await expect.poll(() => page.posts.map(({ what }) => what)).toEqual(["above", "tip 10", "buy"])
  },
)

it("launches an app whose first window gives way to another", async () => {
  const title = L.uniqueName("form")
  const args = ["/host/project/scripts/rig/linux/gtk3Splash.py", title]
  const { processId, window, shown } = await L.connect().call("app_launch", { name: "python3", args })
  L.endAfterTest(processId)
  expect(window.title).toBe(title)
  expect(shown).toContain('Button "Ready"')
})
