import { randomBytes } from "node:crypto"
import { readFileSync, readdirSync } from "node:fs"
import { join } from "node:path"
import { Effect } from "effect"
import { expect, it, onTestFinished, vi } from "vitest"
import { startProxy } from "../../scripts/rig/tcpProxy.ts"
import { encodeFrame } from "../../src/domain/desktop/protocol/frames.ts"
import { openThroughRelay } from "../../src/layers/desktop/channels/throughRelay.ts"
import { FleetLive } from "../../src/layers/fleet/FleetLive.ts"
import { Desktop } from "../../src/services/desktop/Desktop.ts"
import { RelayClient } from "../../src/services/fleet/RelayClient.ts"
import { machines } from "../../src/tools/machines.ts"
import { embeddedRelay } from "../relay/support/relay.ts"
import { scratchFolder } from "../support/core.ts"
import { liveDesktop } from "./support/client.ts"
import { pairedDesktop } from "./support/pairedDesktop.ts"

const startRelay = async (options) => {
  const relay = await embeddedRelay(options)
  onTestFinished(() => relay.stop())
  return relay
}
const operatorOf = (relay, fleet = {}, config = {}) =>
  liveDesktop({ fleet: { rabbitUrl: relay.url, operatorToken: relay.token, ...fleet }, ...config })
const office = { host: "office" }

it("carries requests and bytes to a paired machine by name, and stores none of it", async () => {
  const state = scratchFolder()
  const relay = await startRelay({ state })
  await pairedDesktop(relay, {
    allowSystem: true,
    operations: { clipboardGet: ({ params }) => ({ result: { text: `on-the-screen ${params.n}` } }) },
  })
  const [desktop, another] = [operatorOf(relay), operatorOf(relay)]
  const bytes = randomBytes(3_000_000)
  await desktop.request("fileWrite", { path: "a" }, { ...office, bytes })
  expect(bytes.equals((await desktop.request("fileRead", { path: "a" }, office)).bytes)).toBe(true)
  const answers = await Promise.all(
    [desktop, another, desktop].map((client, n) => client.request("clipboardGet", { n }, office)),
  )
  expect(answers.map(({ result }) => result.text)).toEqual(["on-the-screen 0", "on-the-screen 1", "on-the-screen 2"])
  for (const file of readdirSync(state, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile())) {
    expect(readFileSync(join(file.parentPath, file.name)).includes("on-the-screen")).toBe(false)
  }
})

it("has the agent refuse the powershell, file and process operations without its opt-in", async () => {
  const relay = await startRelay()
  const machine = await pairedDesktop(relay)
  const desktop = operatorOf(relay)
  for (const op of ["powershell", "fileRead", "fileWrite", "fileDelete", "fileList", "processes", "kill"]) {
    expect((await desktop.failure(op, {}, office)).message).toContain("--desktop-system")
  }
  await desktop.request("beep", {}, office)
  expect(machine.ran()).toEqual(["beep"])
})

it("takes calls only from the operator, links only from a device, and nothing but frames", async () => {
  const relay = await startRelay()
  const machine = await pairedDesktop(relay)
  await operatorOf(relay).request("ping", {}, office)
  const frame = encodeFrame({ client: "c", id: 1, op: "beep", params: {}, timeoutMs: 1000 })
  const status = async (path, token, body) =>
    (
      await fetch(`${relay.url}/v1/desktop/${path}`, {
        method: body ? "POST" : "GET",
        headers: { authorization: `Bearer ${token}` },
        body,
      })
    ).status
  expect(await status(`calls/${machine.id}/1`, machine.token, frame)).toBe(401)
  expect(await status("link", relay.token)).toBe(401)
  expect(await status("replies/1", "nobody", frame)).toBe(401)
  expect(await status(`calls/${machine.id}/1`, relay.token, frame.subarray(0, -1))).toBe(400)
  expect((await operatorOf(relay, { operatorToken: "wrong-secret" }).failure("ping", {}, office)).message).toMatch(
    /^(?!.*wrong-secret).*operatorToken/,
  )
  expect(machine.ran()).toEqual(["ping"])
})

it("says why a name leads to no desktop", async () => {
  const relay = await startRelay()
  await relay.pair("builder")
  await (await pairedDesktop(relay)).stop()
  const desktop = operatorOf(relay)
  expect((await desktop.failure("ping", {}, { host: "builder" })).message).toContain("start it with --desktop")
  expect((await desktop.failure("ping", {}, { host: "ofice" })).message).toMatch(/Use one of (local, )?office/)
  expect((await desktop.failure("ping", {}, office)).message).toContain("its agent is not connected")
})

it("passes a cancel on", async () => {
  const relay = await startRelay()
  let stopped = false
  const machine = await pairedDesktop(relay, {
    operations: { beep: async ({ cancelled }) => (await cancelled, (stopped = true), { result: {} }) },
  })
  const controller = new AbortController()
  const call = operatorOf(relay).request("beep", {}, { ...office, signal: controller.signal })
  await machine.untilItRan("beep")
  controller.abort()
  await expect(call).rejects.toThrow()
  await vi.waitUntil(() => stopped, { timeout: 30_000 })
})

