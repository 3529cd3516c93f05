// Text from pixels: how much of real apps' own labels is read from their screenshots, and how long a read takes.
import { Duration, Effect, Layer, ManagedRuntime } from "effect"
import { launchIdle, launchSwingSample, useRig } from "../../scripts/rig/index.ts"
import { decodePng } from "../../src/domain/desktop/linux/pictures.ts"
import { OcrLive } from "../../src/layers/desktop/ocr/OcrLive.ts"
import { SettingsLive } from "../../src/programs/effect.ts"
import { Ocr } from "../../src/services/desktop/Ocr.ts"
import { scratchHome, throughDsh } from "../desktop/callers.ts"
import { median, medianMs, onceMs, type Row, type Suite } from "../measure.ts"
import { scoreOf } from "../pictures/score.ts"
import { linuxScreenshots, windowsScreenshots } from "../pictures/screenshots.ts"
import { secretsInPictures } from "../pictures/secrets.ts"

const UNITS = { en: ["English words", 10], zh: ["Chinese labels", 15] } as const

const readAll = async (shots, home: string) => {
  const runtime = ManagedRuntime.make(Layer.provide(OcrLive, SettingsLive({}, { FARHAND_HOME: home })))
  const results = []
  for (const shot of shots) {
    const { width, height } = decodePng(shot.png)
    const scan = Ocr.use((ocr) => ocr.scan({ png: shot.png, areas: [{ x: 0, y: 0, width, height }], masks: [] }))
    const [ms, { lines }] = await runtime.runPromise(Effect.timed(scan))
    results.push({ ...shot, ...scoreOf(shot, lines), ms: Duration.toMillis(ms) })
  }
  await runtime.dispose()
  return results
}

export async function* onScreenshots(shots): AsyncIterable<Row> {
  using home = scratchHome()
  const results = await readAll(shots, home.path)
  for (const [language, [unit, limit]] of Object.entries(UNITS)) {
    for (const heldOut of [false, true]) {
      const group = results.filter((one) => one.language === language && one.heldOut === heldOut)
      const total = group.reduce((sum, one) => sum + one.total, 0)
      const name = `${unit} missed, ${total} in ${group.length} screenshots of apps ${heldOut ? "not " : ""}tuned on`
      yield { name, unit: "%", ours: (100 * group.flatMap((one) => one.misses).length) / total, target: { limit } }
    }
  }
  // An app's later pages repeat lines of its first, which are not read again. The very first also loads the model.
  const times = results
    .filter(({ name }) => !name.includes(" page "))
    .map(({ ms }) => ms)
    .slice(1)
  yield {
    name: `Recognising a new window, median of ${times.length}`,
    unit: "ms",
    ours: median(times),
    target: { limit: 1000 },
  }
  yield { name: "Recognising a new window, the slowest", unit: "ms", ours: Math.max(...times) }
}

const openSettings = async (home: string, config, window: string) => {
  await using dsh = await throughDsh(home, { ...config, focusFallback: "allow", waitForTimeoutMs: 60_000 })
  const act = async (window: string, steps: Array<object>) => {
    const { observationId, window: found } = (await dsh.call("wait_for", { window })).value
    await dsh.call("multi_action", { basedOn: { observationId, windowId: found.windowId }, steps })
  }
  await act(
    window,
    ["Options", "Configure IDLE"].map((element) => ({ kind: "click", element })),
  )
  await act("Settings", [{ kind: "click", element: "Windows" }])
}

/** Each round has a new thread, so that no line of IDLE's dialog is known. The Swing form loads the model. */
export async function* throughTools(): AsyncIterable<Row> {
  const { config } = await useRig()
  await using form = await launchSwingSample({ x: 700 })
  await using idle = await launchIdle()
  const times = { first: [], fresh: [], unchanged: [] }
  for (let round = 0; round < 3; round++) {
    using home = scratchHome()
    if (round === 0) await openSettings(home.path, config, idle.title)
    await using dsh = await throughDsh(home.path, config)
    const read = (window) => () => dsh.call("screen_read", { window })
    await dsh.call("app_list")
    times.first.push(await onceMs(read(form.windowId)))
    times.fresh.push(await onceMs(read("Settings")))
    times.unchanged.push(await medianMs(read("Settings"), { samples: 11 }))
  }
  const baseline = { name: "its first read", value: median(times.fresh) }
  yield { name: "screen_read of a Swing form, loading the model", unit: "ms", ours: median(times.first) }
  yield { name: "screen_read of IDLE's settings dialog", unit: "ms", ours: baseline.value, target: { limit: 1000 } }
  yield { name: "The same, unchanged", unit: "ms", ours: median(times.unchanged), baseline, target: { ratio: 0.1 } }
}

const suite: Suite = async function* () {
  yield* onScreenshots([
    ...(await Array.fromAsync(windowsScreenshots())),
    ...(await Array.fromAsync(linuxScreenshots())),
  ])
  yield* secretsInPictures()
  yield* throughTools()
}

export default suite
