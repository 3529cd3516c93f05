// Where AT-SPI's calls are not what a person's input would be to a GTK 3 app, judged by what the app took.
import { expect, it, onTestFinished } from "vitest"
import { killLinuxSshd, spawnLinux } from "../../../scripts/rig/linux/instance.ts"
import * as L from "./support.ts"

const openForm = (client) => L.openSample(client, "gtk3Form", "Save")

it("leaves a field before the next click or a close, in front and behind", async () => {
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
  // Each `farhand call` is a connection of its own.
  const other = L.connect()
  for (const [day, tool, input] of [
    ["Sunday", "click", { element: "Save" }],
    ["Tuesday", "window_control", { action: "close" }],
  ] as const) {
    await client.act("type", { element: "Day", text: day })
    await other.call("screen_read", { window: behind.windowId })
    await other.act(tool, input)
    await expect.poll(behind.state).toMatchObject({ day })
  }
})

it("writes as an edit that the app hears, in front and behind", async () => {
  const client = L.connect({ config: { focusFallback: "never" } })
  const behind = await openForm(client)
  const front = await openForm(client)
  for (const { windowId, state } of [front, behind]) {
    await client.call("screen_read", { window: windowId })
    expect(await client.act("type", { element: "Code", text: "né" })).toMatchObject({ confirmed: true })
    for (const [mode, text, story] of [
      ["replace", "Één 😀\n", "Één 😀\n"],
      ["append", "two", "Één 😀\ntwo"],
      ["insert", "(", "Één 😀\ntwo("],
      ["replace", "", ""],
    ]) {
      expect(await client.act("type", { element: "Story", text, mode })).toMatchObject({ confirmed: true })
      expect(state().story).toBe(story)
    }
    await client.act("click", { element: "Save" })
    await expect.poll(state).toMatchObject({ code: "né" })
    expect(L.activeWindow()).toBe(front.windowId)
  }
})

it("does not confirm a text view's text that could not end as an edit", async () => {
  const client = L.connect({ config: { focusFallback: "never" } })
  const { state } = await openForm(client)
  const type = (element, text) => client.act("type", { element, text, mode: "replace" })
  const unheard = { confirmed: false, shown: expect.stringContaining("a person's edits") }
  expect(await type("Takes no drop", "one")).toMatchObject(unheard)
  expect(await type("Story", "one")).toMatchObject({ confirmed: true })
  // The user may be dragging something.
  onTestFinished(() => void L.sh("xdotool mouseup 1"))
  L.sh("xdotool mousemove 1919 1079 mousedown 1")
  expect(await type("Story", "two")).toMatchObject(unheard)
  expect(state().story).toBe("one")
})

it.each(["mousepad", "gnome-text-editor"])("gives %s only the text, to keep and to undo", async (program) => {
  const client = L.connect()
  const field = { controlType: "Document" }
  const { window } = await L.openEditor(client, "", program)
  const holds = async () => (await client.act("read_text", field)).text
  L.startLinux(["sh", "-c", "printf copied | xclip -selection clipboard"])
  for (const [mode, text] of [
    ["append", "\tif (a) {\n"],
    ["append", "你好 ("],
  ])
    expect(await client.act("type", { ...field, text, mode })).toMatchObject({ confirmed: true })
  const place = () => L.sh(`xdotool getwindowgeometry ${window.windowId}`)
  const before = place()
  await client.act("window_control", { action: "minimize" })
  // Openbox lets it fly off first.
  await expect.poll(place).toBe(before)
  await client.call("screen_read", { window: window.windowId })
  expect(await client.act("type", { ...field, text: "new", mode: "replace" })).toMatchObject({ confirmed: true })
  expect(L.sh("xclip -o -selection clipboard")).toBe("copied")
  for (const text of ["", "\tif (a) {\n你好 (", "\tif (a) {\n", ""]) {
    await client.act("key", { keys: "Ctrl+Z" })
    expect(await holds()).toBe(text)
  }
})

