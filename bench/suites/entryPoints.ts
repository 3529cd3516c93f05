// What each way into the built package costs.
import { execFileSync } from "node:child_process"
import { mkdirSync, readdirSync } from "node:fs"
import { join } from "node:path"
import { projectRoot } from "../../scripts/lib/paths.mjs"
import { run } from "../../scripts/rig/cache.ts"
import { createDshHome, useRig } from "../../scripts/rig/index.ts"
import { writeConfig } from "../../test/entry/support.ts"
import { bareRequests, builtCli, builtEntryPoints, plainNode, scratchHome } from "../desktop/callers.ts"
import { type Row, sideBySide, type Suite } from "../measure.ts"

const env = { ...process.env, ...plainNode }

const node =
  (...args: Array<string>) =>
  () =>
    execFileSync(process.execPath, args, { env, timeout: 60_000 })

async function* calls(home: string): AsyncIterable<Row> {
  const { config } = await useRig()
  await using helper = bareRequests(home, config)
  await using entry = await builtEntryPoints(home, config)
  const { CLI: _, ...resident } = entry.ways
  const [bare, ...times] = await sideBySide(
    [
      () => helper.request("windows"),
      ...Object.values(resident).map(
        ({ call }) =>
          () =>
            call("app_list"),
      ),
    ],
    { samples: 301, warmUp: 100 },
  )
  for (const [index, way] of Object.keys(resident).entries()) {
    const name = `What ${way === "embedded" ? "embedding" : way} adds to a warm call, tool and audit included`
    yield { name, unit: "ms", ours: times[index] - bare, target: { limit: 2 } }
  }

  const bareLogin = node(join(projectRoot, "bench/desktop/bareLogin.cjs"), JSON.stringify(config.ssh))
  const callWith = (name: string, more = {}) => {
    const folder = join(home, name)
    mkdirSync(folder)
    writeConfig(folder, { ...config, ...more })
    return () =>
      execFileSync(process.execPath, [builtCli, "call", "app_list"], { env: { ...env, FARHAND_HOME: folder } })
  }
  const [empty, help, repeated, alone, login] = await sideBySide(
    [node("-e", ""), node(builtCli, "--help"), callWith("usual"), callWith("alone", { keepLoginMs: 0 }), bareLogin],
    { samples: 21, warmUp: 3 },
  )
  const baseline = { name: "an empty Node", value: empty }
  yield { name: "farhand --help", unit: "ms", ours: help, baseline, target: { ratio: 3 } }
  yield { name: "farhand call app_list", unit: "ms", ours: repeated, baseline, target: { ratio: 2.5 } }
  yield { name: "The same with a login of its own, as the first call has", unit: "ms", ours: alone, baseline }
  yield { name: "A Node script that only logs in with ssh2", unit: "ms", ours: login, baseline }
}

async function* inRealDsh(tarball: string): AsyncIterable<Row> {
  using home = await createDshHome()
  home.addPlugin(tarball)
  const offered = { true: [], false: [] }
  const boot = (disabled: boolean) => async () => {
    await using dsh = await home.start({ disabled })
    offered[`${disabled}`] = await dsh.tools()
  }
  const [ours, value] = await sideBySide([boot(false), boot(true)], { samples: 21 })
  const added = offered.false.filter(
    (tool) => !offered.true.some((other) => other.function.name === tool.function.name),
  )
  if (added.length !== 1) throw new Error(`The plugin should add pc_control alone, but added ${added.length} tools.`)
  const baseline = { name: "without the plugin", value }
  yield { name: "DSH's boot, until it asks the model", unit: "ms", ours, baseline, target: { ratio: 1.15 } }
  yield {
    name: "pc_control in the prompt",
    unit: "characters",
    ours: JSON.stringify(added[0]).length,
    target: { limit: 599 },
  }
}

const suite: Suite = async function* () {
  using home = scratchHome()
  // Packing builds dist/ first.
  run("npm", ["pack", "--pack-destination", home.path], { cwd: projectRoot })
  const [tarball] = readdirSync(home.path)
  yield* calls(home.path)
  yield* inRealDsh(join(home.path, tarball))
}

export default suite