it.each(["operator", "agent"])("runs an action once when the %s's link drops during it", async (side) => {
  const relay = await startRelay()
  await using proxy = await startProxy(relay.port)
  const url = `http://127.0.0.1:${proxy.port}`
  const machine = await pairedDesktop(relay, {
    ...(side === "agent" && { url }),
    operations: { beep: () => (proxy.drop(), { result: {} }) },
  })
  await operatorOf(relay, side === "operator" ? { rabbitUrl: url } : {}).request("beep", {}, office)
  expect(machine.ran()).toEqual(["beep"])
  await machine.stop()
})

it.each([2, 3])("asks for a machine's status three times when %i kept connections have died", async (deaths) => {
  const relay = await startRelay()
  const machine = await pairedDesktop(relay)
  await using proxy = await startProxy(relay.port)
  const operator = operatorOf(relay, { rabbitUrl: `http://127.0.0.1:${proxy.port}` })
  let asked = 0
  const opening = RelayClient.use((client) =>
    openThroughRelay("office", machine.id, {
      ...client,
      callDesktop: Effect.fnUntraced(function* (...call) {
        // This leaves a connection to keep, whose death shows only once a request is on it.
        yield* client.devices
        if (++asked <= deaths) {
          proxy.stall()
          proxy.resetCounts()
          void vi.waitUntil(() => proxy.counts.bytesUp > 0, { timeout: 30_000 }).then(proxy.drop)
        }
        return yield* client.callDesktop(...call)
      }),
    }),
  )
  await operatorOf(relay).request("ping", {}, office)
  const outcome = await operator.runtime.runPromise(Effect.provide(Effect.result(opening), FleetLive))
  expect(asked).toBe(3)
  expect(outcome).toMatchObject(
    deaths < 3 ? { success: { kind: "relay" } } : { failure: { message: expect.stringContaining("the link failed") } },
  )
})

it("calls the outcome unknown when the agent's helper dies during an action, and heals", async () => {
  const relay = await startRelay()
  const machine = await pairedDesktop(relay, {
    operations: { beep: () => (machine.helpers.at(-1).kill(), new Promise(() => {})) },
  })
  const desktop = operatorOf(relay)
  expect((await desktop.failure("beep", {}, office))._tag).toBe("UnknownOutcome")
  await desktop.request("ping", {}, office)
  expect(machine.ran()).toEqual(["beep", "ping"])
})

it("sends no key without the one that the agent's last helper held", async () => {
  const relay = await startRelay()
  let holdsKey = false
  const input = ({ params }) =>
    params.holding && !holdsKey
      ? { error: { _tag: "InputBlocked", reason: "released", detail: "nothing is held" } }
      : ((holdsKey = true), { result: { cursor: { x: 0, y: 0 }, held: 1 } })
  const machine = await pairedDesktop(relay, { operations: { input } })
  const operator = operatorOf(relay)
  const host = await operator.resolve(office)
  const steps = [{ kind: "keyDown", key: { name: "Shift" } }]
  const press = () =>
    operator.runtime.runPromise(Desktop.use((desktop) => desktop.input(host, { holder: "me", steps })))
  await press()
  machine.helpers[0].kill()
  holdsKey = false
  await expect(press()).rejects.toMatchObject({ _tag: "HeldInputLost" })
  expect(holdsKey).toBe(false)
  await press()
})

it("says that both machines need the same release, to a caller of an older agent and to an older caller", async () => {
  const relay = await startRelay()
  const machine = await pairedDesktop(relay)
  await operatorOf(relay).request("ping", {}, office)
  const body = encodeFrame({ client: "old", id: 1, op: "beep", params: {}, timeoutMs: 1000 })
  const headers = { authorization: `Bearer ${relay.token}` }
  const reply = await fetch(`${relay.url}/v1/desktop/calls/${machine.id}/1`, { method: "POST", headers, body })
  expect([await reply.text(), machine.ran()]).toEqual([expect.stringContaining("same release"), ["ping"]])

  const callDesktop = (_, id) => Effect.succeed(encodeFrame({ id, result: { instance: "old" } }))
  const { message } = await Effect.runPromise(Effect.flip(openThroughRelay("office", "id", { callDesktop })))
  expect(message).toContain("Update the agent")
})

it("lists configured and paired machines with what each offers", async () => {
  const relay = await startRelay()
  await relay.pair("Office", { features: ["desktop", "desktop-system"] })
  const twin = await relay.pair("lab")
  const list = (desktop) => desktop.runtime.runPromise(Effect.provide(machines.run({}), FleetLive))
  const output = await list(
    operatorOf(relay, {}, { ssh: { host: "pc", user: "ann" }, hosts: { lab: { host: "10.0.0.5" } } }),
  )
  expect(output.machines.filter(({ kind }) => kind !== "local")).toMatchObject([
    { name: "default", kind: "ssh", label: "ann@pc", isDefault: true, offers: ["desktop", "system"] },
    { name: "lab", kind: "ssh", isDefault: false },
    { name: "Office", kind: "paired", online: false, offers: ["desktop", "system", "commands"] },
    { name: twin.id, offers: ["commands"] },
  ])
  expect(machines.render(output)).toContain('"default" ssh "ann@pc" [default]: desktop, system')
  expect(machines.render(await list(liveDesktop({})))).toContain("No relay is set")
})
