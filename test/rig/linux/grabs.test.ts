// Other programs that take the mouse or the keyboard, while the intended window is in front.
import { once } from "node:events"
import { expect, it, onTestFinished } from "vitest"
import { linuxInfo, spawnLinux } from "../../../scripts/rig/linux/instance.ts"
import { startProxy } from "../../../scripts/rig/tcpProxy.ts"
import * as L from "./support.ts"

const config = { focusFallback: "allow", allowHardwareInput: true }
const document = { controlType: "Document" }
const hardware = true

it("sends nothing past an open menu, be it another app's or the window's own", async () => {
  const [client, other] = [L.connect({ config }), L.connect({ config })]
  const editor = await L.openEditor(client, "mine")
  await client.act("window_control", { action: "move", x: 20, y: 500 })
  await L.openEditor(other, "theirs")
  await other.act("window_control", { action: "move", x: 1000, y: 50 })
  await other.act("click", { target: { name: "Edit" }, hardware })
  await client.call("screen_read", { target: { windowId: editor.window.windowId } })
  for (const refusal of [
    await client.refused("click", { target: document, hardware }),
    await client.refused("type", { text: "x", hardware }),
  ])
    expect(refusal).toMatchObject({ code: "INPUT_BLOCKED", message: expect.stringContaining("open menu") })

  await other.act("click", { target: { name: "File", controlType: "MenuItem" }, hardware })
  expect((await other.refused("click", { target: document, hardware })).message).toContain("swallowed")
  await other.act("key", { keys: "Esc" })
  await client.act("click", { target: document, hardware })
  await client.act("type", { text: "!", hardware })
  const texts = [(await client.act("read_text", document)).text, (await other.act("read_text", document)).text]
  expect(texts).toEqual(["mine!", "theirs"])
})

it("presses the buttons and keys that are meant, for a left-handed user with Num Lock off", async () => {
  const client = L.connect({ config })
  await L.openEditor(client, "word")
  L.sh("xmodmap -e 'pointer = 3 2 1'")
  onTestFinished(() => L.sh("xmodmap -e 'pointer = default'"))
  // A right click would open a menu, and a left one puts the caret at the end.
  await client.act("click", { target: document, hardware })
  await client.act("key", { keys: "Numpad7" })
  expect((await client.act("read_text", document)).text).toBe("word7")
  expect(L.sh("xset q")).toMatch(/Num Lock: +off/)
})

/** A bar like dmenu's, which no window manager knows. It runs each line of its input, and prints the keys that it gets. */
const BAR = `import os, sys, tkinter
root = tkinter.Tk()
root.overrideredirect(True)
root.geometry("200x20+1700+0")
root.bind("<Key>", lambda key: print(key.char, end="", flush=True))
def take_focus():
    os.system(f"xdotool windowfocus {root.winfo_id()}")
    root.focus_force()
def obey(*_):
    exec(sys.stdin.readline())
    root.update()
    print(file=sys.stderr, flush=True)
root.wait_visibility()
root.tk.createfilehandler(sys.stdin, tkinter.READABLE, obey)
root.mainloop()`

const startBar = () => {
  const bar = spawnLinux(["python3", "-c", BAR])
  onTestFinished(bar.stop)
  let got = ""
  bar.stdout.on("data", (text) => (got += text))
  return { run: (line) => (bar.stdin.write(`${line}\n`), once(bar.stderr, "data")), got: () => got }
}

it("sends nothing to a program that covers the window, has grabbed the devices or has taken the focus unannounced", async () => {
  const client = L.connect({ config })
  await L.openEditor(client)
  await client.act("window_control", { action: "move", x: 500, y: 200 })
  const bar = startBar()
  await bar.run("root.geometry('1000x1000+400+40'); root.lift()")
  expect((await client.refused("click", { target: document, hardware })).message).toContain("no known window lies at")
  await bar.run("root.geometry('200x20+1700+0'); root.grab_set_global()")
  expect((await client.refused("click", { target: document, hardware })).code).toBe("INPUT_BLOCKED")
  expect((await client.refused("key", { keys: "A" })).code).toBe("INPUT_BLOCKED")
  await bar.run("root.grab_release(); take_focus()")
  // The window manager may be asked for the focus in time, and then the key is the editor's.
  const sent = await client.act("key", { keys: "B" }).then(Boolean, () => false)
  await bar.run("take_focus()")
  L.sh("xdotool type .")
  await expect.poll(bar.got).toBe(".")
  expect((await client.act("read_text", document)).text).toBe(sent ? "b" : "")
})

it("neither opens a Qt combo box nor moves a slider for keys that are held back", async () => {
  const client = L.connect({ config })
  const { windowId } = await L.openSample(client, "qtSignals", "Push")
  const bar = startBar()
  await bar.run("root.grab_set_global()")
  expect((await client.refused("type", { controlType: "ComboBox", text: "Large" })).code).toBe("INPUT_BLOCKED")
  await bar.run("root.grab_release()")
  expect((await client.call("screen_read", { window: windowId })).shown).not.toContain("expanded")
  await client.act("type", { element: "Volume", text: "1" })
  onTestFinished(() => void L.sh("xdotool keyup shift"))
  L.sh("xdotool keydown shift")
  expect((await client.refused("type", { element: "Volume", text: "7" })).code).toBe("INPUT_BLOCKED")
  expect((await client.call("screen_read", { window: windowId })).shown).toContain('"Volume" ="1"')
})

it("does not take the grab of a program that shows nothing for the window's own", async () => {
  const client = L.connect({ config })
  await L.openEditor(client)
  const bar = startBar()
  await bar.run("root.geometry('4x4+1700+0')")
  await client.act("click", { target: document, hardware })
  await bar.run("root.grab_set_global()")
  expect((await client.refused("click", { target: document, hardware })).message).toContain("grabbed all input")
  expect((await client.refused("key", { keys: "A" })).message).toContain("grabbed all input")
})

it("stops, and claims nothing, when the keyboard is grabbed in mid text", async () => {
  const proxy = await startProxy(linuxInfo().config.ssh.port)
  onTestFinished(proxy.close)
  const [client, witness] = [L.connect({ config, ssh: { port: proxy.port } }), L.connect()]
  const { window } = await L.openEditor(client)
  await witness.call("screen_read", { target: { windowId: window.windowId } })
  const bar = startBar()
  await bar.run("pass")
  proxy.latencyMs = 60
  const typing = client.refused("type", { text: "a".repeat(4000), hardware })
  await expect.poll(async () => (await witness.act("read_text", document)).text).not.toBe("")
  await bar.run("root.grab_set_global(); root.focus_force()")
  const { code, message } = await typing
  L.sh("xdotool type .")
  await expect.poll(bar.got).toMatch(/\.$/)
  // One run of keys may have been on its way.
  if (code === "UNKNOWN_OUTCOME") return expect(bar.got()).toMatch(/^a{0,48}\.$/)
  const { length } = (await witness.act("read_text", document)).text
  expect([message, bar.got()]).toEqual([expect.stringContaining(`${length} characters were typed`), "."])
})
