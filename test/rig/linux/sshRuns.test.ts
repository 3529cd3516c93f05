// `farhand run --ssh` through the real sshd. `farhand` has Node 20 as nvm sets it up, `wayland` has a later one in its
// profile, and `absent` has none.
import { mkdirSync, readFileSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { fileURLToPath } from "node:url"
import { expect, it, onTestFinished } from "vitest"
import { fleetEnv } from "../../../scripts/lib/localFleet.ts"
import { freePort } from "../../../scripts/rig/freePort.ts"
import { linuxInfo } from "../../../scripts/rig/linux/instance.ts"
import { startProxy } from "../../../scripts/rig/tcpProxy.ts"
import { scratchFolder } from "../../support/core.ts"
import { startNode } from "../../support/nodeProcess.ts"
import { makeRepository, writeFiles } from "../../support/repositories.ts"
import { product } from "../faults/support/product.ts"
import { startWatcher } from "../support/watcher.ts"
import * as L from "./support.ts"

const CLI = fileURLToPath(new URL("../../../src/programs/cli/bin.ts", import.meta.url))

const FILES = {
  "package.json": JSON.stringify({ scripts: { test: "node --test", prepare: "node setup.js" } }),
  "setup.js": `require("fs").appendFileSync("setups.log", "once\\n")`,
  "a.test.js": `require("node:test")("adds", () => require("assert").equal(require("./value.js"), 2))`,
  "value.js": "module.exports = 1",
  ".gitignore": "*.log\nout\n",
}
/** Its child leaves its process group, as a test's server may. */
const ENDLESS = ["sh", "-c", "setsid sleep 987 & echo going; sleep 987"]

const setUp = (hosts = {}) => {
  const folder = scratchFolder()
  const project = makeRepository(join(folder, "project"), FILES)
  const { ssh } = linuxInfo().config
  const host = (user, more) => ({ ...ssh, user, allowCommands: true, ...more })
  const config = {
    hosts: {
      old: host("farhand"),
      new: host("wayland"),
      bare: host("absent"),
      ...Object.fromEntries(Object.entries(hosts).map(([name, more]) => [name, host("farhand", more)])),
    },
    fleet: { projectDir: project },
  }
  const env = { ...fleetEnv(folder), HOME: folder }
  mkdirSync(env.FARHAND_HOME)
  writeFileSync(join(env.FARHAND_HOME, "config.yaml"), JSON.stringify(config))
  const farhand = product(config, env)
  onTestFinished(() => farhand[Symbol.asyncDispose]())
  const run = (ssh, command_argv, more) => farhand.call("w2m_run", { ssh, command_argv, wait: true, ...more })
  return { folder, project, farhand, run, cli: (...args) => startNode([CLI, ...args], { env }) }
}

const running = () => L.sh("ps -eo args", "root").match(/^(sleep 987|node -e eval)/gm) ?? []
const nothingIsLeft = () => expect.poll(running).toEqual([])
const untilGoing = () => expect.poll(() => running().filter((line) => line === "sleep 987")).toHaveLength(2)
const stdoutOf = ({ outputs }) => JSON.stringify(outputs)

it("tests uncommitted work on hosts of the config and of ~/.ssh/config, and remembers the run", async () => {
  const { folder, project, cli } = setUp({ old: { allowCommands: false } })
  const { ssh } = linuxInfo().config
  writeFiles(folder, {
    ".ssh/config": `Host alias\n HostName ${ssh.host}\n Port ${ssh.port}\n User wayland\n IdentityFile ${ssh.privateKeyPath}\n`,
    ".ssh/known_hosts": `[${ssh.host}]:${ssh.port} ${L.sh("cat /rig/host_key.pub")}`,
  })
  writeFiles(project, { "value.js": "module.exports = 2; console.error('on 节点', process.version)" })
  const ran = await cli("run", "--ssh", "old", "--ssh", "alias", "--", "npm", "test").done
  expect(ran, ran.stderr).toMatchObject({ code: 0, stdout: expect.stringMatching(/Verdict: consistent/) })
  expect(ran.stdout).toMatch(/\[old\] .*on 节点 v20\./)
  expect(ran.stdout).toContain(`on 节点 ${process.version}`)
  const report = await cli("report", "--json").done
  expect(JSON.parse(report.stdout)).toMatchObject({ status: "consistent", tests: { total: 2 } })
  await nothingIsLeft()
})

it("keeps work trees, setup and history between runs, and fetches what a run made", async () => {
  const { project, farhand, run } = setUp()
  const setup = ["node", "setup.js"]
  const failed = await run(["old", "new"], ["node", "--test"], { setup })
  expect(failed.state).toBe("failed")
  expect(farhand.asked[0]).toMatchObject({
    machine: expect.stringMatching(/^old \(farhand@127.*over SSH.*new \(wayland@/),
    act: expect.stringMatching(/copy the working tree.*node setup.js.*node --test/),
  })

  const large = Buffer.from(crypto.getRandomValues(new Uint8Array(60_000)))
  const noise = Buffer.concat(Array.from({ length: 150 }, () => Buffer.from(crypto.getRandomValues(large))))
  writeFiles(project, { "noise.bin": noise })
  await run(["old"], ["node", "-v"], { setup })
  const copied = await run(["old", "new"], ["sh", "-c", "cat setups.log; cp noise.bin out"], {
    setup,
    artifacts: "out",
  })
  expect(copied.state).toBe("consistent")
  expect(stdoutOf(copied).match(/once/g)).toHaveLength(1)
  expect(readFileSync(copied.files[0].saved).equals(noise)).toBe(true)

  const { tasks } = await farhand.call("w2m_history", { limit: 2 })
  expect(tasks.map(({ status }) => status)).toEqual(["consistent", "consistent"])
  expect((await farhand.call("w2m_history", { before: tasks[1].task_id })).tasks).toMatchObject([{ status: "failed" }])
  expect((await farhand.call("w2m_report", { task_id: copied.task_id })).files[0].problem).toBeNull()
})

it("runs a tool's command only where the config opts in, and only after a yes", async () => {
  const { farhand, run } = setUp({ closed: { allowCommands: false } })
  for (const name of ["closed", "farhand@127.0.0.1"])
    await expect(run(["old", name], ENDLESS)).rejects.toThrow(/does not take commands.*allowCommands.*old/)
  expect(farhand.asked).toEqual([])
  const offering = (await farhand.call("machines")).machines.filter(({ offers }) => offers.includes("commands by ssh"))
  expect(offering.map(({ name }) => name)).toEqual(["old", "new", "bare"])
  farhand.approval.decide = async () => expect(running()).toEqual([])
  farhand.approval.given = false
  await expect(run(["old"], ENDLESS)).rejects.toMatchObject({ code: "APPROVAL_DENIED" })
  await expect.poll(() => L.sh("ps -eo args", "root")).not.toContain("sshd-session")
})

it("never passes without a machine, and says what that one lacks", async () => {
  const { farhand, run } = setUp({ asleep: { port: await freePort() }, other: { hostKey: `SHA256:${"A".repeat(43)}` } })
  await expect(run(["bare"], ["true"])).rejects.toThrow(/Cannot run on bare .*node: not found.*Install Node 20/)
  await expect(run(["old", "other"], ["true"])).rejects.toMatchObject({ code: "HOST_KEY_CHANGED" })
  const partial = await run(["old", "bare", "asleep"], ["true"])
  expect(partial).toMatchObject({
    ok: false,
    state: "partial",
    absent: [{ machine_name: "asleep" }, { machine_name: "bare" }],
  })
  expect(partial.notes.join("\n")).toMatch(/Install Node 20[^]*nothing listens on that port/)
  await expect(farhand.call("w2m_run", { rerun_of: partial.task_id })).rejects.toThrow(
    /Nothing ran.*Cannot run on bare/s,
  )
})

it("gives two runs at once each its own files", async () => {
  const { project, farhand, run, cli } = setUp()
  const go = L.sh("mktemp -u").trim()
  const waits = `cat value.js; echo; until [ -e ${go} ]; do sleep 0.1; done; cat value.js`
  const first = cli("run", "--ssh", "old", "sh", "-c", waits)
  await expect.poll(first.said).toContain("exports = 1")
  writeFiles(project, { "value.js": "second" })
  const second = await run(["old"], ["sh", "-c", waits], { wait: false })
  expect(stdoutOf(await run(["old"], ["sh", "-c", `touch ${go}; cat value.js`]))).toContain("second")
  expect(stdoutOf(await farhand.call("w2m_wait", { task_id: second.task_id }))).toContain("second\\nsecond")
  const { code, stdout } = await first.done
  expect([code, stdout.match(/exports = 1|second/g)]).toEqual([0, ["exports = 1", "exports = 1"]])
  expect((await farhand.call("w2m_history", { status: "consistent" })).count).toBe(3)
  await nothingIsLeft()
})

it.for([
  ["SIGINT", 130, "cancelled"],
  ["SIGKILL", null, "expired"],
])("leaves nothing running after %s, and the run gets a verdict", async ([signal, code, outcome]) => {
  const { farhand, cli } = setUp()
  const started = cli("run", "--ssh", "old", ...ENDLESS)
  await untilGoing()
  expect((await started.kill(signal)).code).toBe(code)
  await nothingIsLeft()
  const [{ task_id }] = (await farhand.call("w2m_history")).tasks
  expect(await farhand.call("w2m_wait", { task_id })).toMatchObject({ ok: false, states: [outcome] })
})

it.for(["drop", "stall"])(
  "leaves nothing running after a %s of the link, and calls the machine lost",
  async (fault) => {
    await using link = await startProxy(linuxInfo().ports.standard)
    const ending = setUp({ far: { port: link.port } }).run(["far"], ENDLESS)
    await untilGoing()
    link[fault]()
    expect(await ending).toMatchObject({ ok: false, state: "partial", reason: "lost" })
    await nothingIsLeft()
  },
)

it("shares out items, and runs again on the same hosts only what failed", async () => {
  const { project, run, cli } = setUp()
  const items = ["value.js", "later.js", "setup.js"]
  expect((await run(["old", "new"], ["cat", "{items}"], { items, batch_size: 1 })).state).toBe("failed")
  writeFiles(project, { "later.js": "here now" })
  const again = await cli("rerun").done
  expect(again, again.stderr).toMatchObject({ code: 0, stdout: expect.stringContaining("here now") })
  expect(again.stdout).not.toContain("exports")
})

it("cancels a run that nobody waits for", async () => {
  const { farhand, run } = setUp()
  const { task_id } = await run(["old"], ENDLESS, { wait: false })
  await untilGoing()
  await farhand.call("w2m_cancel", { task_id })
  expect((await farhand.call("w2m_wait", { task_id })).states).toEqual(["cancelled"])
  await nothingIsLeft()
})

it("starts nothing on a machine that was stopped in farhand watch under another name", async () => {
  const { folder, run } = setUp()
  const { FARHAND_HOME: home } = fleetEnv(folder)
  await using watcher = await startWatcher(home, ["old"])
  const { ask } = watcher
  await ask("stop", "POST")
  await expect(run(["new"], ["touch", "/tmp/ran-while-stopped"])).rejects.toMatchObject({ code: "MACHINE_STOPPED" })
  expect(L.sh("ls /tmp")).not.toContain("ran-while-stopped")
  await ask("lift", "POST")
  expect((await run(["old"], ["true"])).state).toBe("consistent")
})
