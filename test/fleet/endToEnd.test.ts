import { existsSync, mkdtempSync, readdirSync, readFileSync, realpathSync, rmSync } from "node:fs"
import { tmpdir } from "node:os"
import { join } from "node:path"
import { afterAll, afterEach, beforeAll, describe, expect, it } from "vitest"
import { w2mDevices, w2mHistory, w2mReport, w2mRun, w2mWait } from "../../src/tools/fleet/index.ts"
import { until } from "../support/agents.ts"
import { git, makeRepository, writeFiles } from "../support/repositories.ts"
import { processFleet } from "./support/processes.ts"

const testFile = (name) => `import { test } from "node:test"
test("${name}", () => { if (process.env.W2M_MACHINE_NAME === process.env.BREAK_ON) throw new Error("broke") })`

const files = {
  ".gitignore": "out/\n*.xml\n",
  "answer.txt": "42",
  "print.cjs": `console.log(new Date().toISOString(), process.cwd(), require("fs").readFileSync("answer.txt", "utf8"))`,
  "byName.cjs": `console.log("total", process.env.W2M_MACHINE_NAME === "alpha" ? 41 : 42)`,
  "until.cjs": `const fs = require("fs"), gate = process.argv[2]
fs.appendFileSync(gate + ".log", process.env.W2M_MACHINE_NAME + "\\n"); console.log("waiting")
setInterval(() => fs.existsSync(gate) && process.exit(), 20)`,
  "test/B.test.mjs": testFile("upper"),
  "test/a.test.mjs": testFile("lower"),
  "test/_c.test.mjs": testFile("underscore"),
}
const NODE_TEST = ["node", "--test", "--test-reporter=junit", "--test-reporter-destination=junit.xml"]

let folder, project, fleet
beforeAll(async () => {
  folder = realpathSync(mkdtempSync(join(tmpdir(), "farhand-e2e-")))
  project = makeRepository(join(folder, "project"), files)
  fleet = await processFleet(folder, project, { alpha: ["--accept-sync"], beta: ["--accept-sync"] })
})
afterEach(() => {
  git(project, "reset", "-q", "--hard")
  git(project, "clean", "-qfd")
})
afterAll(async () => {
  await fleet.stop()
  rmSync(folder, { recursive: true, force: true, maxRetries: 5 })
})

const run = (command_argv, input = {}) => fleet.call(w2mRun, { command_argv, wait: true, ...input })
const printed = ({ outputs }) => outputs.map(({ labels, stdout }) => `${labels}: ${stdout.trim()}`).toSorted()
const startedOn = (gate) =>
  existsSync(`${gate}.log`) ? readFileSync(`${gate}.log`, "utf8").trim().split("\n").toSorted() : []

describe("replicate", () => {
  it("is consistent across folders and clocks, also in a folder written with ./", async () => {
    expect(await run(["node", "print.cjs"])).toMatchObject({
      state: "consistent",
      masks: expect.arrayContaining(["project root", "timestamps"]),
    })
    expect((await run(["node", "-p", "process.cwd()"], { cwd_rel: "./test/" })).state).toBe("consistent")
  })

  it("is unverifiable after an edit here, and runs the edit with sync", async () => {
    writeFiles(project, { "answer.txt": "43" })
    const refused = await run(["node", "print.cjs"])
    expect(w2mRun.render(refused)).toMatch(/^Verdict: unverifiable[^]*alpha, tree anchor.*answer\.txt[^]*sync:true/)
    const synced = await run(["node", "print.cjs"], { sync: true })
    expect(synced).toMatchObject({
      state: "consistent",
      outputs: Array(2).fill({ stdout: expect.stringMatching(/ 43\n$/) }),
    })
    expect(readFileSync(join(fleet.machines.alpha.checkout, "answer.txt"), "utf8")).toBe("42")
  })

  it("names the test that fails on one machine", async () => {
    writeFiles(project, { "test/a.test.mjs": testFile("lower").replace("process.env.BREAK_ON", '"beta"') })
    const outcome = await run([...NODE_TEST, "test/a.test.mjs", "test/B.test.mjs"], { sync: true, junit: "junit.xml" })
    expect(w2mRun.render(outcome)).toMatch(/^Verdict: partial \(mixed\)[^]*lower fails on beta only: broke/)
  })

  it("repeats a synced run for as long as the machines hold its files, but not one with a secret", async () => {
    writeFiles(project, { "answer.txt": "44" })
    const again = ({ task_id }) => fleet.relay().call("POST", `/v1/tasks/${task_id}/again`)
    const first = await run(["node", "-p", "fs.readFileSync('answer.txt', 'utf8')"], { sync: true })
    writeFiles(project, { "answer.txt": "45" })
    const { task_id } = (await again(first)).body
    expect(printed(await fleet.call(w2mWait, { task_id }))).toEqual(["alpha,beta: 44"])
    const withSecret = await run(["node", "-v", "--", "--password", "made-up-Zq92"], { sync: true })
    expect((await again(first)).body.error.message).toMatch(/no longer on (alpha|beta) and/)
    expect((await again(withSecret)).body.error.message).toMatch(/held a secret/)
  })

  it("compares and fetches artifacts", async () => {
    const build = `fs.mkdirSync("out", { recursive: true }); fs.writeFileSync("out/app", process.env.W2M_MACHINE_NAME)`
    const { state, files } = await run(["node", "-e", build], { artifacts: "out/*" })
    expect([state, ...files.map(({ saved }) => readFileSync(saved, "utf8"))]).toEqual(["divergent", "alpha", "beta"])
  })

  it("says which machine refused a command, and why", async () => {
    expect(await run(["git", "status"])).toMatchObject({
      reason: "refused",
      machines: Array(2).fill({ refusal_reason: "COMMAND_NOT_ALLOWED" }),
    })
  })
})

