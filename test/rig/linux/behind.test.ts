// Work in a window while the person has another in front.
import { expect, it } from "vitest"
import * as L from "./support.ts"

const openBehind = async (script: string, name: string) => {
  const client = L.connect()
  const sample = await L.openSample(client, script, name)
  const { windowId: front } = await L.openSample(client, "gtk3Chain", "Leave")
  L.sh(`xdotool windowmove ${front} 0 0 windowactivate --sync ${front}`)
  await client.call("screen_read", { window: sample.windowId })
  return { ...sample, client, front }
}

it("stays in front only while a Qt row's editor is open, and types a prefix of a box's choice", async () => {
  const { client, state, front, windowId } = await openBehind("qtFiles", "beta")
  const typed = await client.act("type", { controlType: "ComboBox", text: "xterm-2" })
  expect(typed.confirmed).toBe(true)
  await client.act("click", { element: "beta" })
  expect(L.activeWindow()).toBe(front)
  await client.act("key", { keys: "F2" })
  expect(L.activeWindow()).toBe(windowId)
  await client.act("type", { text: "gamma" })
  await client.act("key", { keys: "Enter" })
  await expect.poll(state, { timeout: 5000 }).toEqual({ name: "gamma", terminal: "xterm-2" })
})

it("presses a command for a Qt window's active document", async () => {
  const { client, state } = await openBehind("qtDocuments", "Put away")
  expect(state()).toEqual({ open: true })
  await client.act("click", { element: "Put away" })
  await expect.poll(state, { timeout: 5000 }).toEqual({ open: false })
})

it("does not blame a submitted text for what a later step puts in its field", async () => {
  const { client } = await openBehind("gtk3Constants", "Euler")
  const steps = [
    { kind: "type", element: "Value", text: "1.618" },
    { kind: "type", element: "Name", text: "phi" },
    { kind: "click", element: "Add" },
    { kind: "click", element: "Euler" },
  ]
  const { shown } = await client.act("multi_action", { steps })
  expect(shown).toMatch(/2\.718[^]*Added 1\.618|Added 1\.618[^]*2\.718/)
  expect(shown).toMatch(/^1, 2.* Done and confirmed/m)
})
