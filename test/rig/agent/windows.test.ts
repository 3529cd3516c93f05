import { existsSync, mkdtempSync, readdirSync, readFileSync, rmSync } from "node:fs"
import { join } from "node:path"
import { fileURLToPath } from "node:url"
import { Effect } from "effect"
import { build } from "tsdown"
import { afterAll, beforeAll, expect, it } from "vitest"
import { rigRoot } from "../../../scripts/rig/cache.ts"
import { fakeCheckouts } from "../../../src/layers/fake/FakeCheckouts.ts"
import { AnchorVerifier } from "../../../src/services/fleet/AnchorVerifier.ts"
import { AGENT_MAIN, bareFleet, until } from "../../support/agents.ts"
import { writeFiles } from "../../support/repositories.ts"
import { profileFolder, runWindows, schtasksCalls, spawnWindows, toWindowsPath, useRig } from "../support/index.ts"

await useRig()

const anchors = Effect.runSync(
  AnchorVerifier.use(({ take }) => take("here")).pipe(Effect.provide(fakeCheckouts({ here: {} }).layer)),
)
let fleet, folder, agent
const inWindows = (name) => toWindowsPath(join(folder, name))
const base = { base_commit: anchors.commit, base_tree: anchors.tree }
const run = (argv, task = {}) => fleet.run(argv, { ...base, ...task })

beforeAll(async () => {
  folder = mkdtempSync(join(profileFolder, "fleet agent "))
  for (const [name, entry] of Object.entries({
    agent: AGENT_MAIN,
    faked: fileURLToPath(new URL("agentWithoutGit.ts", import.meta.url)),
  })) {
    await build({
      config: false,
      entry: { [name]: entry },
      outDir: folder,
      clean: false,
      dts: false,
      fixedExtension: true,
      logLevel: "error",
      deps: { alwaysBundle: [/.*/], onlyBundle: false },
      outputOptions: { codeSplitting: false },
    })
  }
  writeFiles(join(folder, "project"), {
    "args.js": "console.log(JSON.stringify(process.argv.slice(2)))",
    "shim.cmd": '@echo off\r\nnode "%~dp0args.js" %*\r\n',
    "family.js": `const child = require("child_process").spawn(process.execPath, ["-e", "setInterval(() => {}, 1000)"], { stdio: "inherit", detached: true })
      console.log(process.pid, child.pid); if (process.argv[2] === "leave") child.unref()`,
    "family.cmd": "@node family.js\r\n",
    "package.json": JSON.stringify({ scripts: { test: "node args.js tested" } }),
  })
  fleet = await bareFleet()
  const config = {
    rabbit: fleet.relay.url,
    pair: await fleet.pairingCode(),
    project: inWindows("project"),
    state: inWindows("state"),
    name: "win",
    allow: ["node", "npm test", "./shim.cmd", "./family.cmd"],
  }
  // The rig's PATH has node.exe but not the npm that came with it.
  const withNpm = readdirSync(rigRoot)
    .map((name) => join(rigRoot, name))
    .find((path) => existsSync(join(path, "npm.cmd")))
  const env = {
    AGENT_CONFIG: JSON.stringify(config),
    WINEPATH: toWindowsPath(withNpm),
    npm_config_update_notifier: "false",
  }
  agent = spawnWindows(["node.exe", inWindows("faked.mjs")], { env })
  let said = ""
  agent.stderr.on("data", (chunk) => (said += chunk))
  await until("the agent is online", () => (expect(agent.exitCode, said).toBeNull(), said.includes("is online")))
})

afterAll(async () => {
  await agent?.stop()
  await fleet?.stop()
  rmSync(folder, { recursive: true, force: true, maxRetries: 5 })
})

it("runs npm test, and never a node.cmd that lies in the project", async () => {
  expect(await fleet.devices()).toMatchObject([
    { platform: { os: "windows" }, caps: { case_sensitive_fs: false, exec_bit: false } },
  ])
  writeFiles(join(folder, "project"), { "node.cmd": "@echo planted\r\n" })
  expect((await run(["NODE.exe", "args.js", "x"])).stdout.head).toBe('["x"]\n')
  expect((await run(["node", "args.js", "x"])).stdout.head).toBe('["x"]\n')
  expect((await run([".\\node.cmd"])).refusal_reason).toBe("COMMAND_NOT_ALLOWED")
  rmSync(join(folder, "project", "node.cmd"))
  expect(await run(["npm", "test"])).toMatchObject({
    status: "ok",
    stdout: { head: expect.stringContaining('["tested"]') },
  })
})

it("passes arguments through a batch file unchanged, or refuses them", async () => {
  const args = ["a b&c%PATH%", 'say "hi" & echo no', "^|<>()!x!", "back\\", ""]
  for (const program of [["node", "args.js"], ["./shim.cmd"]]) {
    const { stdout, stderr, message } = await run([...program, ...args])
    expect(stdout.head, `${stderr.head} ${message}`).toBe(`${JSON.stringify(args)}\n`)
  }
  expect(await run(["./shim.cmd", "a\r\necho no"])).toMatchObject({
    status: "refused",
    message: expect.stringContaining("line breaks"),
  })
})

it.each([
  ["under a batch file on a timeout", () => fleet.runUntilTimeout(["./family.cmd"], base), "timeout"],
  ["when an orphan keeps the output open", () => run(["node", "family.js", "leave"]), "ok"],
])("ends the whole tree %s", async (_, start, expected) => {
  const { status, stdout } = await start()
  const pids = stdout.head.match(/\d+/g)
  expect([status, pids.length]).toEqual([expected, 2])
  const alive = await run([
    "node",
    "-p",
    `[${pids}].filter((pid) => { try { return process.kill(pid, 0) } catch {} }).length`,
  ])
  expect(alive.stdout.head.trim()).toBe("0")
})

it("lets only one agent use a state folder", async () => {
  const second = await runWindows(["node.exe", inWindows("agent.mjs"), "--state", inWindows("state")])
  expect(second).toMatchObject({ exitCode: 1, stderr: expect.stringContaining("Another agent is using") })
})

it("installs a logon task that starts the single-file agent, and removes it", async () => {
  const cli = (...args) => runWindows(["node.exe", inWindows("agent.mjs"), ...args, "--state", inWindows("service")])
  const online = async () => (await fleet.devices()).some((device) => device.machine_name === "task" && device.online)
  const installed = await cli(
    "install",
    "--rabbit",
    fleet.relay.url,
    "--pair",
    await fleet.pairingCode(),
    "--name",
    "task",
    "--allow",
    "node",
  )
  expect(installed.exitCode, installed.stderr).toBe(0)
  await until("the task's agent is online", online)
  expect(await run(["node", "-v"], { select: { machines: ["task"] } })).toMatchObject({
    verdict: "unverifiable",
    fingerprint_error: "GIT_MISSING",
  })
  expect(readFileSync(join(folder, "service", "agent.log"), "utf8")).toContain("is online")

  const removed = await cli("uninstall")
  expect(removed.exitCode, removed.stderr).toBe(0)
  await until("the task's agent is offline", async () => !(await online()))
  expect(schtasksCalls().at(-1).args).toContain("/Delete")
  expect(readdirSync(join(folder, "service"))).not.toContain("task.xml")
})
