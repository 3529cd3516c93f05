// What each way to the helper costs. The desktop suite compares the tools with a process per operation.
import { randomBytes } from "node:crypto"
import { launchSample, startProxy, useRig } from "../../scripts/rig/index.ts"
import { pairedWindows } from "../../test/rig/support/channels.ts"
import { startingPowerShell } from "../desktop/baseline.ts"
import { bareRequests, scratchHome } from "../desktop/callers.ts"
import { medianMs, onceMs, type Row, sideBySide, type Suite } from "../measure.ts"

const LATENCY_MS = 50
const few = { samples: 5, warmUp: 1 }

const connect = (home: string, config, host?: string) => {
  const client = bareRequests(home, config, host)
  const { request } = client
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
  return { ...client, clicker }
}

async function* starting(home: string, ssh): AsyncIterable<Row> {
  const firstCall = async (settings, op = "windows") => {
    await using client = connect(home, { ssh: settings })
    await client.request(op)
  }
  const fresh = { ...ssh, remoteWorkdir: `bench-${Date.now()}` }
  const baseline = await startingPowerShell()
  yield {
    name: "First call ever: upload, task, compile",
    unit: "ms",
    ours: await onceMs(() => firstCall(fresh)),
    baseline,
  }
  yield {
    name: "First call of a new client, helper running",
    unit: "ms",
    ours: await medianMs(() => firstCall(fresh), few),
    baseline,
    target: { speedup: 2 },
  }
  await using proxy = await startProxy(ssh.port, { latencyMs: LATENCY_MS })
  const far = await medianMs(() => firstCall({ ...fresh, port: proxy.port }), few)
  yield { name: `The same, ${LATENCY_MS} ms away`, unit: "ms", ours: far, baseline }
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
    const [ours, value] = await sideBySide([await relay.clicker(app), await forward.clicker(app)], {
      samples: 21,
      warmUp: 5,
    })
    yield {
      name: `A click through a loopback relay, ${buttons} controls`,
      unit: "ms",
      ours,
      baseline: { name: "over SSH", value },
      target: { ratio: 2 },
    }
  }
}

const suite: Suite = async function* () {
  const { config } = await useRig()
  using home = scratchHome()
  yield* starting(home.path, config.ssh)
  yield* warm(home.path, config.ssh)
}

export default suite
