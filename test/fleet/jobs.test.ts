import { existsSync, readFileSync } from "node:fs"
import { join } from "node:path"
import { Result } from "effect"
import { describe, expect, it, onTestFinished } from "vitest"
import { question } from "../../src/domain/Change.ts"
import { admittingLine } from "../../src/domain/fleet/jobs/admittingLine.ts"
import { readJobs } from "../../src/domain/fleet/jobs/readJobs.ts"
import { starterJobs } from "../../src/domain/fleet/jobs/starterJobs.ts"
import { w2mRun } from "../../src/tools/fleet/index.ts"
import { scratchFolder } from "../support/core.ts"
import { makeRepository, writeFiles } from "../support/repositories.ts"
import { setUp } from "./support/fakeFleet.ts"
import { processFleet } from "./support/processes.ts"

const withKeys = (...lines) => `jobs:\n  test:\n${lines.map((line) => `    ${line}\n`).join("")}`
const jobIn = (text) => Result.getOrThrow(readJobs(text)).get("test")

describe("farhand.yaml", () => {
  it("reads a key in each of its spellings, and a command as a line or a list", () => {
    const job = {
      run: ["node", "a b.js", "3"],
      setup: [["npm", "ci"]],
      env: { A: "1", B: "x=y" },
      label: ["gpu"],
      "timeout-ms": 5,
    }
    expect(
      jobIn(
        withKeys('run: node "a b.js" 3', "setup: npm ci", "env: [A=1, B=x=y]", "label: gpu", "timeout-ms: 5", "os:"),
      ),
    ).toEqual(job)
    expect(
      jobIn(
        withKeys(
          "run: [node, a b.js, 3]",
          "setup: [[npm, ci]]",
          "env: {A: 1, B: x=y}",
          "labels: [gpu]",
          "timeoutMs: 5",
        ),
      ),
    ).toEqual(job)
  })

  it.each([
    ...["ssh", "rabbit", "insecure", "config", "project", "include", "out", "operatorToken"].map((key) => [
      `${key}: x`,
      /not for a project's file to choose/,
    ]),
    ["allow: [node]", /unknown key "jobs.test.allow"/],
    ["autoApproveCommands: [node]", /unknown key/],
    ["rety: 2", /Did you mean "retry"/],
    ["setup: [npm, ci]", /one step or several/],
    ["env: [NPM_TOKEN]", /cannot pass on a variable of this machine/],
    ["env: {NPM_TOKEN: }", /cannot pass on a variable of this machine/],
    ["env: {PYTHON: 3.10}", /YAML reads 3.10 as 3.1/],
    ["item: [007]", /YAML reads 007 as 7/],
    ["setup: [[node, {items}]]", /put quotes round/],
    ["setup: pip install 'a b'", /only a pair of double quotes/],
    ["setup: |\n      npm ci\n      npm run build", /a command has one line/],
    ["label: a\n    labels: b", /label twice/],
    ["sync: yes", /jobs.test.sync/],
  ])("refuses %s", (line, problem) => {
    expect(readJobs(withKeys("run: npm test", line)).failure).toMatch(problem)
  })

  it("gives a tool's call the job's keys under its own, and asks as if it were spelled out", async () => {
    const files = {
      "farhand.yaml": withKeys(
        "run: npm test --",
        "sync: true",
        "setup: npm ci",
        "env: {A: a, B: b}",
        "on: mac",
        "timeout-ms: 9",
      ),
    }
    const call = { job: "test", command_argv: ["a.test"], env: { B: "mine" }, machines: ["win"] }
    const fleet = setUp({ files, fleet: { autoApproveCommands: ["npm"], autoApproveSync: true } })
    await fleet.call(w2mRun, call)
    expect(question(fleet.asked[0])).toMatch(
      /^On win, copy .*set A=a B=mine, set it up with `npm ci`, run `npm test -- a.test`/,
    )
    expect(fleet.submitted[0].timeout_ms).toBe(9)
    expect((await fleet.failure(w2mRun, { ...call, job: "constructor" })).message).toMatch(
      /no job "constructor". It has: test/,
    )
    const strict = setUp({ files, fleet: { allowedCommands: ["npm test"] } })
    expect(await strict.call(w2mRun, call)).toMatchObject({
      state: "refused",
      message: expect.stringContaining("npm ci"),
    })
  })

  it("leaves out of the agent's line what a shell would read", () => {
    const jobs = [{ run: ["make", "test"], env: { A: "1" } }, { run: ["make", "a\\", "$(id)"] }]
    expect(admittingLine(jobs)).toEqual({
      line: 'farhand agent --accept-env "A" --allow "make test"',
      others: [jobs[1].run],
    })
  })
})

const PIP = "python -m pip install --quiet --target .farhand-python"
const npm = (more) => JSON.stringify({ scripts: { test: "vitest" }, ...more })

