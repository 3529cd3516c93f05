// A real headless Sway.
import { readFileSync } from "node:fs"
import { text } from "node:stream/consumers"
import { expect, it } from "vitest"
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
  await client.act("click", { target: { name: "File" } })
  await client.act("click", { target: { name: "Save" } })
  await expect.poll(editor.saved).toBe("你好, Wayland")
})

it("pictures the screen through the portal, from inside the session, once the user has allowed that", async () => {
  const user = L.connect({ ssh: { user: "wayland" } })
  expect((await user.refusal("screen_shot", { wholeScreen: true })).message).toContain("farhand agent --desktop")
  L.sh(
    "dbus-send --print-reply --dest=org.freedesktop.impl.portal.PermissionStore /org/freedesktop/impl/portal/PermissionStore org.freedesktop.impl.portal.PermissionStore.Delete string:screenshot string:screenshot; true",
    "wayland",
  )
  const command = onLinuxNode(
    "src/programs/cli/main.ts",
    "call",
    "screen_shot",
    '{"wholeScreen":true,"maxSide":640}',
    "--json",
  )
  const shooting = text(spawnLinux(["env", "WAYLAND_DISPLAY=wayland-1", ...command], {}, "wayland").stdout)
  const { windowId } = await L.waitFor(
    "the portal's question",
    async () => (await user.call("app_list")).apps[0]?.windows[0],
    30_000,
  )
  await user.call("screen_read", { target: { windowId } })
  await user.act("click", { target: { name: "Allow", controlType: "Button" } })
  const shot = JSON.parse(await shooting)
  const png = readFileSync(linuxPath((shot.image ?? shot.file).path))
  expect([shot.rect.width, png.readUInt32BE(16), png.readUInt32BE(20)]).toEqual([1280, 640, 360])
})
