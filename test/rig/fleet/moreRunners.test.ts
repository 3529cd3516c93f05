// More runners for real, on two agents. `PLANT` makes one test skip or fail on the agent "old" alone.
import { symlinkSync, writeFileSync } from "node:fs"
import { delimiter, dirname, join } from "node:path"
import { afterAll, beforeAll, expect, it } from "vitest"
import { startFleet } from "../../../scripts/lib/localFleet.ts"
import { testRunners } from "../../../scripts/rig/testRunners.ts"
import { w2mRun } from "../../../src/tools/fleet/index.ts"
import { cloneRepository } from "../../support/repositories.ts"

const plant = 'const plant = process.env.SIDE === "old" && process.env.PLANT'
const files = {
  "package.json": "{}",
  ".gitignore": "node_modules\n__pycache__\ntarget\nCargo.lock\n",
  "ava.test.cjs": `const test = require("ava"); ${plant}
    test("waits", async (t) => t.pass(await new Promise((done) => setTimeout(done, plant === false ? 150 : 0, "ok"))))
    ;(plant === "skip" ? test.skip : test)("adds", (t) => t.not(plant, "fail"))`,
  "tape.cjs": `const test = require("tape"); ${plant}
    test("waits", async (t) => t.pass())
    test("adds", { skip: plant === "skip" }, async (t) => t.notEqual(plant, "fail"))`,
  "t/sums.t": `use Test::More tests => 2; my $plant = $ENV{SIDE} eq "old" ? $ENV{PLANT} : "";
    pass("waits");
    SKIP: { skip("not here", 1) if $plant eq "skip"; isnt($plant, "fail", "adds") }`,
  "go.mod": "module sample\n\ngo 1.22\n",
  Makefile: "test:\n\tgo test -vet=off ./sample\n",
  "sample/a_test.go": `package sample
    import ("os"; "strings"; "testing")
    func TestOutside(t *testing.T) {
      if !strings.HasPrefix(os.Getenv("GODEBUG"), "panicnil=1") { t.Fatal("the run's own setting is lost") }
      if _, err := os.Stat("../../broken"); err == nil { t.Fatal("broken") }
    }`,
  "node/exits.test.cjs": `const { test } = require("node:test")
    test("fails", () => { if (process.env.PLANT === "exit") throw new Error("planted") })
    test("exits", () => { if (process.env.PLANT === "exit") process.exit(0) })`,
  "node/waits.test.cjs": `const { test } = require("node:test")
    test("waits", () => new Promise((done) => setTimeout(done, 50)))
    test("waits again", () => new Promise((done) => setTimeout(done, 50)))
    test("leaves", () => { if (process.env.PLANT === "exit") process.exit(0) })`,
  "node/script.test.cjs": 'require("node:assert").ok(true)',
  "node/elsewhere.test.cjs": `const { test } = require("node:test")
    if (process.platform !== "aix") process.exit(0)
    test("on AIX", () => {})`,
  // With `stop`, the second test fails and the third ends the process.
  "stops.py": `import os, sys, unittest
class Stops(unittest.TestCase):
    def test_a(self): sys.stdout.write("log\\n" * int(os.environ.get("LINES_LOGGED", 0)))
    def test_b(self): self.assertNotIn("STOP", os.environ)
    def test_c(self): sys.stdout.flush(); "STOP" in os.environ and os._exit(0)`,
  "stops.cjs": `const it = globalThis.it ?? require("node:test").it
    it("passes", () => {})
    it("fails", () => { if (process.env.STOP) throw new Error("planted") })
    it("waits", () => new Promise((done) => setTimeout(done, 50)))
    it("leaves", () => { if (process.env.STOP) process.exit(0) })`,
  "hides.sh": '"$@" || true\n',
  "tails.sh": '"$@" 2>&1 | tail -n 5\n',
  "bad/rejects.test.cjs": 'require("ava")("passes", (t) => { Promise.reject(new Error("planted")); t.pass() })',
  "bad/waits.test.cjs": 'require("ava")("waits", () => new Promise((done) => setTimeout(done, 60_000)))',
  "bad/empty.test.cjs": "",
  "bad/late.cjs": 'it("passes", () => { setTimeout(() => { throw new Error("planted") }, 300) })',
  "bad/throws.cjs": 'require("tape")("throws", (t) => { t.pass(); throw new Error("planted") })',
  "bad/unloadable.cjs": 'require("no-such-module")',
  "bad/interrupted.py": "def test_a(): pass\ndef test_b(): raise KeyboardInterrupt",
  "bad/aborts.py": `import os, unittest
class Aborts(unittest.TestCase):
    def test_a(self): pass
    def test_b(self): os.kill(os.getpid(), 9)`,
  "bad/py/conftest.py": "import no_such_module",
  "bad/rust/Cargo.toml": '[package]\nname = "bad"\nversion = "0.1.0"\nedition = "2021"\n',
  "bad/rust/src/lib.rs": "#[test] fn fails() { panic!() }",
  "bad/rust/tests/broken.rs": '#[test] fn broken() { let _: u8 = "text"; }',
  "twice.sh":
    'if [ "$PLANT" = first ]; then STOP=1 "$@"; else "$@"; fi\nif [ "$PLANT" = second ]; then STOP=1 "$@"; else "$@"; fi\n',
}

