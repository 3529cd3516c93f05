// The desktop tools through DSH's tool registry, over SSH to the rig.
import { mkdtempSync, rmSync } from "node:fs"
import { tmpdir } from "node:os"
import { join } from "node:path"
import { setTimeout as sleep } from "node:timers/promises"
import { Effect, Layer } from "effect"
import { launchSample, startProxy, useRig } from "../../scripts/rig/index.ts"
import { DesktopLive } from "../../src/layers/desktop/DesktopLive.ts"
import { scriptedApproval } from "../../src/layers/fake/ScriptedApproval.ts"
import { SettingsLive } from "../../src/layers/SettingsLive.ts"
import { ask, resolveHost } from "../../src/tools/desktop/ask.ts"
import { startDshRegistry } from "../../test/support/dsh.ts"
import { BASELINE, clickInNewProcesses, inNewProcess } from "../desktop/baseline.ts"
import { median, medianMs, type Row, type Suite } from "../measure.ts"

const LATENCY_MS = 50
const SOAK_OPERATIONS = 10_000

const connect = async (home, config, ssh = {}) => {
  const dsh = await startDshRegistry({
    home,
    config: { ...config, ssh: { ...config.ssh, ...ssh }, lazyToolLoading: false },
  })
  const call = async (name, input = {}) => {
    const result = await dsh.call(name, input)
    if (result.isError) throw new Error(`${name} failed: ${result.text}`)
    return result
  }
  const read = ({ windowId }, more = {}) => call("screen_read", { target: { windowId }, ...more })
  /** Gives a function that clicks the element, each time on the observation that the last click returned. */
  const clicker = async (app, name) => {
    let { observationId, elements } = (await read(app)).value
    const { elementId } = elements.find((element) => element.name === name)
    return async () => {
      const result = await call("click", { basedOn: { observationId, windowId: app.windowId }, target: { elementId } })
      observationId = result.value.observationId
      return result
    }
  }
  return { call, read, clicker, close: dsh.stop }
}

const slowMs = (run) => medianMs(run, { samples: 1, warmUp: 0 })

const faster = (name: string, ours: number, baseline: number, speedup?: number): Row => ({
  name,
  unit: "ms",
  ours,
  baseline: { name: BASELINE, value: baseline },
  ...(speedup && { target: { speedup } }),
})

const smaller = (name: string, text: string, than: string, length: number, ratio: number): Row => ({
  name,
  unit: "characters",
  ours: text.length,
  baseline: { name: than, value: length },
  target: { ratio },
})

async function* windowOf(buttons: number, forward, sftp) {
  const app = await launchSample({ buttons })
  try {
    const options = buttons > 200 ? { samples: 3, warmUp: 1 } : {}
    const readBaseline = await slowMs(() => inNewProcess("read", { window: { windowId: app.windowId }, pixels: true }))
    const clickBaseline = await slowMs(() => clickInNewProcesses(app.windowId, "Button 1"))
    for (const [channel, client, readGoal, clickGoal] of [
      ["", forward, ...(buttons === 200 ? [20, 25] : [])],
      [" over SFTP", sftp, 10, 10],
    ]) {
      yield faster(
        `screen_read, ${buttons} controls${channel}`,
        await medianMs(() => client.read(app), options),
        readBaseline,
        readGoal,
      )
      yield faster(
        `click, ${buttons} controls${channel}`,
        await medianMs(await client.clicker(app, "Button 1"), options),
        clickBaseline,
        clickGoal,
      )
    }
    yield {
      name: `screen_read search, ${buttons} controls`,
      unit: "ms",
      ours: await medianMs(() => forward.read(app, { search: `Button ${buttons}` }), options),
    }
    const { text, value } = await forward.read(app)
    yield smaller(
      `Rendered read, ${buttons} controls`,
      text,
      "its elements as JSON",
      JSON.stringify(value.elements).length,
      1 / 3,
    )
    return text.length
  } finally {
    await app.close()
  }
}

/** From the moment that the app logs the change until the wait has returned, with its read of the window. */
const waitLatency = async ({ call, read }, app) => {
  const delays = []
  for (let round = 0; round < 9; round++) {
    const basedOn = { observationId: (await read(app)).value.observationId, windowId: app.windowId }
    const condition = {
      kind: "element",
      target: { windowId: app.windowId },
      match: { controlType: "Edit", value: `round ${round}` },
    }
    const waiting = call("wait_for", { condition }).then(({ value }) => (value.met ? performance.now() : Number.NaN))
    await sleep(150 + round * 13)
    const typing = call("type", { basedOn, name: "Name", controlType: "Edit", text: `round ${round}` })
    const giveUpAt = performance.now() + 30_000
    while (app.events("change").at(-1)?.value !== `round ${round}` && performance.now() < giveUpAt) await sleep(1)
    const changedAt = performance.now()
    delays.push((await Promise.all([waiting, typing]))[0] - changedAt)
  }
  return median(delays)
}

