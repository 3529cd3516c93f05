// The desktop tools on apps of each toolkit, judged by saved files, by pages' own reports and by the X server.
import { readFileSync } from "node:fs"
import { describe, expect, it, onTestFinished } from "vitest"
import { spawnLinux } from "../../../scripts/rig/linux/instance.ts"
import { centreOf } from "../../../src/domain/desktop/geometry.ts"
import { decodePng } from "../../../src/domain/desktop/linux/pictures.ts"
import { elementIn } from "../../desktop/driver.ts"
import { pairedAgent } from "../support/channels.ts"
import * as L from "./support.ts"

const realInput = { config: { focusFallback: "allow", allowHardwareInput: true } }
const document = { controlType: "Document" }

describe.each(["mousepad", "gnome-text-editor", "featherpad"])("in %s", (program) => {
  it("edits in the background, behind another window, and saves with real keys", async () => {
    const client = L.connect(realInput)
    const editor = await L.openEditor(client, "first\n", program)
    const cover = await L.openEditor(L.connect())
    const type = (text, mode) => client.act("type", { ...document, text, mode })
    expect(await type("你好 😀", "replace")).toMatchObject({ confirmed: true })
    expect(await type(" é", "append")).toMatchObject({ confirmed: true })
    expect(L.activeWindow()).toBe(cover.window.windowId)
    await client.act("type", { ...document, text: " Zoë 中!", mode: "append", hardware: true })
    await client.act("key", { keys: "Ctrl+S" })
    await expect.poll(() => editor.saved().trimEnd()).toBe("你好 😀 é Zoë 中!")
    expect((await client.call("screen_read", { target: { windowId: cover.window.windowId } })).shown).not.toContain(
      "Zoë",
    )
  })
})

it("leads the way through a menu, refuses what is stale or blocked, and sends no keys without leave", async () => {
  const client = L.connect({ config: { focusFallback: "never" } })
  const editor = await L.openEditor(client)
  expect((await client.refused("click", { target: { name: "Select All" } })).message).toContain('"Edit" > "Select All"')
  expect((await client.refused("key", { keys: "Ctrl+S" })).code).toBe("NEEDS_REAL_INPUT")
  await client.act("type", { ...document, text: "unsaved" })
  await client.act("window_control", { action: "close" })
  await client.until({ kind: "window", match: { title: "Save Changes" } })
  const blocked = await client.refusal("click", {
    basedOn: editor.basedOn,
    target: { elementId: elementIn(editor, "File").elementId },
  })
  expect(blocked.message).toContain('dialog "Save Changes"')
  await client.act("click", { target: { name: "Save" } })
  await expect.poll(editor.saved).toBe("unsaved")
})

it("types into a window on another workspace", async () => {
  const client = L.connect(realInput)
  const { windowId } = (await L.openEditor(client)).window
  onTestFinished(() => L.sh("xdotool set_desktop 0"))
  L.sh(`xdotool set_desktop_for_window ${windowId} 1`)
  await expect.poll(() => L.sh(`xprop -id ${windowId} WM_STATE`)).toContain("Iconic")
  await client.call("screen_read", { window: windowId })
  expect(await client.act("type", { ...document, text: "far", hardware: true })).toMatchObject({ confirmed: true })
})

it("moves, minimises, restores and maximises a window", async () => {
  const client = L.connect()
  const { window } = await L.openEditor(client)
  const control = async (input) => (await client.act("window_control", input)).window
  expect((await control({ action: "move", x: 200, y: 150 })).rect).toMatchObject({ x: 200, y: 150 })
  expect((await control({ action: "resize", width: 700, height: 400 })).rect).toEqual({
    x: 200,
    y: 150,
    width: 700,
    height: 400,
  })
  expect(L.sh(`xdotool getwindowgeometry ${window.windowId}`)).toContain("700x400")
  expect(await control({ action: "minimize" })).toMatchObject({ minimized: true })
  expect((await client.refusal("screen_shot", { target: { windowId: window.windowId } })).message).toContain(
    "minimised",
  )
  expect((await control({ action: "restore" })).minimized).toBeFalsy()
  expect((await control({ action: "maximize" })).rect.width).toBe(1920)
  // Mutter hides a window by its state alone, so the screen at its place shows another.
  L.xlib(`state = x.XInternAtom(display, b"WM_STATE", 0)
x.XChangeProperty(display, ${window.windowId}, state, state, 32, 0, (c.c_long * 2)(3, 0), 2)`)
  expect((await client.refusal("screen_shot", { window: window.windowId })).message).toContain("another workspace")
})

