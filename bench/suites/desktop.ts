// The desktop tools through DSH's tool registry, over SSH to the rig.
import { setTimeout as sleep } from "node:timers/promises"
import { launchSample, startProxy, useRig } from "../../scripts/rig/index.ts"
import { launchDesk } from "../../test/rig/desktop/apps/desk.ts"
import { startingPowerShell } from "../desktop/baseline.ts"
import { bareRequests, scratchHome, throughDsh } from "../desktop/callers.ts"
import { median, medianMs, type Row, sideBySide, type Suite } from "../measure.ts"

const LATENCY_MS = 50
const SOAK_OPERATIONS = 10_000

const connect = async (home, ssh) => {
  const dsh = await throughDsh(home, { ssh })
  const read = ({ windowId }, more = {}) => dsh.call("screen_read", { target: { windowId }, ...more })
  /** Gives a function that clicks the element, each time on the observation that the last click returned. */
  const clicker = async (app, name = "Button 1", selector?: object) => {
    let { observationId, elements } = (await read(app)).value
    const { elementId } = elements.find((element) => element.name === name)
    return async () => {
      const result = await dsh.call("click", {
        basedOn: { observationId, windowId: app.windowId },
        target: selector ?? { elementId },
      })
      observationId = result.value.observationId
      return result
    }
  }
  return { ...dsh, read, clicker }
}