describe("split", () => {
  const slice = ["node", "-p", "'{shard} of {total}'"]

  it("runs every slice by modulo, or where the caller says", async () => {
    const modulo = await run(slice, { mode: "split", index_total: 3 })
    expect([modulo.state, ...modulo.outputs.map(({ stdout }) => stdout.trim())]).toEqual([
      "consistent",
      "1 of 3",
      "2 of 3",
      "3 of 3",
    ])
    expect(printed(await run(slice, { assignments: { beta: [0, 1], alpha: [2] } }))).toEqual([
      "alpha #2: 3 of 3",
      "beta #0: 1 of 3",
      "beta #1: 2 of 3",
    ])
  })

  it("lists files once, runs each once, and merges reports that share a name", async () => {
    const outcome = await run([...NODE_TEST, "{items}"], { items_glob: "test/*.test.mjs", junit: "junit.xml" })
    expect(outcome).toMatchObject({ state: "consistent", tests: { total: 3, passed: 3 } })
    expect(outcome.machines.flatMap(({ items }) => items).toSorted()).toEqual([
      "test/B.test.mjs",
      "test/_c.test.mjs",
      "test/a.test.mjs",
    ])
    const { report } = await fleet.call(w2mReport, { task_id: outcome.task_id, format: "junit" })
    expect(report.match(/ name="(upper|lower|underscore)"/g)).toHaveLength(3)
    expect(report).not.toContain(folder)
  })

  it("runs items that hold secrets, and neither shows nor keeps them", async () => {
    const passwords = ["Yy99vK8mTw3xLp9R", "Qq71nB4cXe8sHd2M"]
    const items = [...passwords.map((password) => `https://ann:${password}@db/shop`), "plain"]
    const check = "console.log(process.argv[1].split(/[:@]/)[2]); process.exit(+process.argv[1].includes(':Qq'))"
    const outcome = await run(["node", "-e", check, "{items}"], { items })
    expect([outcome.state, outcome.missing, outcome.states.toSorted()]).toEqual(["failed", [], ["failed", "ok", "ok"]])
    const stored = ["home/relay", "alpha-state", "beta-state"]
      .flatMap((name) => readdirSync(join(folder, name), { recursive: true, withFileTypes: true }))
      .filter((entry) => entry.isFile() && /relay\.db|\.sent$/.test(entry.name))
      .map(({ parentPath, name }) => readFileSync(join(parentPath, name), "latin1"))
    expect(passwords.filter((password) => [JSON.stringify(outcome), ...stored].join().includes(password))).toEqual([])
  })

  it("starts no empty batch", async () => {
    expect(await run([...NODE_TEST, "{items}"], { items_glob: "test/a.*", junit: "junit.xml" })).toMatchObject({
      state: "consistent",
      machines: [{ items: ["test/a.test.mjs"] }],
      absent: [{ reason: "not_needed" }],
      tests: { total: 1 },
    })
  })
})

