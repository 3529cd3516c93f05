// The engine's contract suite on a GTK app, over SSH and through an agent in the session.
import { once } from "node:events"
import { Effect, Layer, ManagedRuntime } from "effect"
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from "vitest"
import { linuxInfo, onLinuxNode, spawnLinux } from "../../../scripts/rig/linux/instance.ts"
import { launchGtkSample } from "../../../scripts/rig/linux/launchSample.ts"
import { DesktopLive } from "../../../src/layers/desktop/DesktopLive.ts"
import { Relay, RelayLive } from "../../../src/programs/relay/RelayLive.ts"
import { Desktop } from "../../../src/services/desktop/Desktop.ts"
import { desktopContract } from "../../desktop/contract.ts"
import { elementIn } from "../../desktop/driver.ts"
import * as L from "./support.ts"

const linux = { app: "sample.py", program: "sample.py", separator: "/", textArea: "Document", pointsAreReal: true }

describe("over SSH", () => {
  desktopContract(() => ({ desktop: DesktopLive, config: linuxInfo().config, launchSample: launchGtkSample }), linux)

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
})

describe("through the relay", () => {
  const relay = ManagedRuntime.make(RelayLive({ port: 0 }))
  const state = `/tmp/agent-${crypto.randomUUID()}`
  let config, agent
  beforeAll(async () => {
    const { url, operatorToken, pairingCode } = await relay.runPromise(Relay)
    const options = [
      "--rabbit",
      url,
      "--pair",
      await Effect.runPromise(pairingCode),
      "--name",
      "linux",
      "--state",
      state,
    ]
    const command = onLinuxNode("src/programs/agent/main.ts", ...options, "--desktop", "--desktop-system")
    agent = spawnLinux(["sh", "-c", `echo $$ >${state}.pid; exec "$@" 2>&1`, "sh", ...command])
    let said = ""
    agent.stdout.on("data", (text) => (said += text))
    await L.waitFor(
      "the agent to come online",
      () => (expect(agent.exitCode, said).toBe(null), said.includes("is online")),
    )
    config = { fleet: { rabbitUrl: url, operatorToken } }
  })
  afterAll(async () => {
    L.sh(`kill $(cat ${state}.pid)`)
    await once(agent, "exit")
    await relay.dispose()
  })
  const paired = Effect.map(Desktop, (live) => ({
    ...live,
    resolve: (choice) => live.resolve({ host: "linux", ...choice }),
  }))
  const desktop = Layer.provide(Layer.effect(Desktop, paired), DesktopLive)
  desktopContract(() => ({ desktop, config, launchSample: launchGtkSample }), linux)
})