const pad = `<body style="margin: 0"><button id="target" onclick="say('clicked ' + this.textContent)">Target</button>
<button onclick="target.textContent = 'Delete all'; pad.style.background = '#f00'">Change</button>
<div id="pad" role="img" aria-label="Pad" style="width: 400px; height: 200px; background: #0078d7"></div>
<script>
let sent = Promise.resolve()
const say = (event) => (sent = sent.then(() => fetch("/", { method: "POST", body: new URLSearchParams({ event }) })))
for (const type of ["mousedown", "mouseup", "dblclick"]) {
  pad.addEventListener(type, (e) => say([type, e.button, e.offsetX, e.offsetY, e.ctrlKey ? "ctrl" : ""].join(" ").trim()))
}
pad.onwheel = (e) => say("wheel " + Math.sign(e.deltaY))
pad.oncontextmenu = () => false
</script>`

describe.each(["chromium", "firefox-esr"])("in %s", (browser) => {
  it("hits the exact pixel, and refuses a renamed element and changed pixels", async () => {
    const client = L.connect(realInput)
    const page = await L.servePage(pad)
    const seen = await client.launch(browser, L.browserArgs(browser, page.url), page.title, { name: "Pad" })
    const { x, y } = elementIn(seen, "Pad").rect
    await client.act("click", { target: { x: x + 30, y: y + 40 }, modifiers: ["ctrl"] })
    await client.act("click", { target: { name: "Pad" }, button: "right" })
    await client.act("move", { target: { x: x + 20, y: y + 20 }, drag: { toX: x + 90, toY: y + 60 } })
    await client.act("scroll", { name: "Pad", direction: "down", amount: 1 })
    const { basedOn } = await client.call("screen_read", { target: { windowTitle: page.title } })
    await client.act("click", { target: { name: "Change" } })
    await client.until({ kind: "element", target: { windowTitle: page.title }, match: { name: "Delete all" } })
    const target = { elementId: elementIn(seen, "Target").elementId }
    expect((await client.refusal("click", { basedOn, target })).code).toBe("STALE_TREE")
    expect((await client.refusal("click", { basedOn, target: { x: x + 50, y: y + 50 } })).code).toBe("STALE_PIXELS")
    await client.act("click", { target: { name: "Delete all" } })
    await expect
      .poll(() => page.posts.map(({ event }) => event))
      .toEqual([
        "mousedown 0 30 40 ctrl",
        "mouseup 0 30 40 ctrl",
        "mousedown 2 200 100",
        "mouseup 2 200 100",
        "mousedown 0 20 20",
        "mouseup 0 90 60",
        "wheel 1",
        "clicked Delete all",
      ])
  })

  it("claims no text that the page did not get, and scrolls to a button for the real mouse", async () => {
    const client = L.connect(realInput)
    const page = await L.servePage(L.orderForm)
    await client.launch(browser, L.browserArgs(browser, page.url), page.title, { name: "Send order" })
    const setValue = { name: "Name", controlType: "Edit", pattern: "setValue", value: "never" }
    expect((await client.refused("invoke", setValue)).code).toBe("NEEDS_REAL_INPUT")
    expect((await client.refused("type", { name: "Code", text: "12345" })).message).toContain('It now holds "123"')
    // The second time, the choice is already made.
    for (const _ of [1, 2]) await client.act("type", { name: "Size", controlType: "ComboBox", text: "Large" })
    // Borrowed keycodes keep the window manager busy, and it holds clicks back meanwhile.
    const notes = String.fromCodePoint(...Array.from({ length: 40 }, (_, index) => 0x4e00 + index))
    await client.act("type", { name: "Notes", controlType: "Edit", text: notes })
    await client.act("click", { target: { name: "Gift" }, hardware: true })
    await client.act("click", { target: { name: "Send order" }, hardware: true })
    await expect.poll(() => page.posts).toMatchObject([{ name: "", code: "123", size: "Large", notes, gift: "on" }])
  })
})

