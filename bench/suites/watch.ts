// What an open watch page costs an agent's calls, and what one row of a recorded script takes, on each rig.
import { renameSync } from "node:fs"
import { join } from "node:path"
import { setTimeout as sleep } from "node:timers/promises"
import { launchSample, useRig } from "../../scripts/rig/index.ts"
import { linuxInfo, upLinux } from "../../scripts/rig/linux/instance.ts"
import { launchGtkSample } from "../../scripts/rig/linux/launchSample.ts"
import { writeConfig } from "../../test/entry/support.ts"
import { scratchHome, throughDsh } from "../desktop/callers.ts"
import { onceMs, type Row, sideBySide, type Suite } from "../measure.ts"
import { startWatcher } from "../../test/rig/support/watcher.ts"

const [ROUNDS, BLOCK_MS] = [6, 2500]
/** Without a rest, GTK never finishes animating its button, and each click takes longer to draw than the last. */
const REST_MS = 800

/** Asks as the page does. The browser itself would run on the user's computer, whatever the agent's machine. */
const follow = ({ ask }, since: { version: number }) => {
  const stop = new AbortController()
  const get = (path: string) => ask(path, "GET", stop.signal)
  const pictures = async () => {
    for (;;)
      since.version = (await (await get(`screen?since=${since.version}`)).json()).update?.version ?? since.version
  }
  const following = Promise.allSettled([pictures(), get("events").then((response) => response.text())])
  return { [Symbol.asyncDispose]: async () => void (stop.abort(), await following) }
}

async function* onRig(system: string, config, app): AsyncIterable<Row> {
  using home = scratchHome()
  writeConfig(home.path, config)
  await using dsh = await throughDsh(home.path, { ...config, requireApproval: false })
  await using watcher = await startWatcher(home.path)
  let count = 0
  const job = async () => {
    const { observationId } = (await dsh.call("screen_read", { window: app.windowId })).value
    const basedOn = { observationId, windowId: app.windowId }
    await dsh.call("type", { basedOn, element: "Name", text: `Ann ${count++}` })
    await dsh.call("click", { basedOn, element: "Submit" })
  }
  // A mean, because the median would hide the few calls that meet a picture.
  const meanMs = async () => {
    let [jobs, total] = [0, 0]
    for (; total < BLOCK_MS; jobs++) total += await onceMs(job)
    return total / jobs
  }
  const [folder, hidden] = [join(home.path, "watch"), join(home.path, "unwatched")]
  const [watched, alone, since] = [[] as Array<number>, [] as Array<number>, { version: 0 }]
  const unwatchedBlock = async () => {
    renameSync(folder, hidden)
    alone.push(await meanMs())
    renameSync(hidden, folder)
  }
  const watchedBlock = async () => {
    await using _page = follow(watcher, since)
    watched.push(await meanMs())
  }
  // Each goes first in turn, in case the machine's speed drifts.
  for (let round = 0; round <= ROUNDS; round++)
    for (const block of round % 2 ? [watchedBlock, unwatchedBlock] : [unwatchedBlock, watchedBlock])
      await sleep(REST_MS).then(block)
  if (since.version < ROUNDS / 2) throw new Error(`The watcher sent only ${since.version} pictures.`)
  const mean = (times: Array<number>) => times.slice(1).reduce((a, b) => a + b) / ROUNDS
  yield {
    name: `Read, type and click with no pause while watched, ${system}`,
    unit: "ms",
    ours: mean(watched),
    baseline: { name: "unwatched", value: mean(alone) },
    target: { ratio: 1.1 },
  }

  await dsh.call("recorded_script", { clear: true })
  await job()
  const { script } = (await dsh.call("recorded_script")).value
  renameSync(folder, hidden)
  const row = () => dsh.call("vimina_runVma", { script, variables: { Name: `Bo ${count++}` } })
  const [ours, value] = await sideBySide([row, job], { samples: 15 })
  yield {
    name: `That job as a recorded script, with its checks, ${system}`,
    unit: "ms",
    ours,
    baseline: { name: "the tool calls", value },
  }
}

const suite: Suite = async function* () {
  {
    const { config } = await useRig()
    await using app = await launchSample()
    yield* onRig("Windows", config, app)
  }
  await upLinux()
  const app = await launchGtkSample()
  try {
    yield* onRig("Linux", linuxInfo().config, app)
  } finally {
    await app.close()
  }
}

export default suite
