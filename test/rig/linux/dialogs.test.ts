// A dialog that an app opens when another has closed.
import { expect, it } from "vitest"
import * as L from "./support.ts"

it.for(["At once", "After a moment", "After work", "After long work"])(
  "shows the dialog that follows a dialog, and says what it blocks: %s",
  async (element) => {
    const client = L.connect()
    const { windowId } = await L.openSample(client, "gtk3Chain", element)
    const [details] = (await client.act("click", { element })).opened
    await client.call("screen_read", { window: details.window.windowId })
    expect((await client.act("click", { element: "Store" })).shown).toMatch(
      /has closed[^]*It opened a dialog[^]*"Not stored"/,
    )
    await client.call("screen_read", { window: windowId })
    await expect(client.act("click", { element })).rejects.toThrow(/dialog "Not stored" \(windowId \d+\), which blocks/)
  },
)

it("shows the question that follows an app's only window", async () => {
  const client = L.connect()
  await L.openSample(client, "gtk3Chain", "Leave")
  expect((await client.act("click", { element: "Leave" })).shown).toMatch(
    /has closed[^]*It opened a[^]*"Last question"/,
  )
})

it.for([
  ["while it is being listed", "Export", "Save"],
  ["a moment after its default button", "Store", "OK"],
])("says that a dialog has closed when it does so %s", async ([, opener, element]) => {
  const client = L.connect()
  await L.openSample(client, "gtk3Constants", "Export")
  await client.act("click", { element: opener })
  expect((await client.act("click", { element })).shown).toContain("The window has closed")
})
