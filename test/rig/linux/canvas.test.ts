// An app whose document is no element, as AbiWord's, and whose message box has no title.
import { expect, it } from "vitest"
import * as L from "./support.ts"

const openCanvas = (client) => L.openSample(client, "gtk3Canvas", "Print")

it("types with no element into the canvas of a window behind, not into its toolbar's only field", async () => {
  const client = L.connect()
  const behind = await openCanvas(client)
  await openCanvas(client)
  await client.call("screen_read", { window: behind.windowId })
  expect(await client.act("type", { text: "24" })).toMatchObject({ confirmed: false })
  await expect.poll(behind.state).toEqual({ page: "24", size: "12" })

  // Chromium sees no double click in presses that have the same time.
  const { rect } = (await client.call("screen_read", { window: behind.windowId })).window
  await client.act("click", { x: rect.x + 100, y: rect.y + rect.height - 50, count: 3 })
  await expect.poll(() => behind.state().presses).toHaveLength(3)
})

it("lists a message box that has no title", async () => {
  const client = L.connect()
  await openCanvas(client)
  await client.act("click", { element: "Print" })
  await expect.poll(async () => (await client.call("app_list", {})).shown).toMatch(/^dialog "" windowId=\d+/m)
})
