// Against the real programs of release 0.1, taken from this repository's history.
import { copyFileSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, realpathSync, rmSync } from "node:fs"
import { tmpdir } from "node:os"
import { join } from "node:path"
import { afterAll, beforeAll, describe, expect, it } from "vitest"
import { fleetEnv } from "../../../scripts/lib/localFleet.ts"
import { projectRoot } from "../../../scripts/lib/paths.mjs"
import { checkOutRelease } from "../../../scripts/lib/release.ts"
import { freePort } from "../../../scripts/rig/freePort.ts"
import { relayProcess } from "../../relay/support/relay.ts"
import { PASSWORD, TOKEN } from "../../relay/support/secretsSuite.ts"
import { until } from "../../support/agents.ts"
import { startNode } from "../../support/nodeProcess.ts"
import { cloneRepository, makeRepository } from "../../support/repositories.ts"

const folder = realpathSync(mkdtempSync(join(tmpdir(), "farhand-upgrade-")))
const [released, state] = [join(folder, "released"), join(folder, "home", "relay")]
const env = fleetEnv(folder)
const program = (root, name) => join(root, "src/programs", name, "main.ts")
const agents = {}
let project, port, relay

const startRelay = (root) => relayProcess(state, ["--port", String(port)], { main: program(root, "relay") })

const startAgent = async (root, name, stateName = name) => {
  const checkout = cloneRepository(project, join(folder, `${stateName}-checkout`))
  const where = ["--rabbit", relay.url, "--name", name, "--state", join(folder, `${stateName}-state`)]
  const flags = [...where, "--pair", await relay.code(), "--allow", "node", "--accept-sync"]
  return (agents[stateName] = startNode([program(root, "agent"), ...flags], { cwd: checkout, env }))
}
const allOnline = (count) =>
  until(`${count} are online`, async () => (await relay.devices()).filter(({ online }) => online).length === count)

const farhand = (root, ...args) => startNode([program(root, "cli"), ...args], { cwd: project, env }).done
const run = async (root, ...args) => JSON.parse((await farhand(root, "run", "--json", ...args)).stdout)

beforeAll(async () => {
  checkOutRelease(released)
  project = makeRepository(join(folder, "project"), {
    "lockout.cjs": `console.log("user ann: lockout", process.env.W2M_MACHINE_NAME === "old" ? "30s" : "900s")`,
    // The token is put together here, so that no synced file holds it.
    "login.cjs": `const own = process.argv[2] === "own" ? process.env.W2M_MACHINE_NAME : "abc"
console.log("as", process.argv.at(-1), "with", "${TOKEN.slice(0, 9)}" + "${TOKEN.slice(9, -3)}" + own)`,
  })
  port = await freePort()
  relay = await startRelay(released)
  await Promise.all([startAgent(released, "old"), startAgent(projectRoot, "new")])
  await allOnline(2)
})
afterAll(async () => {
  await Promise.all(Object.values(agents).map(({ kill }) => kill("SIGTERM")))
  await relay?.stop()
  rmSync(folder, { recursive: true, force: true, maxRetries: 5 })
})

const stored = []

describe("a relay of release 0.1", () => {
  it("serves the new agent, and gives verdicts that the new rules would not", async () => {
    stored.push(await run(released, "--", "node", "lockout.cjs"))
    stored.push(
      await run(
        released,
        "--os",
        "linux",
        "--os",
        "windows",
        "--",
        "node",
        "-p",
        "1",
        "--",
        "--password",
        "kept-Zq92-made-up",
      ),
    )
    expect(stored.map(({ state }) => state)).toEqual(["consistent", "consistent"])
    for (const outcome of stored) outcome.report = await relay.ok("GET", `/v1/tasks/${outcome.task_id}/report`)
  })

  it("is not given a run of which it would drop a part", async () => {
    const { error } = await run(projectRoot, "--sync", "--setup", "node -v", "--setup", "node -v", "--", "node", "-v")
    expect(error.message).toMatch(/relay is too old/)
    expect((await run(projectRoot, "--env", "A=1", "--", "node", "-v")).error.message).toMatch(/too old for env/)
    expect((await run(projectRoot, "--retry", "1", "--", "node", "-v")).error.message).toMatch(/too old for retry/)
  })
})

