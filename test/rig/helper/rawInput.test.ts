import { expect, it } from "vitest"
import { launchSample } from "../../../scripts/rig/samples/launch.ts"
import { centre, drive, sharedHelper } from "./support/drive.ts"
import { connectTo } from "./support/helper.ts"

const helper = sharedHelper()
const shift = { name: "Shift" }

it("clicks, types and turns the wheel, and names the window that received it", async () => {
  await using app = await launchSample()
  const at = centre(app.rects.canvas)
  const result = await helper.request("input", {
    activate: { title: app.title },
    steps: [
      { kind: "click", at: centre(app.rects.notes) },
      { kind: "text", text: "提交" },
      { kind: "keys", chords: [..."a.A+"].map((char) => ({ modifiers: [], key: { char } })) },
      { kind: "wheel", at, notches: -2 },
    ],
  })
  expect(result).toMatchObject({ cursor: at, held: 0, receiver: { windowId: app.windowId } })
  expect((await app.state()).values).toMatchObject({ notes: "提交a.A+", canvas: { y: 60 } })
  expect(await helper.request("pointer", {})).toMatchObject({
    cursor: at,
    under: { windowId: app.windowId },
    foreground: { windowId: app.windowId },
  })
})

it("holds input back when another window would receive it", async () => {
  await using app = await launchSample()
  await using front = await launchSample()
  await helper.request("input", { activate: { windowId: front.windowId }, steps: [] })
  const { window } = await drive(helper, app)
  for (const step of [
    { kind: "text", text: "x" },
    { kind: "click", at: centre(app.rects.submit) },
  ] as const) {
    await expect(helper.request("input", { expect: window, steps: [step] })).rejects.toMatchObject({
      _tag: "InputBlocked",
    })
  }
  await expect(helper.request("input", { steps: [{ kind: "click", at: { x: 90_000, y: 0 } }] })).rejects.toThrow(
    "on no display",
  )
  await front.state()
  expect([...front.clicks(), ...front.events("char")]).toEqual([])
})

it("lets go of held keys on release, on a failure and when the client leaves, and keeps others out meanwhile", async () => {
  await using app = await launchSample()
  using client = await connectTo(helper.ready)
  const hold = () =>
    client.request("input", {
      activate: { windowId: app.windowId },
      holder: "a",
      steps: [{ kind: "keyDown", key: shift }],
    })
  const releases = async () => (await app.state()) && app.events("keyUp").length
  expect(await hold()).toMatchObject({ held: 1 })
  await expect(helper.request("input", { steps: [{ kind: "text", text: "x" }] }, { timeoutMs: 6000 })).rejects.toThrow(
    "another conversation",
  )
  expect(await client.request("release", { holder: "b" })).toEqual({ released: 0 })
  expect(await client.request("release", {})).toEqual({ released: 1 })
  expect(await releases()).toBe(1)
  await hold()
  await expect(
    client.request("input", { holder: "a", steps: [{ kind: "move", at: { x: 90_000, y: 0 } }] }),
  ).rejects.toThrow("on no display")
  expect(await releases()).toBe(2)
  await hold()
  client.socket.destroy()
  await expect.poll(releases, { timeout: 30_000 }).toBe(3)
})

it("aims at the exact pixel of a monitor left of the primary", async () => {
  const script = `
    $assembly = [Reflection.Assembly]::LoadFrom([IO.Directory]::GetFiles((Split-Path $MyInvocation.ScriptName), 'farhand-*.dll')[0])
    $screen = $assembly.GetType('Farhand.Box').GetMethod('At').Invoke($null, @(-1920, -300, 5360, 1740))
    foreach ($x in -1920, -1, 0, 1777, 3439) {
      $point = [Activator]::CreateInstance($assembly.GetType('Farhand.Spot'), @([int]$x, -299))
      $mouse = $assembly.GetType('Farhand.Devices').GetMethod('Move').Invoke($null, @($point, $screen)).Event.Mouse
      "$(($mouse.X * 5360 -shr 16) - 1920),$(($mouse.Y * 1740 -shr 16) - 300),$($mouse.Flags)"
    }`
  const { stderr, stdout } = await helper.request("powershell", { script, timeoutMs: 50_000, maxOutputLength: 2000 })
  const absoluteOnVirtualScreen = 0xc001
  expect([stderr, stdout.trim().split(/\s+/)]).toEqual([
    "",
    [-1920, -1, 0, 1777, 3439].map((x) => `${x},-299,${absoluteOnVirtualScreen}`),
  ])
})