it("enters a field that is out of sight, presses ticks, and puts a spin button's number back", async () => {
  const client = L.connect()
  const { state } = await openForm(client)
  expect(await client.act("type", { element: "Memo", text: "Buns" })).toMatchObject({ confirmed: true })
  for (const element of ["Air", "Gift"])
    expect(await client.act("click", { element })).toMatchObject({ confirmed: true })
  expect((await client.refused("type", { element: "Size", text: "8" })).message).toContain("setRangeValue")
  for (const element of ["Day", "Save"]) await client.act("click", { element })
  await expect.poll(state).toMatchObject({ memo: "Buns", Air: true, Gift: true })
  expect(state().size ?? 12).toBe(12)
})

it("leaves a dialog that it opened able to take keys, also from a later connection", async () => {
  const { windowId, state } = await openForm(L.connect())
  for (const [index, names] of [
    ["Ask"],
    ["Tools", "Ask again"],
    ["Ask below"],
    ["More", "Ask more"],
    ["Ask covered"],
  ].entries()) {
    const client = L.connect()
    await client.call("screen_read", { window: windowId })
    for (const element of names) await client.act("click", { element })
    await client.until({ kind: "window", match: { title: "Sure?" } })
    await (
      await killLinuxSshd()
    )()
    const next = L.connect()
    await next.call("screen_read", { window: "Sure?" })
    await next.act("key", { keys: "Esc" })
    await expect.poll(state).toMatchObject({ answers: index + 1 })
  }
})

/** Asks for the focus's moves, as a screen reader does. */
const listener = `from gi.repository import Gio, GLib
call = lambda bus, name, path, *rest: bus.call_sync(name, path, name, *rest, None, 0, -1, None)
[address] = call(Gio.bus_get_sync(Gio.BusType.SESSION), "org.a11y.Bus", "/org/a11y/bus", "GetAddress", None)
flags = Gio.DBusConnectionFlags.AUTHENTICATION_CLIENT | Gio.DBusConnectionFlags.MESSAGE_BUS_CONNECTION
bus = Gio.DBusConnection.new_for_address_sync(address, flags, None, None)
event = GLib.Variant("(sass)", ("focus:", [], ""))
call(bus, "org.a11y.atspi.Registry", "/org/a11y/atspi/registry", "RegisterEvent", event)
open("listening", "w")
GLib.MainLoop().run()`

it("asks for no action beside a screen reader, whose app would freeze in the dialog", async () => {
  const client = L.connect({ config: { focusFallback: "never" } })
  const { state } = await openForm(client)
  L.sh("rm -f listening")
  onTestFinished(spawnLinux(["python3", "-c", listener]).stop)
  await expect.poll(() => L.sh("ls")).toContain("listening")
  expect((await client.refused("click", { element: "Ask covered" })).message).toContain("screen reader")
  await client.act("click", { element: "Save" })
  await expect.poll(state).toMatchObject({ seats: 0, answers: 0 })
})

it("reaches a tab that does not fit, and a button beside a popover", async () => {
  const client = L.connect()
  const { state } = await openForm(client)
  expect(await client.act("click", { element: "Page 17" })).toMatchObject({ confirmed: true })
  expect(state()).toMatchObject({ page: 17 })
  for (const element of ["More", "Save"]) await client.act("click", { element })
  await expect.poll(state).toMatchObject({ seats: 0 })
})

it("claims no state for a popover menu's entries, and still confirms plain controls beside them", async () => {
  const client = L.connect()
  const { state } = await L.openSample(client, "gtk3Popover", "Menu")
  const { shown } = await client.act("click", { element: "Menu" })
  for (const name of ["Small", "Grid"]) expect(shown).toMatch(new RegExp(`"${name}" \\[[^\\]]*state-unknown`))
  expect(shown).not.toContain("unchecked")
  for (const element of ["Large", "Grid"])
    expect((await client.act("click", { element })).shown).toContain("Sent, not confirmed")
  expect(state()).toEqual({ size: "large", grid: false })
  for (const element of ["Fast", "Sound", "Sound"])
    expect(await client.act("click", { element })).toMatchObject({ confirmed: true })
})

it("adds a digit to a spin button's number", async () => {
  const client = L.connect()
  const { state } = await openForm(client)
  await client.act("type", { element: "Seats", text: "1" })
  expect(await client.act("type", { element: "Seats", text: "2", mode: "append" })).toMatchObject({ confirmed: true })
  await client.act("click", { element: "Save" })
  await expect.poll(state).toMatchObject({ seats: 12 })
})
