// Where AT-SPI's calls are not what a person's input would be to a GTK 3 app, judged by what the app took.
import { expect, it } from "vitest"
import { killLinuxSshd } from "../../../scripts/rig/linux/instance.ts"
import * as L from "./support.ts"

const openForm = (client) => L.openSample(client, "gtk3Form", "Save")

it("leaves a field before the next click, in front and behind", async () => {
  const client = L.connect()
  const behind = await openForm(client)
  const front = await openForm(client)
  const saves = async ({ state }, field, text, taken) => {
    expect(await client.act("type", { element: field, text })).toMatchObject({ confirmed: true })
    await client.act("click", { element: "Save" })
    await expect.poll(state).toMatchObject(taken)
    expect(L.activeWindow()).toBe(front.windowId)
  }
  await saves(front, "Day", "Monday", { day: "Monday" })
  await saves(front, "Seats", "7", { seats: 7 })
  await client.call("screen_read", { window: behind.windowId })
  await saves(behind, "Day", "Friday", { day: "Friday" })
  await saves(behind, "Town", "Lima", { town: "Lima" })
  await saves(behind, "Town", "Linz", { town: "Linz" })
})

it("leaves a dialog that it opened able to take keys, also from a later connection", async () => {
  const { windowId, state } = await openForm(L.connect())
  for (const [index, names] of [["Ask"], ["Tools", "Ask again"], ["Ask below"], ["More", "Ask more"]].entries()) {
    const client = L.connect()
    await client.call("screen_read", { window: windowId })
    for (const element of names) await client.act("click", { element })
    await client.until({ kind: "window", match: { title: "Sure?" } })
    await (
      await killLinuxSshd()
    )()
    // An app listens to its keys only while a client is connected.
    const next = L.connect()
    await next.call("screen_read", { window: "Sure?" })
    await next.act("key", { keys: "Esc" })
    await expect.poll(state).toMatchObject({ answers: index + 1 })
  }
})

it("reaches a tab that does not fit, and buttons under another and beside a popover", async () => {
  const client = L.connect()
  const { state } = await openForm(client)
  expect(await client.act("click", { element: "Page 17" })).toMatchObject({ confirmed: true })
  expect(state()).toMatchObject({ page: 17 })
  await client.act("click", { element: "Covered" })
  await expect.poll(state).toMatchObject({ pressed: "Covered" })
  for (const element of ["More", "Save"]) await client.act("click", { element })
  await expect.poll(state).toMatchObject({ seats: 0 })
})
