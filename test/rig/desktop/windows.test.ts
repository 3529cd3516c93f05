// Work that reaches past what was read: into another window, to the tray and back, and beyond a search.
import { join } from "node:path"
import { Layer } from "effect"
import { afterAll, expect, it } from "vitest"
import { centreOf } from "../../../src/domain/desktop/geometry.ts"
import { DesktopLive } from "../../../src/layers/desktop/DesktopLive.ts"
import { ViminaLive } from "../../../src/layers/vimina/ViminaLive.ts"
import { drive, elementIn, idIn } from "../../desktop/driver.ts"
import { coreServices } from "../../support/core.ts"
import { clientOf } from "../../vimina/support/harness.ts"
import { useRig } from "../support/index.ts"
import { launchScript } from "./apps/desk.ts"

const { config } = await useRig()
const app = await launchScript(join(import.meta.dirname, "apps/windows.ps1"))
afterAll(app[Symbol.asyncDispose])

const start = (more = {}) => {
  const tools = drive(DesktopLive, { config: { ...config, ...more } })
  return { ...tools, read: (window, input?) => tools.call("screen_read", { window, ...input }) }
}
const keptBecomes = (files) => expect.poll(async () => (await app.state()).kept, { timeout: 30_000 }).toEqual(files)

it("names a list by a label beside it, and not by one elsewhere", async () => {
  const { read } = start()
  const listOf = async (window) => (await read(window)).elements.find(({ controlType }) => controlType === "List")
  expect([(await listOf("Archive")).name, (await listOf("Desk")).name]).toEqual(["Kept", ""])
})

it("shows what an action changed outside the search that it cites", async () => {
  const { call, read } = start()
  const { basedOn, elements } = await read("Desk", { search: "Start" })
  const { shown } = await call("click", { basedOn, element: elements[0].elementId })
  expect(shown).toMatch(/~ e\d+ Text "Running"/)
  expect(shown).not.toMatch(/^\+|Only the part/m)
})

it("points a refused Ctrl+click to selectionMode", async () => {
  const { refusal, read } = start({ focusFallback: "never" })
  const input = { basedOn: (await read("Desk")).basedOn, element: "a.txt", modifiers: ["ctrl"] }
  expect((await refusal("click", input)).message).toContain("selectionMode")
})

it("drags into another window, after a question that names both and that no rule answers", async () => {
  const { call, read, asked } = start({ autoApproveWindows: [{ exe: "powershell", title: "^Desk$", realInput: true }] })
  const archive = await read("Archive")
  const { basedOn } = await read("Desk")
  await call("move", { basedOn, element: "b.txt", drag: { toElement: idIn(archive, "Kept", "List") } })
  await keptBecomes(["b.txt"])
  expect(asked.map(({ act }) => act)).toEqual([
    expect.stringMatching(/"Kept" in "Archive".*"b.txt" in "Desk"/),
    expect.stringMatching(/"Archive".*"Desk".*real mouse/),
  ])
  const { x, y } = elementIn(archive, "Kept", "List").rect
  const drag = { toX: x + 20, toY: y + 60, toWindowId: archive.window.windowId }
  await call("move", { basedOn, element: "a.txt", drag })
  await keptBecomes(["b.txt", "a.txt"])
})

it("drags into another window with vimina_drag too", async () => {
  const { read } = start()
  const before = (await app.run("$archive.Activate(); $desk.Activate()")).kept
  const from = centreOf(elementIn(await read("Desk"), "a.txt").rect)
  const to = centreOf(elementIn(await read("Archive"), "Kept", "List").rect)
  const core = coreServices({ config })
  const vimina = clientOf(Layer.provide(ViminaLive, DesktopLive), core)
  await vimina.call("drag", { x1: from.x, y1: from.y, x2: to.x, y2: to.y })
  await keptBecomes([...before, "a.txt"])
  expect(core.asked[0].act).toMatch(/"Desk".*"Archive"/)
})

it("drops nothing where the window that it drags from lies over the place", async () => {
  const { read, refusal } = start()
  const before = (await app.state()).kept
  await app.run("$archive.Left = 120")
  const drag = { toElement: idIn(await read("Archive"), "Kept", "List") }
  const error = await refusal("move", { basedOn: (await read("Desk")).basedOn, element: "b.txt", drag })
  expect(error.message).toContain("lies over the place")
  expect((await app.run("$archive.Left = 500")).kept).toEqual(before)
})

it.each(["To tray", "Off the taskbar"])("calls a window hidden after %s, and shows it again", async (element) => {
  const { call, read, refusal } = start()
  const gone = await call("click", { basedOn: (await read("Desk")).basedOn, element })
  expect(gone.shown).toContain("hidden, not closed")
  expect((await call("app_list")).shown).toMatch(/"Desk".* hidden/)
  const { basedOn, elements } = await read("Desk")
  expect([elements, (await app.state()).visible]).toEqual([[], false])
  expect((await refusal("key", { basedOn, keys: "Enter" })).message).toContain("is hidden")
  const back = await call("window_control", { basedOn, action: "restore" })
  expect(back.shown).toMatch(/^Done and confirmed[^]*"To tray"/)
  expect((await app.state()).visible).toBe(true)
})
