// Two client processes on one real desktop: behind one helper, and each with a helper of its own.
import { Layer } from "effect"
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from "vitest"
import { DesktopLive } from "../../../src/layers/desktop/DesktopLive.ts"
import { ObservationsLive } from "../../../src/layers/desktop/ObservationsLive.ts"
import { ViminaLive } from "../../../src/layers/vimina/ViminaLive.ts"
import { coreServices } from "../../support/core.ts"
import { clientOf, eventually } from "../../vimina/support/harness.ts"
import { openChannel } from "../support/channels.ts"
import { launchSample, useRig } from "../support/index.ts"

const rig = await useRig()

const connect = (desktop) =>
  clientOf(
    Layer.provideMerge(Layer.merge(ViminaLive, ObservationsLive), desktop),
    coreServices({ config: { ...rig.config, allowHardwareInput: true } }),
  )

const open = async () => {
  const app = await launchSample()
  onTestFinished(app.close)
  const realClick = async ({ call }) => {
    const { observationId } = await call("screen_read", { target: { windowId: app.windowId } })
    return { basedOn: { observationId, windowId: app.windowId }, target: { name: "Submit" }, hardware: true }
  }
  return { app, realClick, clicked: (expected) => eventually(() => expect(app.clicks()).toEqual(expected)) }
}

describe.each(["forward", "local"])("with the script's process on the channel %s", (name) => {
  let channel
  beforeAll(async () => void (channel = await openChannel(name)))
  afterAll(() => channel?.close())

  it("a real click is kept out of the script, and goes in once that has ended", async () => {
    const { app, realClick, clicked } = await open()
    const [first, second] = [connect(channel.desktop), connect(DesktopLive)]
    await first.call("runVma", {
      script: `scan("${app.title}")\nclickLabel("Target")\nsleep(600000)`,
      background: true,
    })
    await eventually(async () => expect((await first.call("vmaStatus")).currentLine).toBe(3))
    const click = await realClick(second)
    expect(await second.failure("click", click)).toMatchObject({ code: "INPUT_BLOCKED", reason: "busy" })
    await clicked(["target"])
    await Promise.all([second.call("click", click), first.call("vmaStop")])
    await clicked(["target", "submit"])
  })
})

it("a real click of another conversation in the same process waits until a held key is up", async () => {
  const { app, realClick, clicked } = await open()
  const first = connect(DesktopLive)
  const second = first.as("second")
  const [own, others] = [await realClick(first), await realClick(second)]
  await first.call("activate", { title: app.title })
  await first.call("keyDown", { keys: "Shift" })
  expect(await first.failure("click", own)).toMatchObject({ code: "INPUT_BLOCKED", reason: "held" })
  const clicking = second.call("click", others)
  await eventually(() => expect(first.asked.filter(({ act }) => act.includes("Submit"))).toHaveLength(2))
  await first.call("getMousePos")
  await first.call("keyUp", { keys: "Shift" })
  await clicking
  await clicked(["submit"])
  expect(
    app
      .events()
      .map(({ event }) => event)
      .filter((event) => /^(?:keyDown|keyUp|click)$/.test(event)),
  ).toEqual(["keyDown", "keyUp", "click"])
})