describe("after the relay's upgrade", () => {
  beforeAll(async () => {
    await relay.stop("SIGTERM")
    relay = await startRelay(projectRoot)
    await allOnline(2)
  })

  it("stored runs keep their verdicts and hide their secrets, and the same runs now get others", async () => {
    for (const { task_id, report } of stored) {
      expect(await relay.ok("GET", `/v1/tasks/${task_id}/report`)).toEqual(report)
      expect(JSON.stringify([await relay.view(task_id), await relay.ok("GET", "/v1/tasks")])).not.toContain("kept-Zq92")
    }
    const { code, stdout } = await farhand(projectRoot, "report", stored[0].task_id)
    expect([code, stdout]).toEqual([0, expect.stringContaining("# Verdict: consistent")])
    expect((await run(projectRoot, "--", "node", "lockout.cjs")).state).toBe("divergent")
    expect((await run(released, "--os", "linux", "--os", "windows", "--", "node", "-p", "1")).state).toBe("partial")
  })

  it("the old agent syncs and sets up, and is refused by name for what it cannot do", async () => {
    expect((await run(projectRoot, "--sync", "--setup", "node -v", "--", "node", "-v")).state).toBe("consistent")
    const { state, machines } = await run(projectRoot, "--sync", "--clean", "--", "node", "-v")
    expect([state, ...machines.map((row) => `${row.label} ${row.refusal_reason ?? row.outcome}`).toSorted()]).toEqual([
      "partial",
      "new ok",
      "old AGENT_TOO_OLD",
    ])
  })

  it("the old agent is refused by name for a variable, which it would drop", async () => {
    const { machines, outputs } = await run(projectRoot, "--env", "SEED=7", "--", "node", "-p", "process.env.SEED")
    expect(outputs).toMatchObject([{ labels: ["new"], stdout: "7\n" }])
    expect(machines.find(({ label }) => label === "old").reasons.join()).toMatch(/AGENT_TOO_OLD.*SEED/)
  })

  it("the old agent runs a retry", async () => {
    const once = `fs.writeFileSync(process.argv[1], "x", { flag: "a" }); process.exitCode = 2 - fs.statSync(process.argv[1]).size`
    const outcome = await run(
      projectRoot,
      "--on",
      "old",
      "--retry",
      "1",
      "--",
      "node",
      "-e",
      once,
      join(folder, "tries"),
    )
    expect(outcome).toMatchObject({ state: "consistent", flaky: [{ label: "old", tries: 2 }] })
  })

  it("the old agent's secrets are hidden, compare with the new one's, and reach no file of the relay", async () => {
    const login = (whose) => farhand(projectRoot, "run", "--", "node", "login.cjs", whose, "--password", PASSWORD)
    const [same, different] = [await login("same"), await login("own")]
    expect([same.code, different.code]).toEqual([0, 3])
    expect(same.stdout).toContain("[old] as [redacted] with [redacted]\n")
    const files = readdirSync(state).map((name) => readFileSync(join(state, name), "latin1"))
    const everything = JSON.stringify([same, different]) + files.join()
    expect([PASSWORD, TOKEN.slice(0, -3)].filter((secret) => everything.includes(secret))).toEqual([])
  })

  it("a copy of an agent's state gets no work, and both agents say so", async () => {
    mkdirSync(join(folder, "copy-state"))
    copyFileSync(join(folder, "new-state", "device.json"), join(folder, "copy-state", "device.json"))
    const copy = await startAgent(projectRoot, "new", "copy")
    await until("the copy says so", () => copy.said().includes("Another agent is using this machine's identity"))
    await until("the original says so", () => agents.new.said().includes("A second agent tried to connect"))
    const { outputs } = await run(projectRoot, "--on", "new", "--", "node", "-p", "path.basename(process.cwd())")
    expect(outputs[0].stdout).toBe("new-checkout\n")
  })
})
