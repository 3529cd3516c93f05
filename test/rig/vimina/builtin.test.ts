// The builtin engine against the real helper and a real window.
import { Layer } from "effect"
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from "vitest"
import { DesktopLive } from "../../../src/layers/desktop/DesktopLive.ts"
import { ViminaLive } from "../../../src/layers/vimina/ViminaLive.ts"
import { coreServices } from "../../support/core.ts"
import { viminaContract } from "../../vimina/support/contract.ts"
import { clientOf, eventually } from "../../vimina/support/harness.ts"
import { openChannel, pairedWindows } from "../support/channels.ts"
import { launchSample, startProxy, useRig } from "../support/index.ts"

const rig = await useRig()

const open = async ({ ssh = {}, config = {}, sample = {}, desktop = DesktopLive, ...options } = {}) => {
  const app = await launchSample(sample)
  onTestFinished(app.close)
  const connect = (more) => clientOf(Layer.provide(ViminaLive, desktop), coreServices(more))
  const client = connect({ ...options, config: { ...config, ssh: { ...rig.config.ssh, ...ssh } } })
  const press = (name) => {
    const { x, y } = app.rects[name]
    return connect({ config: rig.config }).call("clickAt", { x: x + 5, y: y + 5, window: app.title })
  }
  const events = async (kind) => (await app.state(), app.events(kind))
  return {
    ...client,
    app,
    events,
    title: app.title,
    button: "Target",
    focusField: () => press("name"),
    renameButton: async () => (
      await press("rename"),
      eventually(() => expect(app.clicks()).toContain("rename")).then(() => app.state())
    ),
    clicks: async () => (await events("click")).filter(({ control }) => control === "target").length,
    typed: async () => (await app.state()).values.name,
    heldCount: async () => (await events("keyDown")).length - (await events("keyUp")).length,
  }
}

describe("the contract over SSH", () => viminaContract(open))

describe("the contract on the machine itself", () => {
  let channel
  beforeAll(async () => void (channel = await openChannel("local")))
  afterAll(() => channel?.close())
  viminaContract((options) => open({ ...options, desktop: channel.desktop }))
})

it("sends a double click, the wheel, a drag and chords to the exact place", async () => {
  const { call, app, title, events } = await open()
  const { x, y } = app.rects.canvas
  await call("clickAt", { x: x + 20, y: y + 10, dbl: true, window: title })
  await call("scroll", { delta: -2 })
  await call("drag", { x1: x + 10, y1: y + 10, x2: x + 60, y2: y + 30 })
  const seen = async () =>
    (await events("mouse"))
      .filter(({ action }) => action !== "move")
      .map(({ action, screenX, screenY, delta }) => `${action} ${delta || [screenX - x, screenY - y]}`)
  await eventually(async () =>
    expect(await seen()).toEqual([
      "leftDown 20,10",
      "leftUp 20,10",
      "leftDouble 20,10",
      "leftUp 20,10",
      "wheel -120",
      "wheel -120",
      "leftDown 10,10",
      "leftUp 60,30",
    ]),
  )
  await call("scan", { title })
  await call("clickLabel", { label: "Subscribe" })
  await call("key", { keys: "Ctrl+S" })
  await eventually(() => expect(app.clicks()).toEqual(["subscribe", "save"]))
  const { submit } = app.rects
  await call("moveMouse", { x: 5, y: 5 })
  await call("clickAt", { x: submit.x + 5, y: submit.y + 5, backend: true })
  await eventually(() => expect(app.clicks().at(-1)).toBe("submit"))
  expect((await app.state()).cursor).toEqual({ x: 5, y: 5 })
})

it("releases a held key when the connection is lost", async () => {
  const proxy = await startProxy(rig.config.ssh.port)
  onTestFinished(proxy.close)
  const { call, title, heldCount } = await open({ ssh: { port: proxy.port } })
  await call("activate", { title })
  await call("keyDown", { keys: "Shift" })
  await eventually(async () => expect(await heldCount()).toBe(1))
  await proxy.drop()
  await eventually(async () => expect(await heldCount()).toBe(0))
})

