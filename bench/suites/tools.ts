// Every tool through every entry point of the built package.
import { startFleet } from "../../scripts/lib/localFleet.ts"
import { projectRoot } from "../../scripts/lib/paths.mjs"
import { run } from "../../scripts/rig/cache.ts"
import { launchSample, useRig } from "../../scripts/rig/index.ts"
import { builtEntryPoints, scratchHome } from "../desktop/callers.ts"
import { onButtons, onFleet, onForm } from "../desktop/toolCases.ts"
import { median, onceMs, type Suite, type Timings } from "../measure.ts"

const SAMPLES = 3

/** What one caller knows of one window. As a model does, it cites the last observation that it was given. */
const sceneOf = (caller, app, scale: number) => {
  const texts = new Map<string, string>()
  let citation: string | undefined
  const call = async (tool: string, input?: object) => {
    const result = await caller.call(tool, input)
    texts.set(tool, result.text)
    citation = /^basedOn: (.*)/m.exec(result.text)?.[1] ?? citation
    return result
  }
  const basedOn = async () => {
    if (!citation) await call("screen_read", { target: { windowId: app.windowId } })
    return JSON.parse(citation!)
  }
  return { app, scale, call, basedOn, lastText: (tool: string) => texts.get(tool) }
}

const caseMs = async ({ tool, input, before, after }, scene, samples: number) => {
  const times = []
  while (times.length < samples) {
    await before?.(scene)
    const given = await input(scene)
    times.push(await onceMs(() => scene.call(tool, given)))
    await after?.(scene)
  }
  return median(times)
}

async function* timed(cases, ways, open: (scale: number) => unknown): AsyncIterable<Timings> {
  const results = new Map(cases.map((each) => [each, Object.fromEntries(Object.keys(ways).map((way) => [way, []]))]))
  for (const scale of [1, 10]) {
    await using app = await open(scale)
    const scenes = Object.entries(ways).map(([way, caller]) => [way, sceneOf(caller, app, scale)] as const)
    for (const [each, ms] of results) {
      for (const [way, scene] of scenes) {
        if (way === each.notFor || (scale > 1 && !each.size)) continue
        ms[way].push(await caseMs(each, scene, way === "CLI" || each.slow || scale > 1 ? 1 : SAMPLES))
      }
    }
  }
  for (const [{ tool, size }, ms] of results) yield { name: size ? `${tool}, ${size}` : tool, ms }
}

const suite: Suite = async function* () {
  run(process.execPath, ["scripts/build.ts"], { cwd: projectRoot })
  const { ssh } = (await useRig()).config
  using home = scratchHome()
  const fleet = await startFleet()
  await using _ = { [Symbol.asyncDispose]: fleet.stop }
  const permissions = { enablePowerShellTool: true, focusFallback: "allow", allowHardwareInput: true }
  await using entry = await builtEntryPoints(home.path, { ssh, ...fleet.config, ...permissions })

  yield* timed(onButtons, entry.ways, (scale) => launchSample({ buttons: 50 * scale }))
  yield* timed(onForm, entry.ways, () => launchSample())
  yield* timed(onFleet, entry.ways, () => undefined)

  const covered = new Set([...onButtons, ...onForm, ...onFleet].map(({ tool }) => tool))
  for (const onlyOnLinux of ["linux_shell", "enable_accessibility"]) covered.add(onlyOnLinux)
  const missing = entry.ways.embedded.toolNames.filter((name) => !covered.has(name))
  if (missing.length > 0) throw new Error(`Add a case to toolCases.ts for: ${missing.join(", ")}`)
}

export default suite
