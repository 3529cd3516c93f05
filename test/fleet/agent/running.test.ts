import { chmodSync, existsSync, symlinkSync } from "node:fs"
import { delimiter, join } from "node:path"
import { expect, it } from "vitest"
import { unpackCases } from "../../../src/domain/fleet/TestResults.ts"
import { sha256 } from "../../../src/domain/sha256.ts"
import { until } from "../../support/agents.ts"
import { commitAll, git, writeFiles } from "../../support/repositories.ts"
import { gone, node, textOf, world } from "./support.ts"

it("runs argv with no shell, without the agent's secrets, and reports what changed", async () => {
  const { fleet, project } = await world({ "script.js": "console.log('script')" })
  const env = { W2M_OPERATOR_TOKEN: "op", DEEPSEEK_API_KEY: "key", NPM_TOKEN: "npm", PLAIN: "plain" }
  await fleet.agent({ project, labels: ["fast"], passEnv: ["NPM_TOKEN", "W2M_OPERATOR_TOKEN"] }, { env })
  expect(await fleet.devices()).toMatchObject([
    { machine_name: "one", labels: ["fast"], online: true, caps: { node: expect.stringMatching(/^v\d/) } },
  ])

  expect(await fleet.run(["node", "script.js"])).toMatchObject({
    verdict: "consistent",
    stdout: { head: "script\n" },
    changed_paths: [],
    warnings: [],
  })
  const odd = ["a b&c%PATH%", "$(x) `y` *", '"', "", "{index}"]
  const echoed = await fleet.run(node("console.log(JSON.stringify([process.argv.slice(1), process.env]))", ...odd), {
    cwd_rel: "./pkg/",
  })
  const [args, seen] = JSON.parse(echoed.stdout.head)
  expect([echoed.verdict, echoed.cwd_rel, args]).toEqual(["consistent", "pkg", odd])
  expect(seen).toMatchObject({
    PLAIN: "plain",
    NPM_TOKEN: expect.stringContaining("[redacted"),
    W2M_MACHINE_NAME: "one",
    W2M_INDEX: "0",
    W2M_TASK_ID: echoed.task_id,
  })
  expect(Object.keys(seen).filter((name) => /OPERATOR|DEEPSEEK/.test(name))).toEqual([])

  expect(await fleet.run(node("console.error('no'); process.exit(3)"))).toMatchObject({
    verdict: "failed",
    exit_code: 3,
    stderr: { head: "no\n" },
  })
  const wrote = await fleet.run(node("fs.writeFileSync('pkg/new', ''); fs.rmSync('a.txt')"), {
    write: true,
    write_scope: ["pkg"],
  })
  expect(wrote).toMatchObject({ changed_paths: ["a.txt", "pkg/new"], warnings: ["DIRTY_WORKTREE", "UNDECLARED_WRITE"] })
  expect(wrote.message).toContain("It changed a.txt, outside")
  expect(wrote.post_tree_fingerprint).not.toBe(wrote.pre_tree_fingerprint)
})

it("runs nothing unless all anchors match, and names what differs", async () => {
  const { fleet, project, origin, folder } = await world()
  await fleet.agent({ project })
  const witness = join(folder, "ran")
  const run = (task) => fleet.run(node("fs.writeFileSync(process.argv[1], '')", witness), task)

  expect(await run({ base_tree: null })).toMatchObject({
    verdict: "unverifiable",
    anchor_mismatches: [{ anchor: "tree", actual: null }],
  })
  writeFiles(origin, { "pkg/b.txt": "B\n" })
  expect(await run()).toMatchObject({
    verdict: "unverifiable",
    anchor_mismatches: [{ anchor: "tree", paths: ["pkg/b.txt"] }],
  })
  writeFiles(project, { "pkg/b.txt": "B\n" })
  commitAll(project)
  expect(await run()).toMatchObject({
    verdict: "unverifiable",
    anchor_mismatches: [{ anchor: "commit", actual: git(project, "rev-parse", "HEAD") }],
  })
  writeFiles(project, { ".git": null })
  expect(await run()).toMatchObject({ verdict: "unverifiable", fingerprint_error: "NOT_A_REPO" })
  expect(existsSync(witness)).toBe(false)
})

