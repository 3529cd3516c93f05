// The app must end up with what a person's mouse and keys would have given it. Its own log is the judge.
import { describe, expect, it, onTestFinished } from "vitest"
import { DesktopLive } from "../../../src/layers/desktop/DesktopLive.ts"
import { drive, elementIn } from "../../desktop/driver.ts"
import { launchSample, launchWpfSample, useRig } from "../support/index.ts"
import { launchDesk } from "./apps/desk.ts"

const start = async ({ covered = false, rows = 0, config = {} } = {}) => {
  const app = await launchDesk(rows)
  onTestFinished(app[Symbol.asyncDispose])
  const tools = drive(DesktopLive, { config: { ...(await useRig()).config, ...config } })
  const read = (windowId, more) => tools.call("screen_read", { target: { windowId }, ...more })
  const activate = async ({ windowId }) =>
    tools.call("window_control", { basedOn: (await read(windowId)).basedOn, action: "activate" })
  const cover = covered ? await launchSample({ x: 300, y: 60 }) : undefined
  if (cover) onTestFinished(cover.close)
  await activate(cover ?? app)
  const seen = await read(app.windowId)
  const { basedOn } = seen
  const act = (tool, input) => tools.call(tool, { basedOn, ...input })
  return {
    ...tools,
    app,
    cover,
    seen,
    act,
    read: (more) => read(app.windowId, more),
    refused: (tool, input) => tools.refusal(tool, { basedOn, ...input }),
    clicks: async () => (await app.state(), app.clicks()),
    /** How often the person was asked for their mouse and keyboard. */
    borrowed: () => tools.asked.filter(({ act }) => act.includes("with the real")).length,
    submit: async () => {
      await act("click", { target: { name: "Submit" } })
      await app.state()
      return app.events("submit").at(-1)
    },
  }
}

describe.each([false, true])("with the window covered: %s", (covered) => {
  it("fills masked, bound, filtered and self-formatting fields in the background", async () => {
    const { act, refused, submit, seen, borrowed, cover } = await start({ covered })
    const type = (name, text) => act("type", { name, controlType: "Edit", text })
    const level = seen.elements.find(({ controlType, value }) => controlType === "Edit" && value === "7").elementId
    const results = [
      await type("Phone", "(555) 123-4567"),
      await type("Price", "99"),
      await type("Email", "ann@example.org"),
      await act("type", { elementId: level, text: "45" }),
      await type("Filter", "bolt"),
      await type("Code", "ab1"),
    ]
    expect(results.map(({ confirmed }) => confirmed)).toEqual(Array(6).fill(true))
    expect(results[5].shown).toContain('="AB1"')
    expect((await refused("type", { name: "Age", controlType: "Edit", text: "abc" })).code).toBe("NOT_APPLIED")
    for (const [name, text] of [
      ["Serial", "twenty-one characters"],
      ["Phone", "12x"],
    ]) {
      expect((await refused("type", { name, controlType: "Edit", text })).message).toContain("put back")
    }
    expect(await submit()).toMatchObject({
      phone: "(555) 123-4567",
      price: "99",
      mail: "ann@example.org",
      level: 45,
      filter: "bolt",
      code: "AB1",
      age: "",
      serial: "24 characters by the app",
    })
    expect([borrowed(), (await cover?.state())?.foreground ?? true]).toEqual([0, true])
  })

  it("runs the handlers of rows and labels, and gives the pointer and the front back", async () => {
    const { act, call, clicks, cover } = await start({ covered })
    const pointer = await call("cursor_location")
    await act("click", { target: { name: "Sales" } })
    await act("click", { target: { name: "Two" } })
    await act("click", { target: { name: "Spam" }, count: 2 })
    await act("click", { target: { name: "Open report", controlType: "Text" } })
    expect(await clicks()).toEqual(["node Sales", "song Two", "open Spam", "report"])
    expect([await call("cursor_location"), (await cover?.state())?.foreground ?? true]).toEqual([pointer, true])
  })
})

