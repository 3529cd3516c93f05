// Menu entries whose own states are wrong about their submenus, judged by what the app took.
import { expect, it } from "vitest"
import * as L from "./support.ts"

const clicking =
  (client) =>
  async (...elements) => {
    const steps = elements.map((element) => ({ kind: "click", element }))
    const { shown } = await client.act("multi_action", { steps })
    expect(shown).not.toMatch(/FAILED|already was/)
    return shown
  }

it("opens a GTK 4 submenu again after a pick in it, and goes back by its heading", async () => {
  const client = L.connect()
  const { state } = await L.openSample(client, "gtk4Menus", "View")
  const click = clicking(client)
  await click('Button "Options"', "Look", "Dark")
  await expect.poll(state).toEqual({ pick: "Dark" })
  expect(await click('Button "Options"')).toMatch(/"Look" \[[^\]]*collapsed/)
  const opened = await client.act("invoke", { element: "Look", pattern: "expand" })
  expect(opened.shown).toMatch(/"Light" \[unchecked\].*"Dark" \[checked\]/)
  await click("Look", "Plain")
  await expect.poll(state).toEqual({ pick: "Plain" })

  await click("View", "Zoom", "Far")
  await click("View", "Zoom")
  expect((await client.act("click", { element: "Zoom" })).shown).toContain("confirmed (it already was)")
  await click("Near")
  await expect.poll(state).toEqual({ pick: "Near" })
})

it("gives a GTK 4 spin button a number whose digit is one of the app's shortcuts", async () => {
  const client = L.connect()
  const { state } = await L.openSample(client, "gtk4Menus", "View")
  const element = 'Spinner "Width"'
  expect((await client.act("type", { element, text: "12" })).shown).toContain("Done and confirmed")
  expect(state()).toEqual({ width: 12 })
  expect((await client.refused("type", { element, text: "99" })).message).toContain("from 1 to 50")
  expect(state()).toEqual({ width: 12 })
})

it("confirms a needless click on a GTK 3 submenu that shows its entries", async () => {
  const client = L.connect()
  await L.openEditor(client)
  const click = clicking(client)
  await click("Document", "Tab Size")
  await client.act("key", { keys: "Right" })
  await client.act("key", { keys: "Left" })
  expect(await click("Tab Size")).toContain("Other")
  expect((await client.act("click", { element: "Tab Size" })).shown).toContain("confirmed (it already was)")
})

it("takes no page's word that a submenu is open", async () => {
  const client = L.connect()
  const page = await L.servePage(`<div role="menubar"><button role="menuitem" aria-haspopup="menu" aria-expanded="true"
onclick="fetch('/', { method: 'POST', body: 'opened=1' })">Share</button></div>`)
  await client.launch("chromium", L.browserArgs("chromium", page.url), page.title, { name: "Share" })
  const { shown } = await client.act("invoke", { element: "Share", pattern: "expand" })
  expect(shown).toContain("Nothing sent, not confirmed")
  await clicking(client)("Share")
  await expect.poll(() => page.posts).toEqual([{ opened: "1" }])
})