it("pictures a covered window by its own pixels, and pages through a page of 10,000 nodes", async () => {
  const client = L.connect()
  const rows = Array.from({ length: 5000 }, (_, row) => `<p><a href="#${row}">row ${row}</a></p>`).join("")
  const page = await L.servePage(pad + rows)
  const seen = await client.launch("chromium", L.browserArgs("chromium", page.url), page.title, { name: "row 800" })
  const target = { windowId: seen.window.windowId }
  expect(seen.shown).toContain('"row 100"')
  expect(seen.shown).not.toContain('"row 4000"')
  expect((await client.call("screen_read", { target, offset: 500 })).shown).toContain('"row 700"')

  const cover = L.connect()
  await L.openEditor(cover)
  await cover.act("window_control", { action: "maximize" })
  const colorOfPad = async () => {
    const { rect } = elementIn(seen, "Pad")
    const { pixels } = await client.call("screen_read", { target })
    return pixels.find(({ x, y }) => x === centreOf(rect).x && y === centreOf(rect).y)?.color
  }
  await expect.poll(colorOfPad).toBe("rgb(0, 120, 215)")
  const shot = await client.call("screen_shot", { target })
  expect(readFileSync((shot.image ?? shot.file).path).readUInt32BE(16)).toBe(seen.window.rect.width)
  expect(shot.shown).not.toContain("Mousepad")
})

it("says so while Chromium has not described its page", async () => {
  const page = await L.servePage(L.orderForm)
  const command = ["env", "ACCESSIBILITY_ENABLED=1", "chromium", ...L.browserArgs("chromium", page.url)]
  const pid = Number(L.runLinux(["sh", "-c", 'setsid "$@" >/dev/null 2>&1 & echo $!', "sh", ...command]))
  await L.waitFor("the page", () => L.sh(`xdotool search --name '${page.title}'; true`))
  L.endAfterTest(pid)
  const renderers = L.sh(`ps -s ${pid} -o pid=,args=`)
    .match(/\d+(?= \S+ --type=renderer)/g)
    .join(" ")
  const client = L.connect()
  const read = async () => (await client.call("screen_read", { target: { windowTitle: page.title } })).shown
  L.sh(`kill -STOP ${renderers}`)
  await expect.poll(read).toContain("has not described its page")
  L.sh(`kill -CONT ${renderers}`)
  await expect.poll(read).toContain("Send order")
  expect(await read()).not.toContain("has not described")
})

/** A plain window of 333x100 that changes one bit of each pixel that its input names. */
const paintDots = `import sys, tkinter
root = tkinter.Tk()
root.overrideredirect(True)
root.geometry("333x100+11+7")
canvas = tkinter.Canvas(root, background="#102030", highlightthickness=0)
canvas.pack(fill="both", expand=True)
def paint(*_):
    x, y = map(int, sys.stdin.readline().split())
    canvas.create_rectangle(x, y, x + 1, y + 1, fill="#102031", width=0)
root.tk.createfilehandler(sys.stdin, tkinter.READABLE, paint)
root.mainloop()`