it("confirms real keys as a mask formats them, and fills in a grid and its ticks", async () => {
  const { act, submit, seen } = await start({ config: { allowHardwareInput: true } })
  const phone = await act("type", {
    name: "Phone",
    controlType: "Edit",
    text: "5551234567",
    mode: "replace",
    hardware: true,
  })
  expect(phone.shown).toMatch(/^Done and confirmed[^]*="\(555\) 123-4567"/)
  expect(["SMS", "Fax"].map((name) => elementIn(seen, name).states.join())).toEqual([
    expect.stringContaining("unchecked"),
    expect.stringMatching(/\bchecked/),
  ])
  for (const name of ["SMS", "Fax"]) expect((await act("invoke", { name, pattern: "toggle" })).confirmed).toBe(true)
  const { x, y } = seen.elements.find(({ automationId }) => automationId === "lines").rect
  const steps = [
    { kind: "click", x: x + 30, y: y + 10 },
    { kind: "type", text: "Nut" },
    { kind: "key", keys: "Tab" },
    { kind: "type", text: "7" },
  ]
  const batch = await act("multi_action", { steps })
  expect(batch.ok, batch.shown).toBe(true)
  expect(await submit()).toMatchObject({ phone: "(555) 123-4567", notify: "SMS", cells: "Nut 7", customer: "" })
})

it("sends nothing to another control than the one that was named", async () => {
  const { act, refused, clicks } = await start({ config: { allowHardwareInput: true } })
  expect((await refused("click", { target: { name: "Add Customers" }, hardware: true })).message).toContain("covered")
  await act("move", { target: { name: "Keep" }, hardware: true })
  await act("click", { target: { name: "Junk" }, button: "right" })
  expect(await clicks()).toEqual(["menu for Junk"])
})

it("refuses, where real input is off, what would pass the app's handlers by", async () => {
  const { refused, clicks } = await start({ covered: true, config: { focusFallback: "never" } })
  for (const input of [
    { target: { name: "Sales" } },
    { target: { name: "Junk" }, button: "right" },
    { target: { name: "Open report", controlType: "Text" } },
  ]) {
    expect((await refused("click", input)).code).toBe("NEEDS_REAL_INPUT")
  }
  expect(await clicks()).toEqual([])
})

it("reads at most twice as many of 100,000 rows for a click by name as for one by id", async () => {
  const { act, app, seen, clicks } = await start({ rows: 100_000 })
  const rowsReadFor = async (target) => {
    const before = (await app.state()).rowsRead
    await act("click", { target })
    return (await app.state()).rowsRead - before
  }
  const byId = await rowsReadFor({ elementId: elementIn(seen, "Next").elementId })
  expect(byId).toBeGreaterThan(0)
  expect(await rowsReadFor({ name: "Next" })).toBeLessThanOrEqual(2 * byId)
  expect(await clicks()).toEqual(["next", "next"])
})

it("leaves the pointer where it is until a busy app has taken the click", async () => {
  await using app = await launchWpfSample()
  await using _cover = await launchSample({ x: 1000 })
  const { call } = drive(DesktopLive, { config: (await useRig()).config })
  const { basedOn } = await call("screen_read", { window: app.windowId })
  // Work that the app posts to itself goes before input. This goes on for two seconds after the pointer has come.
  await app.run(`Add-Type -AssemblyName System.Windows.Forms
    $script:from = [Windows.Forms.Cursor]::Position; $script:until = $null
    $script:work = [action] {
      if (-not $until -and [Windows.Forms.Cursor]::Position -ne $from) { $script:until = [DateTime]::Now.AddSeconds(2) }
      [Threading.Thread]::Sleep(5)
      if (-not $until -or [DateTime]::Now -lt $until) { $null = $window.Dispatcher.BeginInvoke($work) }
    }
    $window.add_Activated({ $work.Invoke() })`)
  await call("click", { basedOn, name: "Submit", controlType: "Button" })
  await app.state()
  expect(app.clicks()).toEqual(["submit"])
})
