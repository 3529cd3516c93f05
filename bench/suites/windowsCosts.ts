// What the desktop tools cost on Windows, each beside its own floor: bare C, a small window, one action, release 0.1.
import { existsSync } from "node:fs"
import { join } from "node:path"
import { createInterface } from "node:readline"
import { setTimeout as sleep } from "node:timers/promises"
import { pathToFileURL } from "node:url"
import { checkOutRelease } from "../../scripts/lib/release.ts"
import { windowsProgram } from "../../scripts/rig/components.ts"
import { launchSample, profileFolder, spawnWindows, toWindowsPath, useRig, waitFor } from "../../scripts/rig/index.ts"
import { helperVersion } from "../../src/layers/desktop/helperVersion.ts"
import { bareStart } from "../desktop/baseline.ts"
import { bareRequests, scratchHome, throughDsh } from "../desktop/callers.ts"
import { median, onceMs, type Row, sideBySide, type Suite } from "../measure.ts"

const STEPS = 20

const beside = async (name: string, ours, than: string, theirs, ratio: number, share = 1): Promise<Row> => {
  const few = await sideBySide([ours, theirs], { warmUp: 10 })
  // Calls this short need more samples before their ratio is steady to a tenth.
  const [time, value] = Math.max(...few) < 10 ? await sideBySide([ours, theirs], { samples: 501 }) : few
  return { name, unit: "ms", ours: time / share, baseline: { name: than, value }, target: { ratio } }
}

/** Gives a function that calls a tool on the window, each time citing what the last call returned. */
const actor = async ({ call }, { windowId }) => {
  let { observationId, elements } = (await call("screen_read", { target: { windowId } })).value
  const idOf = (name: string) => elements.findLast((element) => element.name === name).elementId
  const act = (tool: string, input: object) => async () => {
    observationId = (await call(tool, { basedOn: { observationId, windowId }, ...input })).value.observationId
  }
  return { act, idOf }
}

const reading = async (dsh) => {
  await using app = await launchSample({ buttons: 200 })
  const program = toWindowsPath(await windowsProgram("bareRead", "windows/bareRead.c", "-lgdi32"))
  const loop = spawnWindows([program, `${app.windowId}`])
  await using _ = { [Symbol.asyncDispose]: loop.stop }
  const answers = createInterface({ input: loop.stdout! })[Symbol.asyncIterator]()
  const bare = async () => {
    loop.stdin!.write("\n")
    const { value } = await answers.next()
    if (Number(value) !== 200) throw new Error(`The C loop found ${value} controls.`)
  }
  const read = () => dsh.call("screen_read", { window: app.windowId })
  return await beside("screen_read, 200 controls", read, "a bare C loop", bare, 2)
}

const clicking = async (dsh) => {
  await using large = await launchSample({ buttons: 500 })
  await using small = await launchSample({ buttons: 50 })
  const clickIn = async (app) => {
    const { act, idOf } = await actor(dsh, app)
    return act("click", { element: idOf("Button 1") })
  }
  return await beside("click among 500 controls", await clickIn(large), "among 50", await clickIn(small), 2)
}

async function* batching(dsh): AsyncIterable<Row> {
  await using app = await launchSample()
  const { act, idOf } = await actor(dsh, app)
  for (const [how, element] of Object.entries({ id: idOf("Submit"), name: "Submit" })) {
    const batch = act("multi_action", { steps: Array(STEPS).fill({ kind: "click", element }) })
    yield await beside(
      `A step in a batch of ${STEPS}, by ${how}`,
      batch,
      "one click",
      act("click", { element }),
      0.5,
      STEPS,
    )
  }
}

const typing = async (dsh, released) => {
  await using first = await launchSample()
  await using second = await launchSample()
  await using _front = await launchSample({ buttons: 1, x: 1200 })
  const typeIn = async (client, app) => {
    const { act, idOf } = await actor(client, app)
    let round = 0
    return () =>
      act("type", { elementId: idOf("Notes"), mode: "replace", text: `${round++ % 10}orem ipsu`.repeat(1000) })()
  }
  return await beside(
    "type, 10,000 characters",
    await typeIn(dsh, first),
    "release 0.1",
    await typeIn(released, second),
    1,
  )
}

/** Both work on one window, so that they pay for the same picture and the same app. */
async function* besideRelease(dsh, released): AsyncIterable<Row> {
  await using app = await launchSample({ buttons: 200 })
  const target = { windowId: app.windowId }
  const clickOf = async (client) => {
    const { act, idOf } = await actor(client, app)
    return act("click", { target: { elementId: idOf("Button 1") } })
  }
  const calls = {
    app_list: (client) => () => client.call("app_list"),
    "screen_read, 200 controls": (client) => () => client.call("screen_read", { target }),
    "click, 200 controls": clickOf,
    "screen_shot, 1080p": (client) => () => client.call("screen_shot", { wholeScreen: true, maxSide: 1920 }),
  }
  for (const [name, callOf] of Object.entries(calls))
    yield await beside(name, await callOf(dsh), "release 0.1", await callOf(released), 1.1)
}

/** In a folder of its own, because another version beside the helper brings the full start, which clears that away. */
const restarting = async (home: string, rigSsh): Promise<Row> => {
  const ssh = { ...rigSsh, remoteWorkdir: `bench-${helperVersion}` }
  const newClient = async (op: string) => {
    await using client = bareRequests(home, { ssh })
    await client.request(op)
  }
  const [ours, bare] = [[], []]
  for (let round = 0; round < 11; round++) {
    await newClient("shutdown")
    // It answers first, and a helper that is still leaving would slow both sides.
    await waitFor(
      "the helper to leave",
      () => !existsSync(join(profileFolder, ssh.remoteWorkdir, helperVersion, "ready.json")),
    )
    await sleep(500)
    bare.push(await onceMs(bareStart))
    ours.push(await onceMs(() => newClient("windows")))
  }
  const baseline = { name: "a bare PowerShell start", value: median(bare) }
  return {
    name: "First call after the helper has left",
    unit: "ms",
    ours: median(ours),
    baseline,
    target: { ratio: 1.5 },
  }
}

const suite: Suite = async function* () {
  const { ssh } = (await useRig()).config
  using home = scratchHome()
  await using dsh = await throughDsh(home.path, { ssh })
  yield await reading(dsh)
  yield await clicking(dsh)
  yield* batching(dsh)
  const folder = checkOutRelease(join(home.path, "released"))
  const plugin = await import(pathToFileURL(join(folder, "src/programs/dsh/plugin.ts")).href)
  await using released = await throughDsh(home.path, { ssh: { ...ssh, remoteWorkdir: "bench-released" } }, plugin)
  yield await typing(dsh, released)
  yield* besideRelease(dsh, released)
  yield await restarting(home.path, ssh)
}

export default suite
