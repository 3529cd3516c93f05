// GTK containers that misreport what they hold, judged by what the app took.
import { Effect, Layer } from "effect"
import { expect, it } from "vitest"
import { Observations } from "../../../src/services/desktop/Observations.ts"
import { elementIn, idIn } from "../../desktop/driver.ts"
import * as L from "./support.ts"

it("finds a control on a libadwaita page over a new connection, until the page is hidden", async () => {
  const client = L.connect()
  const { seen, state } = await L.openSample(client, "gtk4Pages", "Count")
  const store = await client.runtime.runPromise(Effect.service(Observations))
  // As with `farhand call`, the read is kept, and what the connection learnt in it is not.
  const anew = () => L.connect({ observations: Layer.succeed(Observations, store) })
  const count = { element: idIn(seen, "Count"), basedOn: seen.basedOn }
  const { observationId } = await anew().act("click", count)
  await expect.poll(state).toEqual({ count: 1 })
  const other = L.connect()
  await other.call("screen_read", { window: seen.window.windowId })
  await other.act("click", { element: "Turn" })
  await other.until({ kind: "element", target: { windowId: seen.window.windowId }, match: { name: "Second page" } })
  const later = { ...count, basedOn: { ...seen.basedOn, observationId } }
  expect((await anew().refused("click", later)).message).toContain('"Count" is gone')
  expect(state()).toEqual({ count: 1 })
})

it("disables what is in a disabled GTK 4 box, and lists a libadwaita page under its own title", async () => {
  const client = L.connect()
  const { seen, windowId } = await L.openSample(client, "gtk4Pages", "Count")
  expect(["Locked", "Turn"].map((name) => elementIn(seen, name).enabled)).toEqual([false, true])
  await client.act("click", { element: "Turn" })
  await client.until({ kind: "element", target: { windowId }, match: { name: "Second page" } })
  const { shown } = await client.call("screen_read", { window: windowId })
  expect(shown).toMatch(/Group "Second"\n +e\d+ Text "Second page"/)
  expect(shown).not.toContain('"First"')
})

it("reads the rows of a GTK 4 tree view from its picture, and clicks one", async () => {
  const client = L.connect()
  const { seen, state } = await L.openSample(client, "gtk4Pages", "Count")
  expect(seen.shown).toMatch(/Button "Item"[^]*"Apples"[^]*"Bread"[^]*"Coffee"/)
  await client.act("click", { element: "Coffee" })
  await expect.poll(state).toMatchObject({ row: 2 })
})

it("knows what is in sight in GTK 3 rows that are event boxes, and clicks it", async () => {
  const client = L.connect()
  const { seen, state, windowId } = await L.openSample(client, "gtk3Rows", "Key 0")
  const outOfSight = (read, ...names) => names.map((name) => elementIn(read, name).states.includes("offscreen"))
  expect(outOfSight(seen, "Key 0", "Reset 0", "Key 20", "Reset 20")).toEqual([false, false, true, true])
  await client.act("click", { element: "Key 20" })
  await expect.poll(state).toEqual({ row: 20 })
  const scrolled = await client.call("screen_read", { window: windowId })
  expect(outOfSight(scrolled, "Key 0", "Reset 0", "Key 20", "Reset 20")).toEqual([true, true, false, false])
  await client.act("click", { element: "Key 21" })
  await expect.poll(state).toEqual({ row: 21 })
  for (const reset of [21, 35, 1]) {
    await client.act("click", { element: `Reset ${reset}` })
    await expect.poll(state).toEqual({ row: 21, reset })
  }
})
