// Links that break in the middle of input, and clients that want the keyboard at once.
import { Layer } from "effect"
import { expect, it, onTestFinished } from "vitest"
import { linuxInfo } from "../../../scripts/rig/linux/instance.ts"
import { startProxy } from "../../../scripts/rig/tcpProxy.ts"
import { DesktopLive } from "../../../src/layers/desktop/DesktopLive.ts"
import { ViminaLive } from "../../../src/layers/vimina/ViminaLive.ts"
import { coreServices } from "../../support/core.ts"
import { clientOf } from "../../vimina/support/harness.ts"
import * as L from "./support.ts"

const config = { focusFallback: "allow", allowHardwareInput: true }
const document = { controlType: "Document" }

const badLink = async () => {
  const proxy = await startProxy(linuxInfo().config.ssh.port)
  onTestFinished(proxy.close)
  return proxy
}

const vimina = (ssh = {}) =>
  clientOf(
    Layer.provide(ViminaLive, DesktopLive),
    coreServices({ config: { ssh: { ...linuxInfo().config.ssh, ...ssh } } }),
  )

const textOf = async (editor) => {
  const client = L.connect()
  await client.call("screen_read", { target: { windowId: editor.window.windowId } })
  return (await client.act("read_text", document)).text
}

it("scans, clicks a label, types and runs a script through the Vimina tools", async () => {
  const editor = await L.openEditor(L.connect())
  const { call } = vimina()
  await call("scan", { title: editor.name })
  await call("clickLabel", { label: "Edit" })
  await expect.poll(() => L.sh("xdotool search --onlyvisible --class mousepad").trim().split("\n").length).toBe(2)
  await call("key", { keys: "Esc" })
  await call("input", { text: "你好" })
  await call("runVma", { script: 'input(" again")\nkey("Ctrl+S")' })
  await expect.poll(editor.saved).toBe("你好 again")
})

it.for(["drop", "stall"])("leaves no key or button down when the link does a %s", async (fault) => {
  await L.openEditor(L.connect())
  const proxy = await badLink()
  const { call } = vimina({ port: proxy.port })
  await call("keyDown", { keys: "Shift" })
  await call("mouseDown", { x: 1900, y: 1000 })
  expect(L.keysDown()).toEqual(["key[50]", "button[1]"])
  proxy[fault]()
  await expect.poll(L.keysDown).toEqual([])
  proxy.drop()
})

it("types nothing twice and gives the keyboard map back when the link drops in mid text", async () => {
  const proxy = await badLink()
  const client = L.connect({ config, ssh: { port: proxy.port } })
  const editor = await L.openEditor(client)
  const map = L.keyboardMap()
  const text = String.fromCodePoint(...Array.from({ length: 600 }, (_, index) => 0x4e00 + index))
  proxy.latencyMs = 60
  const typing = client.refused("type", { ...document, text, hardware: true })
  await expect.poll(() => textOf(editor)).not.toBe("")
  proxy.stall()
  await expect.poll(L.keyboardMap).not.toBe(map)
  proxy.drop()
  expect((await typing).code).toBe("UNKNOWN_OUTCOME")
  await expect.poll(L.keyboardMap).toBe(map)
  expect(L.keysDown()).toEqual([])
  const typed = await textOf(editor)
  expect(typed.length).toBeLessThan(text.length)
  expect(typed).toBe(text.slice(0, typed.length))
  expect((await client.call("app_list")).shown).toContain(editor.name)
})

it("lets two clients type into two windows at once, each into its own", async () => {
  const clients = [L.connect({ config }), L.connect({ config })]
  const editors = [await L.openEditor(clients[0]), await L.openEditor(clients[1])]
  const texts = ["a甲".repeat(60), "b乙".repeat(60)]
  await Promise.all(
    clients.map((client, index) => client.act("type", { ...document, text: texts[index], hardware: true })),
  )
  expect(await Promise.all(editors.map(textOf))).toEqual(texts)
})

it("keeps another client's keys out while a key is held down", async () => {
  const client = L.connect({ config })
  const editor = await L.openEditor(client)
  const { call } = vimina()
  await call("keyDown", { keys: "Shift" })
  const typing = client.act("type", { ...document, text: "lower", hardware: true })
  await client.call("screen_shot", { wholeScreen: true })
  await call("keyUp", { keys: "Shift" })
  await typing
  expect(await textOf(editor)).toBe("lower")
})
