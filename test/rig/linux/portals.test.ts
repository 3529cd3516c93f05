// Real keys under Wayland: a headless Mutter, and GNOME's own portal with its question to the user.
import { setTimeout as sleep } from "node:timers/promises"
import { Layer } from "effect"
import { expect, it, onTestFinished } from "vitest"
import { spawnLinux, startWaylandSession } from "../../../scripts/rig/linux/instance.ts"
import { ViminaLive } from "../../../src/layers/vimina/ViminaLive.ts"
import { coreServices } from "../../support/core.ts"
import { clientOf } from "../../vimina/support/harness.ts"
import { pairedAgent } from "../support/channels.ts"
import * as L from "./support.ts"

await startWaylandSession("gnome")

const document = { controlType: "Document" }

/** The portals serve only callers inside the session. */
const throughAgent = async () => {
  const channel = await pairedAgent("linux", undefined, "gnome")
  onTestFinished(channel.close)
  return { channel, ...L.connect({ channel, config: { focusFallback: "allow", allowHardwareInput: true } }) }
}

const viminaOver = ({ desktop, config }) => clientOf(Layer.provide(ViminaLive, desktop), coreServices({ config }))

const answer = (button) => {
  const controls = button === "Share" ? ["Allow Remote Interaction", button] : [button]
  const user = spawnLinux(["python3", "/host/project/scripts/rig/linux/answerPortal.py", ...controls], {}, "gnome")
  onTestFinished(user.stop)
  return user.exited
}

const processWithName = (name) => {
  const bus = "--session --print-reply=literal --dest=org.freedesktop.DBus / org.freedesktop.DBus"
  return /\d+$/.exec(
    L.sh(`dbus-send ${bus}.GetConnectionUnixProcessID string:org.freedesktop.${name}`, "gnome").trim(),
  )[0]
}

it("asks the user for the keyboard, takes a no, and sends keys only to the window that they are for", async () => {
  const client = await throughAgent()
  const editor = await L.openEditor(client, "", "mousepad", "gnome")
  const type = { basedOn: editor.basedOn, ...document, hardware: true }
  const declined = client.refusal("type", { ...type, text: "never" })
  await client.until({ kind: "window", match: { title: "Remote Desktop" } })
  await client.until({ kind: "element", target: { windowTitle: "Remote Desktop" }, match: { name: "Cancel" } })
  expect((await client.refused("click", { target: { name: "Cancel" } })).message).toContain("for the user there")
  await answer("Cancel")
  expect((await declined).message).toContain("said no")

  await Promise.all([client.act("type", { ...type, text: "Zoë 你好 <A~>" }), answer("Share")])
  await client.act("key", { keys: "Ctrl+S" })
  await expect.poll(editor.saved).toBe("Zoë 你好 <A~>")
  expect((await client.refused("click", { target: document, button: "right" })).message).toContain(
    "fills the only screen",
  )

  const { call } = viminaOver(client.channel)
  await call("input", { text: " one" })
  await call("runVma", { script: 'input(" two")\nkey("Ctrl+S")' })
  await expect.poll(editor.saved).toBe("Zoë 你好 <A~> one two")

  const other = await L.openEditor(client, "", "gnome-text-editor", "gnome")
  await client.act("type", { ...document, text: "GTK 4 中", hardware: true })
  const behind = await client.call("screen_read", { target: { windowTitle: editor.name } })
  expect((await client.refusal("key", { basedOn: behind.basedOn, keys: "X" })).message).toContain(
    "Ask the user to click it",
  )
  await client.call("key", { basedOn: other.basedOn, keys: "Ctrl+S" })
  await expect.poll(() => other.saved().trimEnd()).toBe("GTK 4 中")
})

it("asks again after the portal has ended with its question open", async () => {
  const client = await throughAgent()
  const editor = await L.openEditor(client, "", "mousepad", "gnome")
  const type = { basedOn: editor.basedOn, ...document, hardware: true }
  const cutOff = client.refusal("type", { ...type, text: "never" })
  await client.until({ kind: "window", match: { title: "Remote Desktop" } })
  const [portal, backend] = ["portal.Desktop", "impl.portal.desktop.gnome"].map(processWithName)
  // Both at once, or the next portal could start in between and take up with the old backend.
  L.sh(`kill -9 ${portal} ${backend}`, "gnome")
  expect((await cutOff).message).toContain("ended before it had an answer")
  await client.until({ kind: "window", match: { title: "Remote Desktop" }, gone: true })
  await Promise.all([client.call("type", { ...type, text: "again" }), answer("Share")])
  await client.call("key", { basedOn: editor.basedOn, keys: "Ctrl+S" })
  await expect.poll(editor.saved).toBe("again")
})

