// A real headless Sway.
import { readFileSync } from "node:fs"
import { expect, it, onTestFinished } from "vitest"
import { linuxPath, onLinuxNode, spawnLinux, startWaylandSession } from "../../../scripts/rig/linux/instance.ts"
import * as L from "./support.ts"

await startWaylandSession()

it("reads, writes and saves by elements, and refuses what the compositor keeps to itself", async () => {
  const client = L.connect({ ssh: { user: "wayland" }, config: { focusFallback: "allow", allowHardwareInput: true } })
  const editor = await L.openEditor(client, "", "mousepad", "wayland")
  await client.act("type", { controlType: "Document", text: "你好, Wayland" })
  const refusals = [
    await client.refused("key", { keys: "Ctrl+S" }),
    await client.refused("click", { target: { x: 50, y: 100 } }),
    await client.refused("click", { target: { name: "File" }, hardware: true }),
    await client.refused("window_control", { action: "move", x: 10, y: 10 }),
    await client.refusal("screen_shot", { target: { windowId: editor.window.windowId } }),
    await client.refusal("cursor_location"),
    await client.refusal("clipboard", { action: "get" }),
  ]
  for (const refusal of refusals)
    expect(refusal).toMatchObject({ code: "UNSUPPORTED", message: expect.stringContaining("Wayland") })
  expect((await client.act("click", { element: "Search" })).shown).toContain('"Find Next"')
  await client.act("click", { target: { name: "File" } })
  await client.act("click", { target: { name: "Save" } })
  await expect.poll(editor.saved).toBe("你好, Wayland")
})

it("does not confirm text in a field that it could not focus", async () => {
  const client = L.connect({ ssh: { user: "wayland" } })
  await L.openSample(client, "gtk3Form", "Save")
  const typed = await client.act("type", { element: "Day", text: "Monday" })
  expect(typed).toMatchObject({ confirmed: false, shown: expect.stringContaining("never had the focus") })
  const story = await client.act("type", { element: "Story", text: "Once" })
  expect(story).toMatchObject({ confirmed: false, shown: expect.stringContaining("a person's edits") })
})

it("pictures the screen through the portal from inside the session, and says why not over SSH", async () => {
  const overSsh = await L.connect({ ssh: { user: "wayland" } }).refusal("screen_shot", { wholeScreen: true })
  expect(overSsh.message).toContain("farhand agent --desktop")
  const command = onLinuxNode(
    "src/programs/cli/main.ts",
    "call",
    "screen_shot",
    '{"wholeScreen":true,"maxSide":640}',
    "--json",
  )
  const shot = JSON.parse(L.runLinux(["env", "WAYLAND_DISPLAY=wayland-1", ...command], "wayland"))
  const png = readFileSync(linuxPath((shot.image ?? shot.file).path))
  expect([shot.rect.width, png.readUInt32BE(16), png.readUInt32BE(20)]).toEqual([1280, 640, 360])
})

/** Stands in for GNOME Shell, which the rig lacks, with the one method of its lock screen that tells of the lock. */
const lockScreen = `from gi.repository import Gio, GLib
name = "org.gnome.ScreenSaver"
xml = f'<node><interface name="{name}"><method name="GetActive"><arg type="b" direction="out"/></method></interface></node>'
bus = Gio.bus_get_sync(Gio.BusType.SESSION)
interface = Gio.DBusNodeInfo.new_for_xml(xml).interfaces[0]
bus.register_object("/org/gnome/ScreenSaver", interface, lambda *call: call[-1].return_value(GLib.Variant("(b)", (True,))))
Gio.bus_own_name_on_connection(bus, name, 0)
GLib.MainLoop().run()`

it("neither reads nor acts while the desktop says that it is locked", async () => {
  const client = L.connect({ ssh: { user: "wayland" } })
  await L.openEditor(client, "kept", "mousepad", "wayland")
  const locker = spawnLinux(["python3", "-c", lockScreen], {}, "wayland")
  onTestFinished(locker.stop)
  await expect.poll(() => client.call("app_list").catch(({ code }) => code)).toBe("DESKTOP_LOCKED")
  expect((await client.refused("type", { controlType: "Document", text: "x" })).code).toBe("DESKTOP_LOCKED")
  await locker.stop()
  expect((await client.act("read_text", { controlType: "Document" })).text).toBe("kept")
})
