// Windows in which the plain way would reach another control or another value, judged by what the app holds.
import { expect, it } from "vitest"
import { idIn } from "../../desktop/driver.ts"
import * as L from "./support.ts"

const typeAndPress = async (client, element, text, button, mode?) => {
  const steps = [
    { kind: "type", element, text, ...(mode && { mode }) },
    typeof button === "string" ? { kind: "click", element: button } : button,
  ]
  return (await client.act("multi_action", { steps })).steps
}

it("types where the focus is in a window behind, reads past 600 choices, and only selects a clicked icon", async () => {
  const client = L.connect()
  const { seen, windowId, state } = await L.openSample(client, "gtk3Desk", "Done")
  expect(seen.shown).toContain('"Done"')
  await L.openEditor(client)
  expect((await client.call("screen_read", { window: windowId })).window.foreground).toBe(false)
  await client.act("type", { text: "7" })
  await expect.poll(state).toEqual({ text: "", line: expect.stringContaining("7") })

  const { elementId } = seen.elements.find(({ controlType }) => controlType === "ComboBox")
  await client.act("type", { element: elementId, text: "Town 550" })
  await client.act("click", { element: idIn(seen, "Photo") })
  await expect.poll(state).toMatchObject({ town: "Town 550", selected: ["Photo"] })
  expect(state().opened).toBeUndefined()

  // The spin button shows any number until it is left. Only one that replaces its text is held to its range beforehand.
  const type250AndPress = async (button) => {
    await client.act("type", { element: "Spinner *", text: "25" })
    return typeAndPress(client, "Spinner *", "0", button, "insert")
  }
  const stopped = await type250AndPress("Done")
  expect(stopped).toMatchObject([{ confirmed: false }, { ok: false }])
  expect(state().line).toBe("99")
  expect(await typeAndPress(client, "Spinner *", "25", "Done")).toMatchObject([{ confirmed: true }, { ok: true }])

  const enter = { kind: "key", keys: "Enter" }
  expect(await type250AndPress(enter)).toMatchObject([{ confirmed: false }, { ok: false }])
  expect(state().entered).toBeUndefined()
  expect(await typeAndPress(client, "Spinner *", "26", enter)).toMatchObject([{ confirmed: true }, { ok: true }])
  await expect.poll(state).toMatchObject({ entered: 26 })
})

it("lists a window that has no title, and tells it from its app's titled one in the same place", async () => {
  const client = L.connect()
  const title = L.uniqueName("note")
  const notes = `import gi, sys
gi.require_version("Gtk", "3.0")
from gi.repository import Gtk
for title, text in (sys.argv[1], "Old note"), ("", "New note"):
    window = Gtk.Window(title=title, child=Gtk.Label(label=text), decorated=False)
    window.move(100, 100)
    window.show_all()
Gtk.main()`
  const { processId } = await client.call("app_launch", { name: "python3", args: ["-c", notes, title] })
  L.endAfterTest(processId)
  const listed = async () => (await client.call("app_list", {})).apps.find((app) => app.processId === processId).windows
  await expect.poll(listed).toHaveLength(2)
  const { windowId } = (await listed()).find((each) => each.title === "")
  expect((await client.call("screen_read", { window: windowId })).shown).toContain("New note")
  expect((await client.call("screen_read", { target: { processId } })).shown).toContain("Old note")

  // The types that Qt gives to a window with no frame, and to a panel.
  for (const [type, count] of [
    ["_KDE_NET_WM_WINDOW_TYPE_OVERRIDE", 2],
    ["_NET_WM_WINDOW_TYPE_DOCK", 1],
  ]) {
    L.xlib(`atom = lambda name: x.XInternAtom(display, name.encode(), 0)
types = (c.c_long * 2)(atom("${type}"), atom("_NET_WM_WINDOW_TYPE_NORMAL"))
x.XChangeProperty(display, ${windowId}, atom("_NET_WM_WINDOW_TYPE"), atom("ATOM"), 32, 0, types, 2)`)
    expect(await listed()).toHaveLength(count)
  }
})

it("stops typing when the first keys open a dialog", async () => {
  const client = L.connect({ config: { allowHardwareInput: true } })
  const { state } = await L.openSample(client, "gtk3Asks", "Code")
  const text = `${"a".repeat(5000)}z`
  const { message } = await client.refused("type", { element: "Code", text, hardware: true })
  expect(message).toMatch(/\d+ characters were typed, and then the keys would have gone to the window "Why"/)
  expect(state().reason).not.toContain("z")
})

// As widgets do, the box completes a text some time after its last key, unless that key deleted something.
const widgets = `<form method="post"><input name="street" aria-label="Street" role="combobox" aria-expanded="false" oninput="suggest(this, event)">
<input aria-label="Tip" onblur="value = Math.round(value)"> <input aria-label="Nights" oninput="ariaInvalid = value > 30"> <button>Book</button></form>
<div role="slider" tabindex="0" aria-label="Floor" aria-valuenow="2" aria-valuemin="0" aria-valuemax="9">2</div>
<input type="number" aria-label="Rooms" value="1" aria-valuenow="1"> <input role="spinbutton" aria-label="Beds" value="2" aria-valuenow="2">
<ul style="list-style: none"><li><em>Gha</em>na</li></ul>
<p>Pay <strong>40</strong> euros <em></em>by <code>card</code>, as the <a href="#">terms</a> <ins>now</ins> say.</p>
<script>let timer
suggest = (box, { inputType }) => {
  clearTimeout(timer)
  const { length } = box.value
  if (inputType.startsWith("insert") && "Main Street".startsWith(box.value))
    timer = setTimeout(() => { box.value = "Main Street"; box.setSelectionRange(length, 11) }, 200)
}</script>`

it("reads a page's styled words in place, drops its late suggestion, and confirms no text that it calls invalid", async () => {
  const client = L.connect({ config: { focusFallback: "allow" } })
  const page = await L.servePage(widgets)
  await client.launch("chromium", L.browserArgs("chromium", page.url), page.title, { name: "Book" })
  const { basedOn, shown } = await client.call("screen_read", { window: page.title })
  expect(shown).toContain('ListItem "Ghana"')
  const { text } = await client.call("read_text", { basedOn, element: "Document *" })
  expect(text).toContain("Pay 40 euros by card, as the terms now say.")
  for (const [element, text] of [
    ["Rooms", "5"],
    ["Rooms", ""],
    ["Beds", "03"],
    ["Beds", ""],
  ])
    expect(await client.act("type", { element, text })).toMatchObject({ confirmed: true })
  expect(await client.act("type", { element: "Street", text: "Main" })).toMatchObject({ confirmed: true })
  const invalid = { confirmed: false, shown: expect.stringContaining("calls it invalid") }
  expect(await client.act("type", { element: "Nights", text: "45" })).toMatchObject(invalid)
  expect(await client.act("type", { element: "Nights", text: "4" })).toMatchObject({ confirmed: true })
  expect((await client.refused("type", { element: "Floor", text: "7" })).message).toContain("kept its value")
  expect(await typeAndPress(client, "Tip", "4.6", "Book")).toMatchObject([{ confirmed: false }, { ok: false }])
  expect(page.posts).toEqual([])
  await client.act("click", { element: "Book" })
  await expect.poll(() => page.posts).toEqual([{ street: "Main" }])
})
