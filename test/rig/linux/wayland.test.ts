// A real headless Sway.
import { readFileSync } from "node:fs"
import { expect, it } from "vitest"
import { linuxPath, onLinuxNode, startWaylandSession } from "../../../scripts/rig/linux/instance.ts"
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
