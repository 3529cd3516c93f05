// AVA, tape and prove for real, on two agents. `PLANT` makes one test skip or fail on the agent "old" alone.
import { symlinkSync } from "node:fs"
import { delimiter, dirname, join } from "node:path"
import { afterAll, beforeAll, expect, it } from "vitest"
import { startFleet } from "../../../scripts/lib/localFleet.ts"
import { testRunners } from "../../../scripts/rig/testRunners.ts"
import { w2mRun } from "../../../src/tools/fleet/index.ts"
import { cloneRepository } from "../../support/repositories.ts"

const plant = 'const plant = process.env.SIDE === "old" && process.env.PLANT'
const files = {
  "package.json": "{}",
  ".gitignore": "node_modules\n",
  "ava.test.cjs": `const test = require("ava"); ${plant}
    test("waits", async (t) => t.pass(await new Promise((done) => setTimeout(done, plant === false ? 150 : 0, "ok"))))
    ;(plant === "skip" ? test.skip : test)("adds", (t) => t.not(plant, "fail"))`,
  "tape.cjs": `const test = require("tape"); ${plant}
    test("waits", async (t) => t.pass())
    test("adds", { skip: plant === "skip" }, async (t) => t.notEqual(plant, "fail"))`,
  "t/sums.t": `use Test::More tests => 2; my $plant = $ENV{SIDE} eq "old" ? $ENV{PLANT} : "";
    pass("waits");
    SKIP: { skip("not here", 1) if $plant eq "skip"; isnt($plant, "fail", "adds") }`,
}

let fleet
beforeAll(async () => {
  const { node20, modules } = await testRunners()
  fleet = await startFleet({ machines: [], files })
  symlinkSync(modules, join(fleet.folder, "node_modules"))
  for (const [name, node] of Object.entries({ old: node20, new: dirname(process.execPath) })) {
    const project = cloneRepository(fleet.project, join(fleet.folder, name))
    const env = { PATH: [node, join(modules, ".bin"), process.env.PATH].join(delimiter), SIDE: name }
    await fleet.addAgent(
      { name, project, allow: ["ava", "tape", "prove"], passEnv: ["SIDE"], acceptEnv: ["PLANT"] },
      { env },
    )
  }
})
afterAll(() => fleet?.stop())

it.for(["ava ava.test.cjs", "ava --tap ava.test.cjs", "tape tape.cjs", "prove -v t"])(
  "%s is consistent only when both machines pass the same tests",
  { timeout: 120_000 },
  async (command) => {
    for (const [PLANT, state] of [
      ["none", "consistent"],
      ["skip", "divergent"],
      ["fail", "partial"],
    ]) {
      const outcome = await fleet.run(w2mRun.run({ command_argv: command.split(" "), env: { PLANT }, wait: true }))
      expect(outcome.state, w2mRun.render(outcome)).toBe(state)
      expect(outcome.tests.passed, w2mRun.render(outcome)).toBeGreaterThanOrEqual(3)
    }
  },
)
