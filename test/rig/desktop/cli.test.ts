import { readdirSync } from "node:fs"
import { join } from "node:path"
import { expect, it, onTestFinished } from "vitest"
import { down, up } from "../../../scripts/rig/instance.ts"
import { commandLine } from "../support/commandLine.ts"
import { launchSample, profileFolder } from "../support/index.ts"

it("acts in one process on what another saw", async () => {
  const farhand = await commandLine({ autoApproveWindows: ["^sample\\.exe$"] })
  const app = await launchSample()
  onTestFinished(app.close)
  const { observationId, elements } = await farhand(
    "call",
    "screen_read",
    JSON.stringify({ target: { windowTitle: app.title } }),
  )
  const basedOn = { observationId, windowId: app.windowId }
  const { elementId } = elements.find(({ name }) => name === "Submit")
  const { x, y } = app.rects.target
  expect(await farhand("call", "click", JSON.stringify({ basedOn, target: { elementId } }))).toMatchObject({ ok: true })
  expect(await farhand("call", "click", JSON.stringify({ basedOn, target: { x: x + 9, y: y + 9 } }))).toMatchObject({
    ok: true,
  })
  await app.state()
  expect(app.clicks()).toEqual(["submit", "target"])
})

it("passes its self-test, and leaves the clipboard, windows and files as they were", async () => {
  const farhand = await commandLine({ requireApproval: false })
  await farhand("call", "clipboard", '{"action":"set","text":"mine"}')
  const { checks, exitCode } = await farhand("selftest")
  expect(checks.filter(({ ok }) => !ok)).toEqual([])
  expect([checks.length > 25, exitCode]).toEqual([true, 0])
  expect((await farhand("call", "clipboard", '{"action":"get"}')).text).toBe("mine")
  expect(JSON.stringify(await farhand("call", "app_list"))).not.toContain("Farhand sample")
  expect(
    readdirSync(join(profileFolder, "AppData/Local/Temp")).filter((name) => name.startsWith("farhand-sample")),
  ).toEqual([])
})

it("passes its self-test at 150%, where Windows stretches the form", async () => {
  onTestFinished(
    () =>
      down()
        .then(() => up())
        .then(() => {}),
    300_000,
  )
  await down()
  await up({ dpi: 144 })
  const farhand = await commandLine({ requireApproval: false })
  expect((await farhand("call", "display_list")).displays).toMatchObject([{ scale: 1.5 }])
  expect((await farhand("selftest")).checks.filter(({ ok }) => !ok)).toEqual([])
})