describe("the command line", () => {
  it("labels live output, shows the diff and exits by the verdict", async () => {
    const { code, stdout } = await fleet.farhand("run", "--", "node", "byName.cjs").done
    expect(stdout).toContain("[alpha] total 41\n")
    expect(stdout).toMatch(/-total 41\n\+total 42\nVerdict: divergent/)
    const page = join(folder, "report.html")
    expect([code, (await fleet.farhand("report", "--format", "html", "--out", page).done).code]).toEqual([3, 3])
    expect(readFileSync(page, "utf8")).toContain("<mark>41</mark>")
  })

  it("prints only JSON on stdout with --json", async () => {
    const { code, stdout } = await fleet.farhand(
      "run",
      "--json",
      "--split",
      "2",
      "--on",
      "beta",
      "--",
      "node",
      "-p",
      "{index}",
    ).done
    expect([code, ...printed(JSON.parse(stdout))]).toEqual([0, "beta #0: 0", "beta #1: 1"])
  })

  it("prints one line for a pass with --quiet", async () => {
    const { code, stdout, stderr } = await fleet.farhand("run", "--quiet", "--", "node", "-p", "42").done
    expect([code, stderr, stdout]).toEqual([0, "", expect.stringMatching(/^Verdict: consistent.*\n$/)])
  })

  it("refuses a chain as one setup step, runs it as two, and points to setup when a module is missing", async () => {
    writeFiles(project, { "fails.cjs": "process.exit(1)" })
    const synced = (...args) => fleet.farhand("run", "--sync", "--on", "alpha", ...args).done
    const chained = await synced("--setup", "node -v && node fails.cjs", "--", "node", "-v")
    expect([chained.code, chained.stderr]).toEqual([
      1,
      expect.stringContaining('--setup "node -v" --setup "node fails.cjs"'),
    ])
    const stepwise = await synced("--clean", "--setup", "node -v", "--setup", "node fails.cjs", "--", "node", "-v")
    expect([stepwise.code, stepwise.stderr]).toEqual([1, expect.stringContaining("New files that travel: fails.cjs")])
    expect(stepwise.stdout).toContain("Verdict: failed")
    expect((await synced("--", "node", "-e", "require('mocha')")).stdout).toContain('--setup "npm ci"')
  })

  it("leaves to the program all that follows its name, also without --", async () => {
    const { code, stdout } = await fleet.farhand("run", "--on", "beta", "--json", "node", "-v", "--", "--help").done
    expect([code, ...printed(JSON.parse(stdout))]).toEqual([0, `beta: ${process.version}`])
  })

  it("lists machines, makes pairing codes and reports errors as JSON", async () => {
    const json = async (...args) => JSON.parse((await fleet.farhand(...args, "--json").done).stdout)
    expect(await Promise.all([json("devices"), json("pair"), json("cancel", "nothing")])).toMatchObject([
      { count: 2 },
      { pairing_code: expect.stringMatching(/^PAIR-/) },
      { ok: false, error: { code: "W2M_RABBIT_REFUSED" } },
    ])
  })

  // Windows has no way to send another process a Ctrl+C.
  it.skipIf(process.platform === "win32").each(["SIGINT", "SIGHUP"])(
    "cancels on %s, and keeps the output so far",
    async (signal) => {
      const cli = fleet.farhand("run", "--", "node", "until.cjs", join(folder, "never"))
      await Promise.all([cli.says("[alpha] waiting"), cli.says("[beta] waiting")])
      expect((await cli.kill(signal)).code).toBe(130)
      const [{ task_id }] = (await fleet.call(w2mHistory)).tasks
      expect(await fleet.call(w2mWait, { task_id })).toMatchObject({
        state: "partial",
        states: ["cancelled", "cancelled"],
        outputs: [{ labels: ["alpha", "beta"], stdout: "waiting\n" }],
      })
    },
  )
})

describe("faults", () => {
  it("a wait survives the relay being killed", async () => {
    const gate = join(folder, "restart")
    const waiting = run(["node", "until.cjs", gate])
    await until("both run", () => startedOn(gate).length === 2)
    await fleet.restartRelay()
    writeFiles(folder, { restart: "" })
    const { state, polls } = await waiting
    expect([state, polls > 1, startedOn(gate)]).toEqual(["consistent", true, ["alpha", "beta"]])
  })

  it("a revoked machine's items go to the other", async () => {
    await until("both are online", async () => (await fleet.call(w2mDevices)).count === 2)
    const gate = join(folder, "revoke")
    const waiting = run(["node", "until.cjs", gate, "{items}"], { items: ["one", "two"] })
    await until("both run", () => startedOn(gate).length === 2)
    expect((await fleet.farhand("revoke", "beta").done).stdout).toBe("beta is no longer paired.\n")
    writeFiles(folder, { revoke: "" })
    const { state, machines, notes } = await waiting
    const counted = machines.filter(({ superseded }) => !superseded)
    expect([state, counted.map(({ machine_name }) => machine_name)]).toEqual(["consistent", ["alpha", "alpha"]])
    expect(notes.join()).toMatch(/beta was lost/)
  })
})