it("types a password under an allow rule, with no question and no trace", async () => {
  const { call, app, title, asked, records } = await open({ config: { autoApproveWindows: ["^sample"] } })
  const { x, y } = app.rects.password
  await call("clickAt", { x: x + 5, y: y + 5, window: title })
  await call("input", { text: "hunter2" })
  await eventually(async () => expect([(await app.state()).values.password, asked]).toEqual(["hunter2", []]))
  expect(JSON.stringify([records, await call("scan", { all: true })])).not.toContain("hunter2")
})

it("runs a script over SFTP that handles a dialog, a message box and the window", async () => {
  const { call, app, title } = await open({ ssh: { channel: "sftp" } })
  const script = [
    `scan("${title}")`,
    'clickLabel("Open dialog")',
    'waitFor("Confirm")',
    'scan("Confirm")',
    'clickLabel("OK")',
    'while windowExists("Confirm")',
    "sleep(20)",
    "wend",
    "beep(800, 1)",
    `minimizeWindow("${title}")`,
    `restoreWindow("${title}")`,
    `closeWindow("${title}")`,
    'msg("完成")',
  ].join("\n")
  await call("runVma", { script, background: true })
  await eventually(async () =>
    expect(
      (await call("getWindows")).windows.map((window) => window.title),
      (await call("vmaStatus")).text,
    ).toContain("VMA Script"),
  )
  expect(await call("vmaStop")).toMatchObject({ state: "stopped", currentLine: 13 })
  await eventually(() =>
    expect(app.events().map(({ event }) => event)).toEqual(expect.arrayContaining(["dialogOk", "closed"])),
  )
  await eventually(async () => expect((await call("getWindows")).text).not.toContain("VMA Script"))
})

it("works through a relay agent that offers only its desktop", async () => {
  const paired = await pairedWindows(["--desktop"])
  onTestFinished(paired.close)
  const { call, app, title } = await open({ config: paired.config })
  await call("scan", { title, host: "windows" })
  await call("clickLabel", { label: "Subscribe" })
  const { machine } = await call("runVma", { script: 'clickLabel("Submit")\nkey("Ctrl+S")', host: "windows" })
  await eventually(() =>
    expect([machine, app.clicks()]).toEqual([expect.stringContaining("windows"), ["subscribe", "submit", "save"]]),
  )
})

it("presses a sequence in SendKeys notation, and several keys at once", async () => {
  const { call, title, focusField, typed, heldCount } = await open()
  await focusField()
  const { warnings } = await call("runVma", {
    script: `activate("${title}")\nkeypress ab{LEFT 2}+(xy){END}1{+}\nkey Shift+C+D`,
  })
  await eventually(async () => expect([await typed(), await heldCount(), warnings]).toEqual(["XYab1+CD", 0, []]))
})

it("types a named secret into a real password field alone, and lets a script read back what it typed", async () => {
  const value = "Vq7mZ2kP9x-41"
  const secrets = { login: { env: "SAMPLE_LOGIN", hosts: ["default"], programs: ["sample"] } }
  const { call, failure, app, title, asked, records } = await open({
    config: { secrets },
    env: { SAMPLE_LOGIN: value },
  })
  const clickOn = (field) => `clickByTitle("${title}", ${app.rects[field].x + 5}, ${app.rects[field].y + 5})`
  const refused = await failure("runVma", { script: `${clickOn("name")}\ninputSecret("login")` })
  expect(refused.message).toContain("password field")
  const report = await call("runVma", {
    script: `input("Ann")
${clickOn("password")}
inputSecret("login")
scan("${title}", all=true)
foreach control in getControlList()
  if control.type == "Edit" and control.value != ""
    log(control.value)
  endif
next`,
  })
  expect((await app.state()).values).toMatchObject({ name: "Ann", password: value })
  expect(report.log).toContain("Ann")
  expect(JSON.stringify([refused, report, asked, records])).not.toContain(value)
})