const helperStats = (home, config) =>
  Effect.runPromise(
    Effect.flatMap(resolveHost({}), (host) => ask(host, "stats", {})).pipe(
      Effect.map(({ result }) => result),
      Effect.provide(
        Layer.provideMerge(
          DesktopLive,
          Layer.merge(SettingsLive(config, { FARHAND_HOME: home }), scriptedApproval(true).layer),
        ),
      ),
    ),
  )

async function* soak(client, stats) {
  const app = await launchSample({ buttons: 20 })
  try {
    const shot = () => client.call("screen_shot", { target: { windowId: app.windowId } })
    const run = async (count: number) => {
      for (let index = 0; index < count; index++) {
        if (index % 40 === 0) await (await client.clicker(app, "Button 1"))()
        else {
          await (index % 100 === 1
            ? shot()
            : index % 10 === 2
            ? client.read(app)
            : client.call(index % 2 ? "app_list" : "cursor_location"))
        }
      }
    }
    await run(SOAK_OPERATIONS / 10)
    const before = await stats()
    await run(SOAK_OPERATIONS)
    const after = await stats()
    const counts = ({ handles, gdiObjects, userObjects, threads }) => handles + gdiObjects + userObjects + threads
    const flat = (what, unit, pick): Row => ({
      name: `Helper's ${what} after 10,000 operations`,
      unit,
      ours: pick(after),
      baseline: { name: "before", value: pick(before) },
      target: { ratio: 1.2 },
    })
    yield flat("heap", "MB", ({ managedBytes }) => managedBytes / 1e6)
    // Wine reports no private memory.
    if (before.privateBytes > 0) yield flat("private memory", "MB", ({ privateBytes }) => privateBytes / 1e6)
    yield flat("handles and threads", "", counts)
  } finally {
    await app.close()
  }
}

async function* rows(rig, home: string, closeLater: <A extends { close: () => unknown }>(resource: A) => A) {
  const forward = closeLater(await connect(home, rig.config))
  const sftp = closeLater(await connect(home, rig.config, { channel: "sftp" }))
  const form = closeLater(await launchSample())

  yield faster(
    "app_list",
    await medianMs(() => forward.call("app_list")),
    await slowMs(() => inNewProcess("windows", {})),
    100,
  )
  const shot = await medianMs(() => forward.call("screen_shot", { wholeScreen: true, maxSide: 1920 }))
  yield faster("screen_shot, 1080p", shot, await slowMs(() => inNewProcess("capture", {})), 10)
  yield* windowOf(20, forward, sftp)
  const fullRead = yield* windowOf(200, forward, sftp)
  yield* windowOf(5000, forward, sftp)
  yield smaller(
    "Result of a one-control change",
    (await (await forward.clicker(form, "Subscribe"))()).text,
    "a read of 200 controls",
    fullRead,
    0.1,
  )
  yield { name: "wait_for, after the change", unit: "ms", ours: await waitLatency(forward, form), target: { limit: 100 } }

  const proxy = closeLater(await startProxy(rig.ports.standard))
  const click = await closeLater(await connect(home, rig.config, { port: proxy.port })).clicker(
    closeLater(await launchSample({ buttons: 20 })),
    "Button 1",
  )
  const near = await medianMs(click)
  proxy.latencyMs = LATENCY_MS
  const extra = ((await medianMs(click)) - near) / LATENCY_MS
  yield {
    name: `What ${LATENCY_MS} ms of latency adds to a click`,
    unit: "round trips",
    ours: extra,
    target: { limit: 1.3 },
  }
  yield* soak(forward, () => helperStats(home, rig.config))
}

const suite: Suite = async function* () {
  const rig = await useRig()
  const home = mkdtempSync(join(tmpdir(), "farhand-bench-"))
  const opened = []
  try {
    yield* rows(rig, home, (resource) => (opened.unshift(resource), resource))
  } finally {
    for (const resource of opened) await resource.close()
    rmSync(home, { recursive: true, force: true })
    await rig.release()
  }
}

export default suite
