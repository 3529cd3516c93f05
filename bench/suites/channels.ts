// What each way to the helper costs. The desktop suite compares the tools with a process per operation.
import { randomBytes } from "node:crypto"
import { mkdtempSync, rmSync } from "node:fs"
import { tmpdir } from "node:os"
import { join } from "node:path"
import { Effect, Layer, ManagedRuntime } from "effect"
import { launchSample, startProxy, useRig } from "../../scripts/rig/index.ts"
import { DesktopLive } from "../../src/layers/desktop/DesktopLive.ts"
import { scriptedApproval } from "../../src/layers/fake/ScriptedApproval.ts"
import { SettingsLive } from "../../src/layers/SettingsLive.ts"
import { Desktop } from "../../src/services/desktop/Desktop.ts"
import { pairedWindows } from "../../test/rig/support/channels.ts"
import { BASELINE, inNewProcess } from "../desktop/baseline.ts"
import { medianMs, type Row, type Suite } from "../measure.ts"

const LATENCY_MS = 50
const once = { samples: 1, warmUp: 0 }
const few = { samples: 5, warmUp: 1 }

const connect = (home: string, config, host?: string) => {
  const runtime = ManagedRuntime.make(
    Layer.provide(DesktopLive, [SettingsLive(config, { FARHAND_HOME: home }), scriptedApproval(true).layer]),
  )
  const request = (op, params = {}, bytes?: Uint8Array) =>
    runtime.runPromise(
      Desktop.use((desktop) =>
        Effect.flatMap(desktop.resolve({ host }), (found) => desktop.request(found, op, params, { bytes })),
      ),
    )
  /** Gives a function that clicks, with the checks and the new observation that the `click` tool asks for. */
  const clicker = async ({ windowId }) => {
    const { window, elements } = (await request("read", { window: { windowId } })).result
    const { key } = elements.find(({ name }) => name === "Button 1")
    return async () => {
      const { steps } = (
        await request("act", { window, input: "background", steps: [{ kind: "click", target: { key } }], read: {} })
      ).result
      if (steps[0].error) throw steps[0].error
    }
  }
  return { request, clicker, [Symbol.asyncDispose]: () => runtime.dispose() }
}

async function* starting(home: string, ssh): AsyncIterable<Row> {
  const firstCall = async (settings, op = "windows") => {
    await using client = connect(home, { ssh: settings })
    await client.request(op)
  }
  const fresh = { ...ssh, remoteWorkdir: `bench-${Date.now()}` }
  const baseline = { name: BASELINE, value: await medianMs(() => inNewProcess("windows", {}), once) }
  yield {
    name: "First call ever: upload, task, compile",
    unit: "ms",
    ours: await medianMs(() => firstCall(fresh), once),
    baseline,
  }
  yield {
    name: "First call of a new client, helper running",
    unit: "ms",
    ours: await medianMs(() => firstCall(fresh), few),
    baseline,
    target: { speedup: 10 },
  }
  await using proxy = await startProxy(ssh.port, { latencyMs: LATENCY_MS })
  const far = await medianMs(() => firstCall({ ...fresh, port: proxy.port }), few)
  yield { name: `The same, ${LATENCY_MS} ms away`, unit: "ms", ours: far, baseline }
  await firstCall(fresh, "shutdown")
  yield {
    name: "First call after the helper has left",
    unit: "ms",
    ours: await medianMs(() => firstCall(fresh), once),
    baseline,
  }
  await firstCall(fresh, "shutdown")
}

async function* warm(home: string, ssh): AsyncIterable<Row> {
  const paired = await pairedWindows()
  await using _ = { [Symbol.asyncDispose]: paired.close }
  await using forward = connect(home, { ssh })
  await using sftp = connect(home, { ssh: { ...ssh, channel: "sftp" } })
  await using relay = connect(home, paired.config, "windows")

  for (const [name, { request }] of Object.entries({ "port forward": forward, SFTP: sftp, relay })) {
    yield {
      name: `An empty request, ${name}`,
      unit: "ms",
      ours: await medianMs(() => request("ping"), { samples: 101, warmUp: 20 }),
    }
    for (const megabytes of [1, 10]) {
      const bytes = randomBytes(megabytes * 1e6)
      const thereAndBack = async () => {
        await request("fileWrite", { path: "bench.bin", createDirectories: false }, bytes)
        await request("fileRead", { path: "bench.bin", maxBytes: bytes.length })
      }
      yield {
        name: `${megabytes} MB there and back, ${name}`,
        unit: "ms",
        ours: await medianMs(thereAndBack, { samples: 3, warmUp: 1 }),
      }
    }
  }

  for (const buttons of [20, 200]) {
    await using app = await launchSample({ buttons })
    const baseline = { name: "over SSH", value: await medianMs(await forward.clicker(app)) }
    yield {
      name: `A click through a loopback relay, ${buttons} controls`,
      unit: "ms",
      ours: await medianMs(await relay.clicker(app)),
      baseline,
      target: { ratio: 2 },
    }
  }

  for (const [name, channel] of [
    ["port forward", "forward"],
    ["SFTP", "sftp"],
  ]) {
    await using proxy = await startProxy(ssh.port)
    await using client = connect(home, { ssh: { ...ssh, port: proxy.port, channel } })
    const near = await medianMs(() => client.request("windows"))
    proxy.latencyMs = LATENCY_MS
    const ours = ((await medianMs(() => client.request("windows"))) - near) / LATENCY_MS
    yield {
      name: `What ${LATENCY_MS} ms of latency adds to a request, ${name}`,
      unit: "round trips",
      ours,
      ...(channel === "forward" && { target: { limit: 1.3 } }),
    }
  }
}

const suite: Suite = async function* () {
  await using rig = await useRig()
  const home = mkdtempSync(join(tmpdir(), "farhand-bench-"))
  try {
    yield* starting(home, rig.config.ssh)
    yield* warm(home, rig.config.ssh)
  } finally {
    rmSync(home, { recursive: true, force: true })
  }
}

export default suite