// The agent's pictures come through shared memory.
it.for(["SSH", "the agent"])("shows each changed pixel in the next picture through %s, wherever it is", async (way) => {
  const region = { left: 11, top: 7, right: 344, bottom: 107 }
  const painter = spawnLinux(["python3", "-c", paintDots], { stdio: ["pipe", "pipe", "inherit"] })
  onTestFinished(painter.stop)
  const channel = way === "SSH" ? undefined : await pairedAgent("linux")
  onTestFinished(() => channel?.close())
  const { call } = L.connect({ channel })
  const dots = async () => {
    const shot = await call("screen_shot", { region })
    const { pixels } = decodePng(readFileSync((shot.image ?? shot.file).path))
    return [...pixels.keys()].filter((index) => pixels[index] !== 0x102030).slice(0, 20)
  }
  await expect.poll(dots).toEqual([])
  const painted = []
  for (const [x, y] of [
    [0, 0],
    [332, 31],
    [166, 32],
    [167, 63],
    [1, 64],
    [83, 96],
    [332, 99],
  ]) {
    painter.stdin.write(`${x} ${y}\n`)
    painted.push(y * 333 + x)
    await expect.poll(dots).toEqual(painted)
  }
})

it("knows several monitors", async () => {
  L.sh(
    "xrandr --setmonitor '*left' 1280/340x1080/280+0+0 screen; xrandr --setmonitor right 640/170x800/210+1280+0 none",
  )
  onTestFinished(() => L.sh("xrandr --delmonitor left; xrandr --delmonitor right"))
  const client = L.connect(realInput)
  const { call } = client
  expect((await call("display_list")).displays).toMatchObject([
    { primary: true, rect: { x: 0, width: 1280, height: 1080 } },
    { primary: false, rect: { x: 1280, width: 640, height: 800 } },
  ])
  const shot = await call("screen_shot", { wholeScreen: true, display: 1 })
  expect(readFileSync((shot.image ?? shot.file).path).readUInt32BE(16)).toBe(640)

  const { window } = await L.openEditor(client, "word")
  await client.act("window_control", { action: "move", x: 1280, y: 500 })
  await call("screen_read", { target: { windowId: window.windowId } })
  expect((await client.refused("click", { target: { x: 1500, y: 850 } })).message).toContain("off the screen")
  await client.act("click", { target: { x: 1500, y: 700 } })
  await client.act("type", { text: "s", hardware: true })
  expect((await client.act("read_text", document)).text).toBe("words")
})

it("types the same text under Caps Lock and under another layout, and leaves both as they were", async () => {
  L.sh("setxkbmap de,ru; xdotool key Caps_Lock")
  L.xlib("x.XkbLockGroup(display, CORE, 1)")
  expect(L.sh("xset q")).toMatch(/Group 2: +on/)
  onTestFinished(() => L.sh("setxkbmap us; xset q | grep -q 'Caps Lock: *off' || xdotool key Caps_Lock"))
  const map = L.keyboardMap()
  const client = L.connect(realInput)
  const editor = await L.openEditor(client)
  await client.act("type", { ...document, text: "Lazy @[ß]{é}^~ Яя", hardware: true })
  await client.act("key", { keys: "Ctrl+S" })
  await expect.poll(editor.saved).toBe("Lazy @[ß]{é}^~ Яя")
  expect(L.sh("xset q")).toMatch(/Caps Lock: +on[^]*Group 2: +on/)
  expect(L.keyboardMap()).toBe(map)
})

it.for([
  ["featherpad", "File"],
  ["gnome-text-editor", "Main Menu"],
])("opens a dialog from the menu of %s, and cancels it", async ([program, menu]) => {
  const client = L.connect()
  const { window } = await L.openEditor(client, "text", program)
  await client.act("click", { target: { name: menu } })
  await client.until({ kind: "element", target: { windowId: window.windowId }, match: { name: "Save As" } })
  await client.act("click", { target: { name: "Save As", controlType: "MenuItem" } })
  const cancel = { kind: "element", target: { windowId: window.windowId }, match: { name: "Cancel" } }
  await client.until(cancel)
  await client.act("click", { target: { name: "Cancel" } })
  await client.until({ ...cancel, gone: true })
})