it("refuses what the allow-list, the requirements or the project's bounds rule out", async () => {
  const { fleet, project, origin, folder } = await world({
    node: "#!/bin/sh\necho fake\n",
    "node.cmd": "echo fake",
    "x.test.js": "",
    ".gitignore": "out\n",
  })
  for (const root of [origin, project]) chmodSync(join(root, "node"), 0o755)
  symlinkSync(folder, join(project, "out"), "junction")
  await fleet.agent(
    { project, allow: ["node --test", "node --version", "absent"] },
    { env: { PATH: [".", "", process.env.PATH].join(delimiter) } },
  )
  const reason = async (argv, task) => (await fleet.run(argv, task)).leases[0].refusal_reason

  expect((await fleet.run(["node", "--version"])).stdout.head).toMatch(/^v\d/)
  expect((await fleet.run(["node", "--test", "--test-reporter=tap", "x.test.js"])).status).toBe("ok")
  for (const argv of [["git", "status"], node("1"), ["./node", "--version"], ["node", "--test", "--import=./x.js"]]) {
    expect(await reason(argv), argv.join(" ")).toBe("COMMAND_NOT_ALLOWED")
  }
  expect(await reason(["node", "--test", "{items}"], { mode: "split", items: ["--require=./x.js"] })).toBe(
    "COMMAND_NOT_ALLOWED",
  )
  expect(await reason(["absent"])).toBe("COMMAND_NOT_FOUND")
  expect(await reason(["node", "--version"], { cwd_rel: "out" })).toBe("CWD_OUTSIDE_PROJECT")
  expect(await reason(["node", "--version"], { cwd_rel: "nowhere" })).toBe("CWD_NOT_FOUND")
  expect(await reason(["node", "--version"], { artifacts: ["../*"] })).toBe("PATH_OUTSIDE_PROJECT")
  expect(await reason(["node", "--version"], { requirements: { toolchain: { absent: ">=1" } } })).toBe("MISSING_ABSENT")
})

/** Starts a child that shares its output and, on Unix, leaves the process group. */
const FAMILY = `
  const child = child_process.spawn(process.execPath, ["-e", "setInterval(() => {}, 1000)"], { stdio: "inherit", detached: true })
  child.unref()
  fs.writeFileSync(process.argv[1], process.pid + " " + child.pid)
  console.log("so far")
  if (process.argv[2] === "stay") setInterval(() => {}, 1000)`

it("ends the whole process tree on a cancel and a timeout, keeps the output, and goes on", async () => {
  const { fleet, project, folder } = await world()
  await fleet.agent({ project })
  const pids = join(folder, "pids")
  const id = await fleet.submit(node(FAMILY, pids, "stay"))
  await until("the command has started", () => textOf(pids))
  await fleet.api("POST", `/v1/tasks/${id}/cancel`)
  await gone(...textOf(pids).split(" "))

  expect(await fleet.runUntilTimeout(node(FAMILY, pids, "stay"))).toMatchObject({
    status: "timeout",
    exit_code: null,
    stdout: { head: "so far\n" },
  })
  await gone(...textOf(pids).split(" "))
  expect((await fleet.run(node("1"))).verdict).toBe("consistent")
})

it("is not held up by an orphan that keeps the output open", async () => {
  const { fleet, project, folder } = await world()
  await fleet.agent({ project })
  expect(await fleet.run(node(FAMILY, join(folder, "pids")))).toMatchObject({
    status: "ok",
    message: expect.stringContaining("left behind"),
  })
  await gone(...textOf(join(folder, "pids")).split(" "))
})

it("compares GBK and UTF-8 output as text, and keeps the raw hashes", async () => {
  const { fleet, project } = await world()
  await fleet.agent({ project, name: "gbk", encoding: "gbk" })
  await fleet.agent({ project, name: "utf" })
  const { verdict, envelopes } = await fleet.run(
    node(`process.stdout.write(process.env.W2M_MACHINE_NAME === "gbk" ? Buffer.from("c4e3bac3", "hex") : "你好")`),
  )
  expect([verdict, ...envelopes.map(({ stdout }) => stdout.head)]).toEqual(["consistent", "你好", "你好"])
  expect(envelopes[0].stdout_sha256).toBe(sha256(Buffer.from("c4e3bac3", "hex")))
})

it("keeps a lease alive for longer than the relay's patience, also while it waits, and streams output", async () => {
  const { fleet, project, folder } = await world({}, { heartbeatMs: 100, graceMs: 1300 })
  await fleet.agent({ project })
  const release = join(folder, "release")
  const long = await fleet.submit(
    node("console.log('early'); setInterval(() => fs.existsSync(process.argv[1]) && process.exit(), 20)", release),
  )
  const waiting = await fleet.submit(node("1"))
  let events = ""
  for await (const chunk of (await fleet.request("GET", `/v1/tasks/${long}/events?output=true`)).body) {
    if ((events += Buffer.from(chunk)).includes('"early\\n"')) break
  }
  await new Promise((done) => setTimeout(done, 2000))
  writeFiles(folder, { release: "" })
  expect([(await fleet.finished(long)).verdict, (await fleet.finished(waiting)).verdict]).toEqual([
    "consistent",
    "consistent",
  ])
})

