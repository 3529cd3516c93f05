// The test suite of a package that we did not write, run as its maintainer would: from the command line, with edits not yet committed.
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, realpathSync, rmSync, symlinkSync } from "node:fs"
import { tmpdir } from "node:os"
import { join } from "node:path"
import { afterAll, beforeAll, expect, it } from "vitest"
import { projectRoot } from "../../../scripts/lib/paths.mjs"
import { run } from "../../../scripts/rig/cache.ts"
import { processFleet } from "../../fleet/support/processes.ts"
import { git, makeRepository, writeFiles } from "../../support/repositories.ts"

const PACKAGE = "@fastify/merge-json-schemas@1.0.0"
const SYNC = ["--sync", "--setup", "npm install --omit=dev --ignore-scripts --no-audit --no-fund"]
const WITH_JUNIT = [
  "--junit",
  "junit.xml",
  "--",
  "node",
  "--test",
  "--test-reporter=junit",
  "--test-reporter-destination=junit.xml",
]

let folder, project, fleet
const read = (path) => readFileSync(join(project, path), "utf8")

beforeAll(async () => {
  folder = realpathSync(mkdtempSync(join(tmpdir(), "farhand-real-")))
  run("npm", ["pack", PACKAGE], { cwd: folder })
  run("tar", ["xzf", readdirSync(folder)[0]], { cwd: folder })
  project = join(folder, "package")
  // Resolving the linters and type checkers that the tests do not use would take most of the time.
  const { devDependencies: _, ...manifest } = JSON.parse(read("package.json"))
  makeRepository(project, {
    ".gitignore": "node_modules\npackage-lock.json\njunit.xml\n",
    "package.json": JSON.stringify(manifest),
  })
  const flags = ["--accept-sync", "--allow", "npm install"]
  fleet = await processFleet(folder, project, { alpha: flags, beta: flags })
  writeFiles(project, {
    "index.js": `${read("index.js")}\nmodule.exports.edited = true\n`,
    "test/edited.test.js": `require("node:test").test("sees the edit", (t) => t.assert.ok(require("..").edited))\n`,
  })
})
afterAll(async () => {
  await fleet?.stop()
  rmSync(folder, { recursive: true, force: true })
})

const farhandRun = async (...args) => {
  const { code, stdout, stderr } = await fleet.farhand("run", "--json", "--quiet", ...args).done
  expect(stdout, stderr).toMatch(/^\{/)
  return { code, ...JSON.parse(stdout) }
}

it("names the edits without sync", async () => {
  const problem = { anchor: "tree", paths: ["index.js", "test/edited.test.js"] }
  expect(await farhandRun("--", "node", "--test")).toMatchObject({ code: 5, anchor_problems: [problem, problem] })
})

it("replicates by tests, then splits the same tests", async () => {
  const replicated = await farhandRun(...SYNC, "--", "node", "--test", "test/*.test.js")
  expect(replicated).toMatchObject({
    code: 0,
    state: "consistent",
    tests: { findings: [] },
    outputs: [{ labels: ["alpha"] }, { labels: ["beta"] }],
  })
  expect(replicated.outputs[0].stdout).toContain("sees the edit")
  const total = Number(/^\S+ tests (\d+)$/m.exec(replicated.outputs[0].stdout)[1])
  expect(total).toBeGreaterThan(100)
  expect(replicated.tests.passed).toBe(2 * total)

  const queued = await farhandRun(...SYNC, "--items", "test/*.test.js", "--batch-size", "8", ...WITH_JUNIT, "{items}")
  expect(queued).toMatchObject({ code: 0, state: "consistent", tests: { total, passed: total } })
  expect(new Set(queued.machines.map(({ machine_name }) => machine_name)).size).toBe(2)
})

it("names the test that an edit broke, in shards", async () => {
  writeFiles(project, { "lib/errors.js": read("lib/errors.js").replace("Failed to merge", "Cannot merge") })
  const { code, tests } = await farhandRun(
    ...SYNC,
    "--split",
    "2",
    ...WITH_JUNIT,
    "--test-shard={shard}/{total}",
    "test/c*.test.js",
  )
  expect(code).toBe(1)
  expect(tests.findings).toContainEqual(
    expect.objectContaining({ test: expect.stringMatching(/^test\/const\.test\.js > /) }),
  )
  expect(git(fleet.machines.alpha.checkout, "status", "--porcelain", "--ignored")).toBe("")
})

it("finds Vitest's own output and JUnit files alike on two machines", async () => {
  mkdirSync(join(folder, "node_modules"))
  symlinkSync(join(projectRoot, "node_modules/vitest"), join(folder, "node_modules/vitest"))
  writeFiles(project, {
    "spec/sum.spec.mjs": `import { expect, it } from "vitest"
it("adds", () => expect(1 + 1).toBe(2))
it("depends on the machine", () => expect(process.env.W2M_MACHINE_NAME).toBe("alpha"))`,
  })
  const vitest = ["node", join(projectRoot, "node_modules/vitest/vitest.mjs"), "run", "spec/"]
  expect(await farhandRun("--sync", "--", ...vitest, "-t", "adds")).toMatchObject({ state: "consistent" })
  expect(
    await farhandRun("--sync", "--junit", "junit.xml", "--", ...vitest, "--reporter=junit", "--outputFile=junit.xml"),
  ).toMatchObject({
    reason: "mixed",
    tests: { findings: [{ test: "spec/sum.spec.mjs > depends on the machine", finding: "fails on beta only" }] },
  })
})