const faster = (name: string, ours: number, baseline, speedup?: number): Row => ({
  name,
  unit: "ms",
  ours,
  baseline,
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
  await using app = await launchSample({ buttons })
  const options = buttons > 200 ? { samples: 5, warmUp: 1 } : {}
  const [reading, clicking] = [await startingPowerShell(), await startingPowerShell(2)]
  const goal = buttons <= 200 ? 2 : undefined
  for (const [channel, client] of [
    ["", forward],
    [" over SFTP", sftp],
  ]) {
    const where = `${buttons.toLocaleString("en-US")} controls${channel}`
    yield faster(`screen_read, ${where}`, await medianMs(() => client.read(app), options), reading, goal)
    yield faster(`click, ${where}`, await medianMs(await client.clicker(app), options), clicking, goal)
  }
  const size = `${buttons.toLocaleString("en-US")} controls`
  const search = () => forward.read(app, { search: `Button ${buttons}` })
  yield { name: `screen_read search, ${size}`, unit: "ms", ours: await medianMs(search, { samples: 3, warmUp: 0 }) }
  const { text, value } = await forward.read(app)
  yield smaller(`Rendered read, ${size}`, text, "its elements as JSON", JSON.stringify(value.elements).length, 1 / 3)
  return text.length
}

async function* besideLongList(client): AsyncIterable<Row> {
  await using app = await launchDesk(100_000)
  const byId = await client.clicker(app, "Next")
  const byName = await client.clicker(app, "Next", { name: "Next" })
  const [ours, value] = await sideBySide([byName, byId])
  yield {
    name: "click by name, beside 100,000 rows",
    unit: "ms",
    ours,
    baseline: { name: "by id", value },
    target: { ratio: 2 },
  }
}

const typing = (text: string, name = "Name") => ({
  kind: "type",
  target: { selector: { name, controlType: "Edit" } },
  text,
  mode: "replace",
})
const submitting = { kind: "click", target: { selector: { name: "Submit", controlType: "Button" } } }

/** The label that Submit sets is at the end of the form, so a search by name passes every row on its way there. */
const waitCases = {
  "a field's value": (text) => ({
    match: { controlType: "Edit", value: text },
    before: [],
    // A field of several lines takes its text in one change.
    step: typing(text, "Notes"),
    event: "change",
  }),
  "a name alone": (text) => ({
    match: { name: `Submitted: ${text}` },
    before: [typing(text)],
    step: submitting,
    event: "click",
  }),
}

/** From the moment that the app logs the change until the wait has returned, with its read of the window. */
const waitLatency = async ({ call }, helper, app, caseOf) => {
  const delays = []
  const window = (await helper.request("window", { window: { windowId: app.windowId } })).result
  // Not the tools, whose own read of the window would compete with the wait's.
  const act = (steps) => helper.request("act", { window, input: "background", steps })
  for (let round = 0; round < 21; round++) {
    const { match, before, step, event } = caseOf(crypto.randomUUID())
    await act(before)
    const condition = { kind: "element", target: { windowId: app.windowId }, match }
    const waiting = call("wait_for", { condition }).then(({ value }) => (value.met ? performance.now() : Number.NaN))
    await sleep(150 + round * 7)
    const logged = app.events(event).length
    const acting = act([step])
    const giveUpAt = performance.now() + 30_000
    while (app.events(event).length === logged && performance.now() < giveUpAt) await sleep(1)
    const changedAt = performance.now()
    delays.push((await Promise.all([waiting, acting]))[0] - changedAt)
  }
  return median(delays)
}

async function* overDistance(home: string, ssh): AsyncIterable<Row> {
  await using app = await launchSample({ buttons: 20 })
  await using proxy = await startProxy(ssh.port)
  await using slowProxy = await startProxy(ssh.port, { latencyMs: LATENCY_MS })
  for (const [channel, suffix] of [
    ["forward", ""],
    ["sftp", " over SFTP"],
  ]) {
    await using client = await connect(home, { ...ssh, port: proxy.port, channel })
    await using farClient = await connect(home, { ...ssh, port: slowProxy.port, channel })
    const click = await client.clicker(app)
    const [near, far] = await sideBySide([click, await farClient.clicker(app)])
    const name = `What ${LATENCY_MS} ms of latency adds to a click${suffix}`
    yield { name, unit: "round trips", ours: (far - near) / LATENCY_MS, target: { limit: 1.3 } }
    if (channel === "sftp") continue
    proxy.resetCounts()
    for (let count = 0; count < 10; count++) await client.read(app).then(click)
    yield {
      name: "A warm read or click",
      unit: "round trips",
      ours: proxy.counts.roundTrips / 20,
      target: { limit: 1 },
    }
  }
}

async function* soak(client, helper) {
  await using app = await launchSample({ buttons: 20 })
  const operation = (index: number) => {
    if (index % 40 === 0) return client.clicker(app).then((click) => click())
    if (index % 100 === 1) return client.call("screen_shot", { target: { windowId: app.windowId } })
    return index % 10 === 2 ? client.read(app) : client.call(index % 2 ? "app_list" : "cursor_location")
  }
  const statsAfter = async (count: number) => {
    let next = 0
    const work = async () => {
      while (next < count) await operation(next++)
    }
    await Promise.all([work(), work(), work()])
    return (await helper.request("stats")).result
  }
  const before = await statsAfter(SOAK_OPERATIONS / 10)
  const after = await statsAfter(SOAK_OPERATIONS)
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
  yield flat("handles and threads", "", (stats) => stats.handles + stats.gdiObjects + stats.userObjects + stats.threads)
}

const suite: Suite = async function* () {
  const { ssh } = (await useRig()).config
  using home = scratchHome()
  await using forward = await connect(home.path, ssh)
  await using sftp = await connect(home.path, { ...ssh, channel: "sftp" })
  await using helper = bareRequests(home.path, { ssh })
  await using form = await launchSample()

  const listing = await medianMs(() => forward.call("app_list"))
  yield faster("app_list", listing, await startingPowerShell(), 10)
  const shot = await medianMs(() => forward.call("screen_shot", { wholeScreen: true, maxSide: 1920 }))
  yield faster("screen_shot, 1080p", shot, await startingPowerShell(), 10)
  yield* windowOf(20, forward, sftp)
  const fullRead = yield* windowOf(200, forward, sftp)
  yield* windowOf(5000, forward, sftp)
  const { text } = await (await forward.clicker(form, "Subscribe"))()
  yield smaller("Result of a one-control change", text, "a read of 200 controls", fullRead, 0.1)
  for (const [what, caseOf] of Object.entries(waitCases)) {
    const delay = await waitLatency(forward, helper, form, caseOf)
    yield { name: `wait_for ${what}, after the change`, unit: "ms", ours: delay, target: { limit: 100 } }
  }
  yield* besideLongList(forward)
  yield* overDistance(home.path, ssh)
  yield* soak(forward, helper)
}

export default suite