it("runs the slices of a split in its slots, and lets later ones find what earlier ones wrote", async () => {
  const { fleet, project } = await world()
  await fleet.agent({ project, slots: 2 })
  // Slices 0 and 1 each wait for the other, so they end only if they run at once.
  const meet = `fs.writeFileSync("out-{index}", ""); console.log("{shard}/{total}", process.env.W2M_INDEX, process.env.W2M_INDEX_TOTAL)
    setInterval(() => fs.existsSync("out-0") && fs.existsSync("out-1") && process.exit(), 10)`
  const sliced = await fleet.run(node(meet), { mode: "split", index_total: 3 })
  expect([sliced.verdict, ...sliced.envelopes.map(({ stdout }) => stdout.head)]).toEqual([
    "consistent",
    "1/3 0 3\n",
    "2/3 1 3\n",
    "3/3 2 3\n",
  ])
  expect((await fleet.run(node("1"))).anchor_mismatches[0].paths).toEqual(["out-0", "out-1", "out-2"])

  git(project, "clean", "-fq")
  const items = ["a b", "{index}", "c", "d", "e"]
  const queued = await fleet.run(
    node(
      "fs.writeFileSync('report', String(Math.random())); console.log(process.argv.slice(1).join('\\n'))",
      "{items}",
    ),
    { mode: "split", items, batch_size: 2, artifacts: ["report"] },
  )
  expect(queued.verdict).toBe("consistent")
  expect(queued.envelopes.flatMap(({ stdout }) => stdout.head.trim().split("\n")).toSorted()).toEqual(items.toSorted())
})

it("collects the reports that this command wrote, and the artifacts inside the project", async () => {
  const { fleet, project, folder } = await world({ "x.test.js": "require('node:test')('adds', () => {})" })
  await fleet.agent({ project })
  writeFiles(project, {
    "ignored/old.xml": '<testsuite><testcase name="old"><failure/></testcase></testsuite>',
    "ignored/old.bin": "old",
  })
  const tested = await fleet.run(
    ["node", "--test", "--test-reporter=junit", "--test-reporter-destination=ignored/new.xml"],
    { junit: ["ignored/*.xml"] },
  )
  expect(tested).toMatchObject({
    verdict: "consistent",
    tests: { cases: [{ name: "adds", status: "passed" }], unreadable: [] },
    warnings: ["STALE_FILES"],
  })

  writeFiles(folder, { "outside/keep": "" })
  symlinkSync(join(folder, "outside"), join(project, "ignored", "link"), "junction")
  const built = await fleet.run(
    node("for (const file of ['new.bin', 'link/secret.bin']) fs.writeFileSync('../ignored/' + file, 'new')"),
    { cwd_rel: "pkg", artifacts: ["../ignored/*.bin", "../ignored/link/*.bin"] },
  )
  expect(built).toMatchObject({
    artifacts: [
      { path: "ignored/new.bin", bytes: 3, sha256: sha256("new"), stored: true },
      { path: "ignored/old.bin" },
    ],
    unmatched: { junit: [], artifacts: ["../ignored/link/*.bin"] },
    notes: [expect.stringContaining("did not write these older artifacts: ignored/old.bin")],
  })
  expect(await (await fleet.request("GET", `/v1/blobs/${sha256("new")}`)).text()).toBe("new")
})

it("outlives globs that expand or backtrack without end, and still collects by the others", async () => {
  const { fleet, project } = await world()
  await fleet.agent({ project })
  const name = "a".repeat(60)
  const artifacts = ["{1..99999999}", "{a,b}".repeat(40), `${"*a".repeat(20)}b`, "b".repeat(5000), "!x", "aa*"]
  const built = await fleet.run(node(`for (const name of ['${name}', 'other']) fs.writeFileSync(name, '')`), {
    artifacts,
  })
  expect(built.artifacts.map(({ path }) => path)).toEqual([name])
})

it("reads a test runner's output whole when it is too long to send", async () => {
  const { fleet, project } = await world({
    "a.test.js": `const test = require("node:test")
      for (let at = 0; at < 3000; at++) test(at + " ✔ " + "long name ".repeat(80), { skip: at === 1500 }, () => {})`,
  })
  await fleet.agent({ project })
  const { stdout, transcript } = await fleet.run(["node", "--test"])
  expect(stdout.omitted_bytes).toBeGreaterThan(0)
  const statuses = unpackCases(transcript.runs[0]).map(({ status }) => status)
  expect([statuses.length, statuses.indexOf("skipped")]).toEqual([3000, 1500])
})

it("reports a folder that marks itself as a cache as one changed path", async () => {
  const { fleet, project } = await world({ "script.js": "" })
  await fleet.agent({ project })
  const build =
    "fs.mkdirSync('target'); for (const f of ['target/CACHEDIR.TAG', 'target/x1', 'z']) fs.writeFileSync(f, '')"
  expect(await fleet.run(node(build))).toMatchObject({
    changed_paths: ["target/", "z"],
    message: expect.stringContaining("It changed target/ and z, outside"),
  })
})