it.for(["chromium", "firefox-esr"])("fills in a form in %s", async (browser) => {
  const client = await throughAgent()
  const page = await L.servePage(L.orderForm)
  const args = [
    ...(browser === "chromium" ? ["--ozone-platform=wayland"] : []),
    ...L.browserArgs(browser, page.url, "gnome"),
  ]
  await client.launch(browser, args, page.title, { name: "Send order" })
  await Promise.all([client.act("type", { name: "Name", controlType: "Edit", text: "Zoë 你好" }), answer("Share")])
  const password = { name: "Password", controlType: "Edit" }
  expect((await client.refused("type", { ...password, text: "密码" })).message).toContain("Nothing was typed")
  await client.act("type", { ...password, text: "hunter2-Secret" })
  await client.act("click", { target: { name: "Send order" } })
  await expect.poll(() => page.posts).toMatchObject([{ name: "Zoë 你好", password: "hunter2-Secret" }])
})

const pad = `<body style="margin: 0"><canvas id="pad" role="img" aria-label="Pad" width="400" height="200"></canvas><script>
let said = Promise.resolve()
const say = (...words) => (said = said.then(() => fetch("/", { method: "POST", body: "event=" + words.join(" ") })))
pad.onmousedown = pad.onmouseup = (e) => say(e.type, e.button, e.offsetX, e.offsetY, e.ctrlKey)
pad.onwheel = (e) => say("wheel", Math.sign(e.deltaY))
pad.oncontextmenu = () => false
</script>`

it.for(["chromium", "firefox-esr"])("aims the mouse at %s only while it fills the screen", async (browser) => {
  const client = await throughAgent()
  const page = await L.servePage(pad)
  const args = [
    ...(browser === "chromium" ? ["--ozone-platform=wayland"] : []),
    ...L.browserArgs(browser, page.url, "gnome"),
  ]
  await client.launch(browser, args, page.title, { name: "Pad" })
  const read = () => client.call("screen_read", { target: { windowTitle: page.title } })
  const placeOfPad = async () => (await read()).elements.find(({ name }) => name === "Pad")?.rect
  // On so small a screen Firefox opens maximised.
  if (browser === "chromium") {
    expect((await client.refused("click", { target: { name: "Pad" }, button: "right" })).message).toContain("F11")
    await Promise.all([client.act("key", { keys: "F11" }), answer("Share")])
    await expect.poll(placeOfPad).toMatchObject({ x: 0, y: 0 })
  }
  const { x, y } = await placeOfPad()
  await Promise.all([client.act("click", { target: { name: "Pad" }, button: "right" }), answer("Share")])
  await client.act("click", { target: { x: x + 30, y: y + 140 }, modifiers: ["ctrl"] })
  await client.act("move", { target: { x: x + 20, y: y + 120 }, drag: { toX: x + 90, toY: y + 160 } })
  await client.act("scroll", { name: "Pad", direction: "down", amount: 1 })
  await expect
    .poll(() => page.posts.map(({ event }) => event))
    .toEqual([
      "mousedown 2 200 100 false",
      "mouseup 2 200 100 false",
      "mousedown 0 30 140 true",
      "mouseup 0 30 140 true",
      "mousedown 0 20 120 false",
      "mouseup 0 90 160 false",
      "wheel 1",
    ])
})

it("changes cells in Calc", async () => {
  const client = await throughAgent()
  const name = L.uniqueName("csv")
  await client.launch("localc", ["--infilter=CSV:44,34,76", L.writeInHome(name, "a,1\nb,2\n", "gnome")], name, {
    name: "B2",
  })
  await Promise.all([client.act("type", { name: "B3", text: "=B1+B2" }), answer("Share")])
  expect((await client.act("read_table", { controlType: "Table" })).shown).toContain("b\t2\n\t3\n")
})

it("leaves no key down when the agent is killed, and says why it has none over SSH", async () => {
  const { channel, ...client } = await throughAgent()
  const overSsh = L.connect({ ssh: { user: "gnome" }, config: { focusFallback: "allow" } })
  const editor = await L.openEditor(overSsh, "", "mousepad", "gnome")
  expect((await overSsh.refused("key", { keys: "A" })).message).toContain("farhand agent --desktop")
  await client.call("screen_read", { target: { windowTitle: editor.name } })
  await Promise.all([client.act("key", { keys: "Home" }), answer("Share")])
  await viminaOver(channel).call("keyDown", { keys: "A" })
  const length = async () => (await overSsh.act("read_text", document)).text.length
  const repeats = async () => (await length()) < (await sleep(300).then(length))
  await expect.poll(repeats).toBe(true)
  await channel.kill()
  await expect.poll(repeats).toBe(false)
})
