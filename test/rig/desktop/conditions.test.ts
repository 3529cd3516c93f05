import { readdirSync, readFileSync } from "node:fs"
import { join } from "node:path"
import { expect, it, onTestFinished } from "vitest"
import { centreOf } from "../../../src/domain/desktop/geometry.ts"
import { DesktopLive } from "../../../src/layers/desktop/DesktopLive.ts"
import { drive, idIn } from "../../desktop/driver.ts"
import { installSample, launchSample, lockDesktop, profileFolder, sampleWitness, useRig } from "../support/index.ts"

const connect = async (config) => drive(DesktopLive, { config: { ...(await useRig()).config, ...config } })

const start = async (config) => {
  const driver = await connect(config)
  const app = await launchSample()
  onTestFinished(app.close)
  const seen = await driver.call("screen_read", { target: { windowId: app.windowId } })
  return { ...driver, app, seen, basedOn: seen.basedOn }
}

it("refuses to type on a locked desktop, and works again once it is unlocked", async () => {
  const { call, refusal, app, basedOn } = await start()
  const typing = { basedOn, name: "Name", controlType: "Edit", text: "Ann" }
  const lock = await lockDesktop()
  expect((await refusal("type", typing).finally(lock.undo)).code).toBe("DESKTOP_LOCKED")
  expect((await app.state()).values.name).toBe("")
  await call("type", typing)
  expect((await app.state()).values.name).toBe("Ann")
})

it("names a hung app, and never delivers the refused click later", async () => {
  const { call, refusal, app, seen, basedOn } = await start()
  await call("click", { basedOn, target: { elementId: idIn(seen, "Hang") } })
  await app.waitForEvent({ control: "hang" })
  expect((await refusal("click", { basedOn, target: { elementId: idIn(seen, "Submit") } })).code).toBe("APP_HUNG")
  app.resume()
  await app.state()
  expect(app.clicks()).toEqual(["hang"])
})

it("refuses a point whose pixels changed, whatever the tree says", async () => {
  const { call, refusal, app, basedOn } = await start({ staleCheckTree: false })
  await call("click", { basedOn, target: { name: "Remove target" } })
  await app.state()
  expect((await refusal("click", { basedOn, target: centreOf(app.rects.target) })).code).toBe("STALE_PIXELS")
})

it("does not report text as typed when the control cut it short", async () => {
  const { call, refusal, app, basedOn } = await start({ allowHardwareInput: true })
  const digits = { basedOn, name: "Digits", controlType: "Edit" }
  await call("type", { ...digits, text: "12" })
  expect((await refusal("type", { ...digits, text: "1234567", mode: "replace", hardware: true })).code).toBe(
    "NOT_APPLIED",
  )
  expect((await app.state()).values.digits).toBe("12")
})

it("stops a batch when the call is cancelled", async () => {
  const { call, app, basedOn } = await start()
  const cancel = new AbortController()
  const steps = [
    { kind: "click", name: "Submit" },
    { kind: "sleep", ms: 20_000 },
    { kind: "click", name: "Target" },
  ]
  const batch = call("multi_action", { basedOn, steps }, { signal: cancel.signal })
  await app.waitForEvent({ event: "click", control: "submit" })
  cancel.abort()
  await expect(batch).rejects.toThrow()
  await call("click", { basedOn, target: { name: "Move target" } })
  await app.state()
  expect(app.clicks()).toEqual(["submit", "move"])
})

it("launches an app with awkward arguments and returns its own window", async () => {
  const { call } = await start()
  const witness = sampleWitness()
  const title = 'A "quoted" title & 你好\\'
  const started = await call("app_launch", { name: await installSample(), args: [witness.logPath, title] })
  expect(started).toMatchObject({ processId: (await witness.state()).pid, window: { title } })
  expect((await call("window_control", { basedOn: started.basedOn, action: "close" })).closed).toBe(true)
})

it("leaves the old file alone when a push fails", async () => {
  const { call, refusal } = await connect()
  const folder = `push-${crypto.randomUUID()}`
  await call("filesystem_push", { remotePath: `${folder}\\inner\\a.txt`, content: "old" })
  await refusal("filesystem_push", { remotePath: `${folder}\\inner`, content: "new" })
  await refusal("filesystem_push", {
    remotePath: `${folder}\\missing\\a.txt`,
    content: "new",
    createDirectories: false,
  })
  expect(readdirSync(join(profileFolder, folder), { recursive: true })).toEqual(["inner", "inner/a.txt"])
  expect(readFileSync(join(profileFolder, folder, "inner/a.txt"), "utf8")).toBe("old")
})
