import { readdirSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { expect, it } from "vitest"
import { connectMcp, runCli, writeConfig } from "../../entry/support.ts"
import { scratchFolder } from "../../support/core.ts"
import { launchSample, useRig } from "../support/index.ts"
import { openBrowser, startWatcher } from "../support/watcher.ts"

const SOON = { timeout: 60_000 }

it("shows what other processes do on a machine, and stops it", { timeout: 300_000 }, async () => {
  const { ssh } = (await useRig()).config
  const home = scratchFolder()
  // The agent knows the machine by another name than the watcher does.
  writeConfig(home, { hosts: { office: ssh }, requireApproval: false, enablePowerShellTool: true })
  const ownConfig = join(scratchFolder(), "watcher.json")
  writeFileSync(ownConfig, JSON.stringify({ ssh }))
  await using app = await launchSample({ title: `Orders <b>${crypto.randomUUID().slice(0, 4)}` })
  await using watcher = await startWatcher(home, ["--config", ownConfig])
  await using browser = await openBrowser()
  await using agent = await connectMcp(home)
  const { page } = browser
  const { origin } = new URL(watcher.url)

  for (const [method, path] of [
    ["GET", "screen"],
    ["GET", "events"],
    ["POST", "stop"],
    ["POST", "lift"],
  ])
    expect((await fetch(`${origin}/${path}`, { method, headers: { authorization: "Bearer wrong" } })).status).toBe(401)
  await page.goto(`${origin}/`)
  await page.getByText("This link is incomplete").waitFor()

  const updates = []
  page.on("response", async (response) => {
    const { update } = response.url().includes("/screen") ? await response.json().catch(() => ({})) : {}
    if (update) updates.push(update)
  })
  await page.goto(watcher.url)
  await page.locator("canvas").waitFor(SOON)
  const { x, y, width, height } = app.rects.name
  const darkPixelsInName = () =>
    page.locator("canvas").evaluate(
      (canvas, rect) =>
        canvas
          .getContext("2d")
          .getImageData(...rect)
          .data.filter((channel) => channel < 100).length,
      [x + 8, y + 4, width - 16, height - 8],
    )
  await expect.poll(darkPixelsInName, SOON).toBe(0)

  const read = await agent.call("screen_read", { window: app.windowId })
  const basedOn = JSON.parse(/^basedOn: (.*)/m.exec(read.text)[1])
  await agent.call("type", { basedOn, element: "Password", text: "tulip-secret" })
  await agent.call("type", { basedOn, element: "Name", text: "Typed by the agent" })
  const rows = () => page.locator(".row").allTextContents()
  await expect
    .poll(rows, SOON)
    .toEqual([
      expect.stringMatching(/^type into Edit "Name"confirmed.*Orders <b>/),
      expect.stringMatching(/^type into Edit "Password"sent/),
    ])
  expect(await page.content()).not.toMatch(/tulip|Typed by/)
  await expect.poll(darkPixelsInName, SOON).toBeGreaterThan(100)
  const [whole, ...later] = updates.map(({ patches }) => patches.reduce((sum, { png }) => sum + png.length, 0))
  expect(Math.max(...later)).toBeLessThan(whole / 2)
  const [mark, canvas] = [await page.locator("#mark").boundingBox(), await page.locator("canvas").boundingBox()]
  expect(((mark.x - canvas.x) / canvas.width) * 1920).toBeCloseTo(x, -1)
  expect(((mark.y - canvas.y) / canvas.height) * 1080).toBeCloseTo(y, -1)

  const script = `useWindow("${app.title}")\nclickOn("Submit")\nsleep(250000)\nclickOn("Submit")`
  const running = runCli(home, ["vma", "-"], { input: script })
  await page.getByText('click Button "Submit"').waitFor(SOON)
  if (process.env.FARHAND_WATCH_PICTURE) await page.screenshot({ path: process.env.FARHAND_WATCH_PICTURE })
  await page.getByRole("button", { name: "Stop" }).dblclick({ delay: 100 })
  await page.getByText("Every action on this machine is refused").waitFor()
  expect(await running).toMatchObject({ code: 1, stderr: expect.stringContaining("The user has stopped all actions") })

  await app.state()
  const before = app.events().length
  expect((await watcher.kill("SIGINT")).stderr).toContain("stays stopped")
  await page.getByText("does not answer").waitFor()
  for (const [tool, input] of [
    ["click", { basedOn, element: "Submit" }],
    ["multi_action", { basedOn, steps: [{ kind: "key", keys: "Enter" }], continueOnError: true }],
    ["vimina_clickAt", { x: x + 5, y: y + 5 }],
    ["vimina_input", { text: "a" }],
    ["vimina_runVma", { script: 'key("A")' }],
    ["app_launch", { name: "notepad" }],
    ["clipboard", { action: "set", text: "a" }],
    ["filesystem_push", { remotePath: "C:\\rig\\apps\\stopped.txt", content: "a" }],
    ["process", { action: "kill", pid: app.pid }],
    ["powershell", { script: "1" }],
  ])
    expect((await agent.call(tool, input)).text, tool).toContain("MACHINE_STOPPED")
  expect((await agent.call("screen_read", { window: app.windowId })).isError).toBeFalsy()
  await app.state()
  expect(app.events()).toHaveLength(before)

  await using again = await startWatcher(home)
  await page.goto(again.url)
  await page.getByRole("button", { name: "Lift the stop" }).click()
  await page.getByRole("button", { name: "Stop", exact: true }).waitFor()
  expect((await agent.call("click", { basedOn, element: "Submit" })).isError).toBeFalsy()
  await app.state()
  expect(app.clicks()).toEqual(["submit", "submit"])
  await again.kill("SIGINT")
  expect([readdirSync(join(home, "watch")), browser.errors]).toEqual([[], []])
})