it.each([
  [{ "package.json": npm() }, ["npm test"]],
  [{ "package.json": npm({ devDependencies: { vitest: "5" } }) }, ["npm install --no-save", "npm test"]],
  [{ "package.json": npm(), "package-lock.json": "" }, ["npm ci", "npm test"]],
  [{ "package.json": npm(), "pnpm-lock.yaml": "" }, ["pnpm install --frozen-lockfile", "pnpm test"]],
  [{ "package.json": "{}", "go.mod": "" }, ["go test -count=1 -v ./..."]],
  [
    { "Cargo.toml": "[workspace]", "uv.lock": "", "pyproject.toml": "" },
    ["cargo test --workspace", "uv sync --locked --all-extras", "uv run --no-sync python -m pytest"],
  ],
  [{ "tests/test_a.py": "import unittest" }, ["python -m unittest discover -s tests"]],
  [
    { "requirements.txt": "", "test_a.py": "def test_a(): pass" },
    [`${PIP} -r requirements.txt pytest`, "python -m pytest"],
  ],
  [
    { "pyproject.toml": "[project]\n[project.optional-dependencies]\ndocs = []\ntest = []\n" },
    [`${PIP} .[test] pytest`, "python -m pytest"],
  ],
])("init's job for %j", (files, commands) => {
  const pythonTests = Object.keys(files).filter((path) => path.endsWith(".py"))
  const text = starterJobs({ read: (path) => files[path], has: (path) => path in files, pythonTests, python: "python" })
  const jobs = [...Result.getOrThrow(readJobs(text)).values()]
  expect(admittingLine(jobs).line).toBe(
    `farhand agent --accept-sync ${commands.map((line) => `--allow "${line}"`).join(" ")}`,
  )
})

it(
  "takes a project from init through a failure, a flaky test and a rerun, on the command line",
  { timeout: 180_000 },
  async () => {
    const folder = scratchFolder()
    const marker = join(folder, "tried")
    const test = (body) => `const fs = require("fs")\nrequire("node:test")("adds", () => { ${body} })`
    const project = makeRepository(join(folder, "project"), {
      "package.json": JSON.stringify({ scripts: { test: "node --test" } }),
      "a.test.js": test(""),
    })
    const fleet = await processFleet(folder, project, {
      alpha: ["--accept-sync", "--allow", "npm test"],
      beta: ["--accept-sync", "--allow", "npm test"],
    })
    onTestFinished(fleet.stop)
    const farhand = (...args) => fleet.farhand(...args).done

    expect((await farhand("init")).stdout).toContain('farhand agent --accept-sync --allow "npm test"\n')
    expect(await farhand("run", "--job", "test", "--quiet")).toMatchObject({ code: 0, stderr: "Job test: npm test\n" })

    writeFiles(project, { "a.test.js": test(`if (process.env.W2M_MACHINE_NAME === "beta") throw new Error("broke")`) })
    expect((await farhand("run", "--job", "test", "--no-sync")).code).toBe(5)
    const failed = await farhand("run", "--job", "test")
    expect(failed.code).toBe(4)
    expect(failed.stdout).toMatch(
      /\nFailures:\nbeta .*\nadds fails on beta only \(new failure\): .*broke\n\n.*1 new failure.*\n$/,
    )

    const other = makeRepository(join(folder, "other"), { "package.json": '{"scripts":{"test":"node -v"}}' })
    const inOther = (...args) => fleet.farhandIn(other, ...args).done
    expect((await inOther("run", "--sync", "npm", "test")).code).toBe(0)
    const [ours, theirs, history] = await Promise.all([farhand("report"), inOther("report"), farhand("history")])
    expect([ours.code, theirs.code]).toEqual([4, 0])
    expect(history.stdout).toMatch(/, in other: npm test\n.*, in project: npm test/)

    const flaky = `const first = !fs.existsSync(${JSON.stringify(marker)}); fs.writeFileSync(${JSON.stringify(marker)}, ""); if (first) throw new Error("once")`
    writeFiles(project, { "a.test.js": test(flaky), "farhand.yaml": withKeys("run: npm run deploy", "sync: true") })
    const again = await farhand("rerun", "--retry", "1", "--quiet")
    expect(again.stdout).toMatch(/^beta is flaky.*\(adds\)\nVerdict: consistent. Passed on beta, the only machine/)
    expect([again.code, existsSync(marker)]).toEqual([0, true])

    const gate = join(folder, "gate")
    const long = fleet.farhand(
      "run",
      "--sync",
      "--",
      "node",
      "-e",
      `setInterval(() => fs.existsSync(process.argv[1]) && (console.log("why"), process.exit(1)), 20)`,
      gate,
    )
    await long.says("Progress: 0 of 2 machines done after")
    writeFiles(folder, { gate: "" })
    expect((await long.done).stdout).toMatch(/Failures:\nThe end of stdout of alpha and beta:\nwhy\n/)

    const [refused, second] = await Promise.all([farhand("run", "--job", "test"), farhand("init")])
    expect([refused.code, refused.stdout]).toEqual([4, expect.stringContaining("COMMAND_NOT_ALLOWED")])
    expect(second.stdout).toContain("left as it is")
    expect(readFileSync(join(project, "farhand.yaml"), "utf8")).toContain("deploy")
  },
)
