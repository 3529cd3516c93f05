// The engine's contract suite on a GTK app: over SSH, inside the session, and through an agent there.
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from "vitest"
import { launchGtkSample } from "../../../scripts/rig/linux/launchSample.ts"
import { centreOf } from "../../../src/domain/desktop/geometry.ts"
import { desktopContract } from "../../desktop/contract.ts"
import { drive, elementIn } from "../../desktop/driver.ts"
import { linuxChannelNames, openChannel } from "../support/channels.ts"
import * as L from "./support.ts"

const linux = { app: "sample.py", program: "sample.py", separator: "/", textArea: "Document", pointsAreReal: true }

describe.each(linuxChannelNames)("the Linux driver over %s", (name) => {
  let channel
  beforeAll(async () => void (channel = await openChannel(name, "linux")))
  afterAll(() => channel?.close())
  desktopContract(() => ({ ...channel, launchSample: launchGtkSample }), linux)
})

it("lets no rule for Python cover a Python app, and one for its script", async () => {
  const app = await launchGtkSample()
  onTestFinished(app.close)
  const questionsUnder = async (rule) => {
    const client = L.connect({ config: { autoApproveWindows: [rule] } })
    await client.call("screen_read", { target: { windowId: app.windowId } })
    await client.act("click", { target: { name: "Submit" } })
    return client.asked.length
  }
  expect([await questionsUnder("python"), await questionsUnder("^sample\\.py$")]).toEqual([1, 0])
})

it("finds the elements of an app that is scaled", async () => {
  const app = await launchGtkSample({ scale: 2 })
  onTestFinished(app.close)
  const client = L.connect({ config: { allowHardwareInput: true } })
  const seen = await client.call("screen_read", { target: { windowId: app.windowId } })
  expect(elementIn(seen, "Target").rect.width).toBe(2 * app.rects.target.width)
  await client.act("click", { target: { name: "Target" }, hardware: true })
  await expect.poll(app.clicks).toEqual(["target"])
})

it("drags into another window, which the question names", async () => {
  await using from = await launchGtkSample()
  await using into = await launchGtkSample({ x: 1000 })
  const channel = await openChannel(linuxChannelNames[0], "linux")
  onTestFinished(channel.close)
  const { call, asked } = drive(channel.desktop, { config: channel.config })
  await call("screen_read", { window: into.windowId })
  const { basedOn } = await call("screen_read", { window: from.windowId })
  const [start, end] = [from, into].map(({ rects }) => centreOf(rects.canvas))
  await call("move", { basedOn, ...start, drag: { toX: end.x, toY: end.y, toWindowId: into.windowId } })
  await from.state()
  expect(from.events("mouse").at(-1)).toMatchObject({ action: "leftUp", screenX: end.x, screenY: end.y })
  expect(asked[0].act).toContain(into.title)
})