let fleet
beforeAll(async () => {
  const { tools, node20, modules } = await testRunners()
  fleet = await startFleet({ machines: [], files })
  symlinkSync(modules, join(fleet.folder, "node_modules"))
  for (const [name, node] of Object.entries({ old: node20, new: dirname(process.execPath) })) {
    const project = cloneRepository(fleet.project, join(fleet.folder, name))
    const env = { PATH: [node, join(modules, ".bin"), process.env.PATH, tools].join(delimiter), SIDE: name }
    await fleet.addAgent(
      {
        name,
        project,
        allow: ["ava", "tape", "prove", "node", "make", "sh"],
        passEnv: ["SIDE"],
        acceptEnv: ["PLANT", "GODEBUG", "LINES_LOGGED"],
      },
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

const run = async (command, more) => {
  const outcome = await fleet.run(w2mRun.run({ command_argv: command.split(" "), wait: true, ...more }))
  return { state: outcome.state, shown: w2mRun.render(outcome) }
}

it("runs Go's tests again behind make", { timeout: 240_000 }, async () => {
  const env = { GODEBUG: "panicnil=1" }
  const first = await run("make test", { env })
  expect(first.state, first.shown).toBe("consistent")
  expect(first.shown).not.toMatch(/cached|farhandjob/)
  writeFileSync(join(fleet.folder, "broken"), "")
  const second = await run("make test", { env })
  expect(second.state, second.shown).toBe("failed")
})

it("has no result for a node:test file that exits early, and only for that", { timeout: 120_000 }, async () => {
  const items = Object.keys(files).filter((path) => path.startsWith("node/"))
  const [all, env] = [items.join(" "), { PLANT: "exit" }]
  for (const { state, shown } of [
    await run(`node --test ${all}`, { env }),
    await run("node --test {items}", { env, items, machines: ["old"] }),
  ]) {
    expect(state, shown).toBe("partial")
    expect(shown).toMatch(/node:test stopped midway on (?:new and )?old/)
    expect(shown).toMatch(/declared in .*node\/exits\.test\.cjs/)
    expect(shown).toMatch(/declared in .*node\/waits\.test\.cjs/)
    expect(shown).not.toMatch(/declared in .*(?:script|elsewhere)/)
  }
  for (const { state, shown } of [
    await run(`node --test ${all}`),
    await run(`node --test --test-name-pattern=none ${all}`, { machines: ["new"] }),
  ]) {
    expect(state, shown).toBe("consistent")
    expect(shown).toMatch(/No test was reported by .*node\/script\.test\.cjs/)
  }
})

it.for([
  "python -m unittest stops",
  "python -m unittest -v stops",
  "pytest -p no:cacheprovider stops.py",
  "pytest -p no:cacheprovider -q stops.py",
  "mocha stops.cjs",
  "mocha -R dot stops.cjs",
  "jest --testMatch **/stops.cjs",
])("has no result when one of two runs of %s stops after a failure", { timeout: 120_000 }, async (command) => {
  const twice = (PLANT) => run(`sh twice.sh ${command}`, { env: { PLANT } })
  const { state, shown } = await twice("none")
  expect(state, shown).toBe("consistent")
  for (const stopped of [await twice("first"), await twice("second")]) {
    expect(stopped.state, stopped.shown).toBe("partial")
    expect(stopped.shown).toContain("stopped midway")
  }
})

it.for(["mocha -R tap stops.cjs", "node stops.cjs"])(
  "fails on the failure that %s had printed when it stopped",
  { timeout: 120_000 },
  async (command) => {
    for (const [PLANT, expected] of Object.entries({ none: "consistent", first: "failed", second: "failed" })) {
      const { state, shown } = await run(`sh twice.sh ${command}`, { env: { PLANT } })
      expect(state, shown).toBe(expected)
    }
  },
)

it("sees a run that stopped in output too long to send", { timeout: 120_000 }, async () => {
  const env = { PLANT: "second", LINES_LOGGED: "400000" }
  const { state, shown } = await run("sh twice.sh python -m unittest stops", { env })
  expect(state, shown).toBe("partial")
  expect(shown).toContain("unittest stopped midway")
})

it.for([
  "hides.sh ava bad/rejects.test.cjs",
  "hides.sh ava --timeout=1s bad/waits.test.cjs",
  "hides.sh ava bad/empty.test.cjs ava.test.cjs",
  "hides.sh mocha bad/late.cjs",
  "hides.sh pytest -p no:cacheprovider bad/py",
  "hides.sh cargo test --manifest-path bad/rust/Cargo.toml --test broken",
  "tails.sh cargo test --manifest-path bad/rust/Cargo.toml --lib",
])("fails on the runner's own word when %s exits with 0", { timeout: 120_000 }, async (command) => {
  const { state, shown } = await run(`sh ${command}`)
  expect(state, shown).toBe("failed")
  expect(shown).toContain("reported a failure, although the exit code was 0")
})

it.for([
  "tape bad/throws.cjs",
  "mocha bad/unloadable.cjs",
  "pytest -p no:cacheprovider bad/interrupted.py",
  "python -m unittest bad/aborts.py",
])("has no result when %s breaks off behind a script", { timeout: 60_000 }, async (command) => {
  const { state, shown } = await run(`sh hides.sh ${command}`)
  expect(state, shown).toBe("partial")
  expect(shown).toContain("stopped midway")
})
