// Each test runner for real, on two agents: one with Node 20, one with this Node. FARHAND_RUNNER_ROUNDS=20 is the long form.
import { rmSync, symlinkSync } from "node:fs"
import { delimiter, dirname, join } from "node:path"
import { afterAll, beforeAll, describe, expect, it } from "vitest"
import { startFleet } from "../../../scripts/lib/localFleet.ts"
import { testRunners } from "../../../scripts/rig/testRunners.ts"
import { w2mRun } from "../../../src/tools/fleet/index.ts"
import { cloneRepository, writeFiles } from "../../support/repositories.ts"
import { filesOf, SUITES } from "./support/suites.ts"

const ROUNDS = Number(process.env.FARHAND_RUNNER_ROUNDS ?? 3)
const PROGRAMS = ["node", "npm", "vitest", "jest", "mocha", "pytest", "python", "go", "cargo", "cmake", "ctest", "make"]

let installed
beforeAll(async () => {
  installed = await testRunners()
})

describe.each(Object.entries(SUITES))("%s", { timeout: ROUNDS * 120_000 }, (_, suite) => {
  let fleet
  beforeAll(async () => {
    const { tools, node20, modules } = installed
    fleet = await startFleet({ machines: [], files: filesOf(suite) })
    symlinkSync(modules, join(fleet.folder, "node_modules"))
    for (const [name, node] of Object.entries({ old: node20, new: dirname(process.execPath) })) {
      const project = cloneRepository(fleet.project, join(fleet.folder, name))
      const PATH = [node, tools, join(modules, ".bin"), process.env.PATH].join(delimiter)
      // Without this run's own variables, which would change what a runner prints.
      const ours = Object.keys(process.env).filter((key) => /^(?:VITEST|NODE_|npm_|TEST$)/.test(key))
      const env = { ...Object.fromEntries(ours.map((key) => [key, undefined])), PATH, LANG: "C.UTF-8" }
      await fleet.addAgent({ name, project, acceptSync: true, allow: PROGRAMS }, { env })
    }
  })
  afterAll(() => fleet?.stop())

  const run = async (command, more = {}) => {
    const setup = suite.setup && { setup: suite.setup.split(" ") }
    const outcome = await fleet.run(
      w2mRun.run({ command_argv: command.split(" "), sync: true, wait: true, ...setup, ...more }),
    )
    return { ...outcome, shown: `${command}\n${w2mRun.render(outcome)}` }
  }
  const items = suite.items ?? suite.paths
  const queued = (more = {}) =>
    run(suite.queue, { items: [...items, ...(suite.alsoQueued ?? [])], batch_size: suite.batchSize ?? 3, ...more })

  it(`passes ${ROUNDS} times in ${ROUNDS}, cold and warm, replicated and queued`, async () => {
    for (let round = 0; round < ROUNDS; round++) {
      const command = suite.commands[round % suite.commands.length]
      // Both start cold, and later one starts cold beside the other.
      if (round % 7 === 1) expect((await run("node --version", { machines: ["old"], clean: true })).ok).toBe(true)
      const replicated = await run(command, { clean: round % 7 === 0 })
      expect(replicated, replicated.shown).toMatchObject({ state: "consistent", tests: { failed: 0, findings: [] } })
      expect(replicated.tests.passed, replicated.shown).toBeGreaterThanOrEqual(2 * suite.paths.length)

      const shared = await queued()
      expect(shared, shared.shown).toMatchObject({ state: "consistent", missing: [] })
      expect(shared.tests.passed, shared.shown).toBeGreaterThanOrEqual(suite.paths.length)
    }
  })

  it("fails on a failure in any one file, and names it", async () => {
    for (const place of suite.paths.keys()) {
      writeFiles(fleet.project, filesOf(suite, place))
      for (const outcome of [await queued(), ...(place === 0 ? [await run(suite.commands[0])] : [])]) {
        expect(outcome, outcome.shown).toMatchObject({ ok: false, state: "failed" })
        expect(outcome.tests.findings, outcome.shown).toContainEqual(
          expect.objectContaining({
            test: expect.stringMatching(/adds$|^one$|^two$/i),
            finding: expect.stringMatching(/^fails on /),
          }),
        )
        const blamed = outcome.machines.flatMap(({ failed_items = [] }) => failed_items)
        if (outcome.machines.some((row) => row.items)) expect(blamed, outcome.shown).toContain(items[place])
      }
    }
  })

  it("retries a test that fails once, names it as flaky, and spares what the runner shows to have passed", async () => {
    // Six items make a first batch of three.
    const more = suite.another ? Array.from({ length: 6 }, (_, place) => suite.another(place)) : []
    const sources = more.map(({ path }, place) => [
      path,
      suite.source(10 + place, place === 0 && suite.failsOnce).replace(/.*it\.skip.*/, ""),
    ])
    writeFiles(fleet.project, { ...filesOf(suite, 0, suite.failsOnce), ...Object.fromEntries(sources) })
    const once = { env: { ONCE: join(fleet.folder, "once"), GOFLAGS: "-count=1" }, retry: 1, machines: ["new"] }
    const replicated = await run(suite.commands[0], once)
    rmSync(once.env.ONCE, { recursive: true })
    const queue = more.length > 0 ? more.map(({ path, item = path }) => item) : items
    const shared = await queued({ ...once, items: queue })
    for (const outcome of [replicated, shared]) {
      expect(outcome, outcome.shown).toMatchObject({
        state: "consistent",
        flaky: [{ tries: 2, tests: [expect.stringMatching(/adds$|^one$/i)] }],
        tests: { failed: 0, findings: [{ finding: expect.stringMatching(/^is flaky on /) }] },
      })
    }
    const tries = shared.machines.filter(({ index }) => index === 0).map((row) => row.items)
    expect(tries, shared.shown).toEqual([queue.slice(0, suite.another ? 3 : 1), [queue[0]]])
    expect(shared.flaky[0].items).toEqual([queue[0]])
  })
})
