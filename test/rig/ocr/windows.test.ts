// Apps with no tree, worked by the text of their pictures alone.
import { execFileSync } from "node:child_process"
import { join } from "node:path"
import { expect, it } from "vitest"
import { runCli, writeConfig } from "../../entry/support.ts"
import { scratchFolder } from "../../support/core.ts"
import { allow, basedOnIn, clicksOf, idIn } from "../dsh/support.ts"
import { eventually, menu, pick, startModel, type } from "../realWork/model.ts"
import { launchIdle, launchSwingSample, useRig } from "../support/index.ts"
import { dshWithPlugin, packedTarball } from "../support/packed.ts"

const rig = await useRig()

it("works a Swing form from the packed plugin in DSH, and from the packed command line", async () => {
  using home = await dshWithPlugin()
  await using app = await launchSwingSample()
  await using dsh = await home.start({ config: { ...rig.config, lazyToolLoading: false }, approve: allow })
  const form = await dsh.call("screen_read", { window: app.windowId })
  expect(form).toContain("Picture [ocr]")
  const typed = await dsh.call("type", { basedOn: basedOnIn(form), element: "Subject", text: "Printer jam" })
  expect(typed).toMatch(/^Sent.*not confirmed[^]*Edit "Subject" ="Printer jam"/)

  const box = { basedOn: basedOnIn(typed), element: idIn(form, "CheckBox", "Urgent") }
  expect(await dsh.call("click", box)).toMatch(/CheckBox "Urgent" \[ocr checked\]/)
  expect(await dsh.call("click", box)).toMatch(/^Error: STALE/)
  expect((await app.state()).values).toMatchObject({ subject: "Printer jam", owner: "", urgent: true })
  await dsh.finish()

  const folder = scratchFolder()
  execFileSync("tar", ["-xzf", packedTarball(), "-C", folder])
  writeConfig(folder, { ...rig.config, requireApproval: false })
  const call = async (tool, input) => {
    const cli = join(folder, "package/dist/farhand.mjs")
    const { code, stdout, stderr } = await runCli(folder, ["call", tool, JSON.stringify(input)], { cli })
    expect(code, stdout + stderr).toBe(0)
    return stdout
  }
  expect(await call("vimina_scanByTitle", { title: `hwnd:${app.windowId}` })).toContain('"Clear"')
  await call("vimina_clickLabel", { label: "Clear" })
  // Swing hands real input to its event thread later, so its state can be older than the click.
  await expect.poll(() => clicksOf(app), { timeout: 10_000 }).toEqual(["urgent", "clear"])
})

it("follows a Swing form into its dialog, and refuses text that has since changed", async () => {
  const { call, act, steps, refusal } = await startModel()
  await using app = await launchSwingSample()
  const status = /(e\d+) (?:Text )?"Nothing saved yet"/.exec(await call("screen_read", { window: app.windowId }))[1]
  const text = await act("read_text", { element: "Picture *" })
  expect(text).toMatch(/Queue +Billing\nUrgent +Nothing saved yet\nSave +Clear/)

  const saved = await steps(pick("Save"), { kind: "wait_for", element: "4711 created" }, pick("OK"))
  expect(saved).toContain('"Last saved 4711"')
  await app.waitForEvent({ event: "dialogOk" })
  expect(await refusal("click", { element: status })).toContain("STALE_PIXELS")
  expect(await clicksOf(app)).toEqual(["save"])
})

it("changes IDLE's settings", async () => {
  const { steps, waitForWindow } = await startModel()
  await using idle = await launchIdle()
  await waitForWindow(idle.title)
  await steps(menu("Options", "Configure IDLE"))
  await waitForWindow("Settings")
  await steps(pick("Windows"), pick("Open Edit Window"), type("96", "Width"), pick("Ok"))
  await eventually(() => idle.settings()).toMatch(/editor-on-startup = 1/)
  expect(idle.settings()).toMatch(/^width = 96\r?$/m)
})
