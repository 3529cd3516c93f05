// The helper against a WPF app whose automation peers fail, crawl or hang.
import { renameSync } from "node:fs"
import { expect, it } from "vitest"
import { drive, find, sharedHelper } from "../helper/support/drive.ts"
import { startHelper } from "../helper/support/helper.ts"
import { driven, invoke, launchApp } from "./support.ts"

const helper = sharedHelper()

const open = async (script) => {
  const app = await driven(helper, launchApp("odd"))
  await app.run(script)
  return app
}
const readWithin = (timeoutMs, { windowId }, more = {}) =>
  helper.request("read", { window: { windowId }, ...more }, { timeoutMs })
const loadingGone = ({ windowId }) =>
  ({ kind: "element", window: { windowId }, selector: { name: "Loading" }, gone: true }) as const

it("reads on past elements that fail, never asks for a password, and takes one that will not say for one", async () => {
  await using app = await open(`
    Add-Odd Lost '' (Add-Odd Going vanishes)
    foreach ($quirk in 'mute', 'shy', 'password', 'infinite') { Add-Odd $quirk $quirk }`)
  const snapshot = await app.read()
  expect(snapshot.source).toBe("uia")
  expect(find(snapshot, "Going")).toMatchObject({ value: "a" })
  expect(find(snapshot, "shy")).toMatchObject({ enabled: true, states: expect.arrayContaining(["password"]) })
  expect(find(snapshot, "infinite")).toMatchObject({ value: "a", rect: { width: 0 } })
  for (const name of ["mute", "shy", "password"]) expect(find(snapshot, name)).not.toHaveProperty("value")
  await app.read({ search: { text: "hunter2" } })
  const asked = new Set(app.events("valueRead").map(({ control }) => control))
  expect([asked.has("mute"), asked.has("password"), asked.has("shy")]).toEqual([true, false, false])
})

it("reports a pattern that has no effect, and one that is declined", async () => {
  await using app = await open("Add-Odd Deaf")
  const { steps } = await app.act([invoke("Deaf", "toggle"), invoke("Deaf", "setValue", "b")], {
    continueOnError: true,
  })
  expect(steps).toMatchObject([{ error: { _tag: "NotApplied" } }, { error: { _tag: "Unsupported" } }])
  expect(app.events("toggled")).toHaveLength(1)
})

it("returns the start of a window that is too slow to read whole", async () => {
  await using app = await open(`foreach ($group in 1..40) {
    $parent = Add-Odd "Group $group" slow
    foreach ($field in 1..10) { Add-Odd "Field $group.$field" slow $parent }
  }`)
  const whole = (await app.read()).elements.map(({ name }) => name)
  expect(whole).toHaveLength(441)
  const { cut, elements } = await readWithin(5000, app)
  expect([cut, elements[1]?.value]).toEqual(["time", "a"])
  expect(elements.map(({ name }) => name)).toEqual(whole.slice(0, elements.length))
})

it("falls back to Win32 when UI Automation hangs, remembers it, and takes no element for gone", async () => {
  await using app = await open("Add-Odd Stuck hangs")
  expect(await helper.request("wait", { until: loadingGone(app), timeoutMs: 2000 })).toMatchObject({ met: false })
  await expect(readWithin(4000, app, { accessibility: "uia" })).rejects.toMatchObject({ code: "UIA_FAILED" })
  expect(await readWithin(4000, app)).toMatchObject({ source: "win32", note: expect.stringContaining("no answer") })
})

it("takes a busy app for busy, not for one without UI Automation", async () => {
  await using app = await driven(helper, launchApp("odd"))
  await app.read()
  const busy = app.run(`
    Write-Event @{ event = 'busy' }
    while (-not (Test-Path "$Log.resume")) { [Threading.SpinWait]::SpinUntil({ $false }, 50) }
    $named.status.Text = 'Done'`)
  await app.waitForEvent({ event: "busy" })
  await expect(helper.request("wait", { until: loadingGone(app), timeoutMs: 0 })).rejects.toMatchObject({
    _tag: "AppHung",
  })
  app.resume()
  await busy
  expect(await app.read()).toMatchObject({ source: "uia", elements: [{ name: "Done" }] })
})

it("passes over an app during whose first read the helper died", async () => {
  await using app = await open("Add-Odd Stuck hangs")
  await using dying = await startHelper()
  void (await drive(dying, app)).read().catch(() => {})
  await app.waitForEvent({ event: "hanging" })
  await dying.stop()
  renameSync(dying.inFolder("ready.json"), dying.inFolder("ready.old"))
  await using next = await startHelper(dying.folder)
  expect(await (await drive(next, app)).read()).toMatchObject({
    source: "win32",
    note: expect.stringContaining("crashed"),
  })
})
