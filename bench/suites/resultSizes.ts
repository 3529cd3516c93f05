// How many characters a model in DSH reads in the 16 jobs of two real-work test files.
import { spawnSync } from "node:child_process"
import { readFileSync } from "node:fs"
import { join } from "node:path"
import { projectRoot } from "../../scripts/lib/paths.mjs"
import { useRig } from "../../scripts/rig/index.ts"
import { down } from "../../scripts/rig/instance.ts"
import { scratchHome } from "../desktop/callers.ts"
import type { Suite } from "../measure.ts"

/** Counted in the same way at commit 20228f1, with that commit's form of the two files. */
const RELEASED = 65_991
const JOBS = ["documents", "settings"].map((name) => `test/rig/realWork/${name}.test.ts`)

const suite: Suite = async function* () {
  // A Save dialog lists whatever earlier runs have left in the profile.
  await down()
  await useRig()
  using folder = scratchHome()
  const log = join(folder.path, "results.txt")
  const env = { ...process.env, FARHAND_RESULT_LOG: log }
  const { status } = spawnSync(process.execPath, ["scripts/run.mjs", "test:rig", ...JOBS], {
    cwd: projectRoot,
    env,
    stdio: "inherit",
  })
  if (status !== 0) throw new Error("A job failed, so its results are not all there")
  yield {
    name: "Results of 16 jobs in real apps, in DSH",
    unit: "characters",
    ours: readFileSync(log, "utf8").length,
    baseline: { name: "0.1.0", value: RELEASED },
    target: { ratio: 0.5 },
  }
}

export default suite
