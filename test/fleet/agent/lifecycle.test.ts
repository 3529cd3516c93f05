import { once } from "node:events"
import { cpSync, existsSync, readdirSync, statSync } from "node:fs"
import { createServer, request } from "node:http"
import { join } from "node:path"
import { Effect } from "effect"
import { expect, it, onTestFinished } from "vitest"
import { unpackCases } from "../../../src/domain/fleet/TestResults.ts"
import { sha256 } from "../../../src/domain/sha256.ts"
import { until } from "../../support/agents.ts"
import { writeFiles } from "../../support/repositories.ts"
import { gone, node, posix, textOf, world } from "./support.ts"

/**
 * Stands between agent and relay. `hold` swallows a route's requests, with "reply" only their answers, or with "404"
 * answers them itself. The next answer that holds the text `silentFrom` passes nothing more on.
 */
const gateway = async (target) => {
  const state = { route: "", part: "request", held: 0, silentFrom: "", maxBytes: Infinity }
  const server = createServer((incoming, outgoing) => {
    if (Number(incoming.headers["content-length"]) > state.maxBytes) {
      return void incoming.resume().on("end", () => outgoing.writeHead(413).end("too large"))
    }
    const holding = state.route !== "" && incoming.url.startsWith(state.route) && state.part
    if (holding === "request") return void state.held++
    if (holding === "404") return void (state.held++, outgoing.writeHead(404).end("no backend"))
    const forwarded = request(
      target + incoming.url,
      { method: incoming.method, headers: incoming.headers },
      (answer) => {
        if (holding === "reply") return void state.held++
        let silent = false
        outgoing.writeHead(answer.statusCode, answer.headers)
        answer
          .on("error", () => {})
          .on("end", () => outgoing.end())
          .on("data", (chunk) => {
            if (state.silentFrom && chunk.includes(state.silentFrom)) [silent, state.silentFrom] = [true, ""]
            if (!silent) outgoing.write(chunk)
          })
      },
    )
    incoming.pipe(forwarded.on("error", () => outgoing.destroy()))
    outgoing.on("close", () => forwarded.destroy())
  })
  await once(server.listen(0, "127.0.0.1"), "listening")
  onTestFinished(() => void server.close().closeAllConnections())
  return {
    url: `http://127.0.0.1:${server.address().port}`,
    state,
    hold: (route, part = "request") => Object.assign(state, { route, part, held: 0 }),
    held: () => until(`a call of ${state.route} is held`, () => state.held > 0),
  }
}

const spooled = (state) => readdirSync(join(state, "spool")).filter((name) => name.endsWith(".json"))

it("loses nothing and repeats nothing when it is killed at any step", async () => {
  const { fleet, project, folder } = await world()
  const link = await gateway(fleet.relay.url)
  const state = join(folder, "state")
  const flags = [
    "--rabbit",
    link.url,
    "--pair",
    await fleet.pairingCode(),
    "--project",
    project,
    "--state",
    state,
    "--allow",
    "node",
  ]
  let agent = fleet.agentProcess(flags)
  await agent.online()

  const killedAt = async (step, reach, script = "") => {
    const log = join(folder, step)
    const id = await fleet.submit(
      node(`fs.appendFileSync(process.argv[1], process.pid + " "); console.log("out"); ${script}`, log),
    )
    await reach(log)
    await agent.kill()
    link.hold("")
    agent = fleet.agentProcess(flags)
    const result = await fleet.finished(id)
    await until("the spool is empty", () => spooled(state).length === 0)
    return { ...result, runs: textOf(log).trim().split(" ") }
  }
  const ranOnce = {
    verdict: "consistent",
    stdout: { head: "out\n" },
    runs: [expect.stringMatching(/\d/)],
    leases: [{ state: "done" }],
  }

  link.state.silentFrom = "task.offer"
  expect(await killedAt("offered", () => until("the offer is swallowed", () => !link.state.silentFrom))).toMatchObject(
    ranOnce,
  )
  link.hold("/v1/heartbeat", "reply")
  expect(
    await killedAt(
      "preparing",
      async () => (await link.held(), until("it is spooled", () => spooled(state).length > 0)),
    ),
  ).toMatchObject(ranOnce)
  link.hold("/v1/result")
  expect(await killedAt("finished", link.held)).toMatchObject(ranOnce)
  link.hold("/v1/result", "reply")
  expect(await killedAt("reported", link.held)).toMatchObject(ranOnce)

  const lost = await killedAt("running", (log) => until("it runs", () => textOf(log)), "setInterval(() => {}, 1000)")
  expect(lost).toMatchObject({ verdict: "partial", status: "lost", runs: [expect.any(String)] })
  await gone(lost.runs[0])
  expect(await fleet.devices()).toHaveLength(1)
})

it("notices a silent link, dials again and gets the offer that was lost on it", async () => {
  const { fleet, project } = await world({}, { heartbeatMs: 200 })
  const link = await gateway(fleet.relay.url)
  const said = []
  await fleet.agent({ project, rabbit: link.url }, { log: (line) => said.push(line) })
  // Silent from the offer on: any sooner, and the agent may be between two links when the run is submitted.
  link.state.silentFrom = "task.offer"
  expect((await fleet.run(node("1"))).verdict).toBe("consistent")
  expect(said.join("\n")).toContain("the relay went silent")
})

it("keeps a job and its result while a proxy answers 404 for the relay", async () => {
  const { fleet, project } = await world()
  const link = await gateway(fleet.relay.url)
  await fleet.agent({ project, rabbit: link.url })
  link.hold("/v1/heartbeat", "404")
  const id = await fleet.submit(node("1"))
  await link.held()
  link.hold("/v1/result", "404")
  await link.held()
  link.hold("")
  expect((await fleet.finished(id)).verdict).toBe("consistent")
})

it("delivers a result that is more than a proxy takes, with its hashes and its tests", async () => {
  const { fleet, project } = await world({
    "a.test.js": "for (let at = 0; at < 500; at++) require('node:test')(at + 'x'.repeat(800), () => {})",
  })
  const link = await gateway(fleet.relay.url)
  await fleet.agent({ project, rabbit: link.url })
  link.state.maxBytes = 200_000
  const noisy = await fleet.run(node("process.stdout.write(Buffer.alloc(2e6, 1))"))
  expect(noisy).toMatchObject({
    status: "ok",
    stdout_sha256: sha256(Buffer.alloc(2e6, 1)),
    stdout: { omitted_bytes: 2e6 - 8192 },
  })
  expect(noisy.leases[0].validation_errors).toEqual([])
  expect(unpackCases((await fleet.run(["node", "--test"])).transcript.runs[0])).toHaveLength(500)
})

it("keeps its lease for as long as a result is on its way", async () => {
  const { fleet, project } = await world({}, { heartbeatMs: 100 })
  const link = await gateway(fleet.relay.url)
  await fleet.agent({ project, rabbit: link.url })
  link.hold("/v1/result", "404")
  const id = await fleet.submit(node("1"))
  await until(
    "the lease is renewed",
    async () => (await fleet.api("GET", `/v1/tasks/${id}`)).leases[0].phase === "finalizing",
  )
  link.hold("")
  expect((await fleet.finished(id)).verdict).toBe("consistent")
})

it("does not start an offer that was cancelled while it could not hear", async () => {
  const { fleet, project, folder } = await world()
  const link = await gateway(fleet.relay.url)
  const first = await fleet.agent({ project, rabbit: link.url })
  link.hold("/v1/heartbeat")
  const id = await fleet.submit(node("fs.writeFileSync(process.argv[1], '')", join(folder, "ran")))
  await until("it is spooled", () => spooled(first.state).length > 0)
  await first.stop()
  await fleet.api("POST", `/v1/tasks/${id}/cancel`)
  await fleet.agent({ project })
  await until("the spool is empty", () => spooled(first.state).length === 0)
  expect(existsSync(join(folder, "ran"))).toBe(false)
})

it.runIf(posix)("ends its command, reports it lost and exits 0 when told to stop", async () => {
  const { fleet, project, folder } = await world()
  const env = { W2M_RABBIT_URL: fleet.relay.url, W2M_PAIRING_CODE: await fleet.pairingCode() }
  const agent = fleet.agentProcess(["--project", project, "--allowed-commands", '[["node", "-e"]]'], env)
  await agent.online()
  const id = await fleet.submit(node("fs.writeFileSync('pid', String(process.pid)); setInterval(() => {}, 1000)"))
  const pid = await until("it runs", () => textOf(join(project, "pid")))
  expect(await agent.kill("SIGTERM")).toBe(0)
  expect((await fleet.finished(id)).status).toBe("lost")
  await gone(pid)
  expect(statSync(join(folder, "home", "agent", "device.json")).mode & 0o777).toBe(0o600)
})

it("says so, and takes no work, when it runs on a copy of another agent's state", async () => {
  const { fleet, project, folder } = await world()
  const first = []
  const { state } = await fleet.agent({ project }, { log: (line) => first.push(line) })
  cpSync(state, join(folder, "copy"), { recursive: true })
  const copy = fleet.agentProcess(["--state", join(folder, "copy"), "--project", project, "--allow", "node"], {
    COPY: "yes",
  })
  await until("both have said so", () =>
    [first.join(), copy.said()].every((said) => /cop(y|ied)|clone/.test(said.replaceAll(folder + "/clone", ""))),
  )
  expect((await fleet.run(node("console.log(process.env.COPY)"))).envelopes).toMatchObject([
    { stdout: { head: "undefined\n" } },
  ])
  expect(copy.said()).not.toContain("is online")
})

it("adopts W2M's identity unless --state is given, and never replaces a damaged one", async () => {
  const { fleet, project, folder } = await world()
  const original = await fleet.agent({ project, name: "old" })
  await original.stop()
  const { version: _, ...w2m } = JSON.parse(textOf(join(original.state, "device.json")))
  writeFiles(folder, { "dsh/xclient/device.json": `\uFEFF${JSON.stringify(w2m)}\r\n`, "damaged/device.json": "{" })

  const adopted = fleet.agentProcess(["--project", project, "--allow", "node", "--once"])
  await adopted.online()
  expect(await fleet.run(node("1"))).toMatchObject({
    verdict: "consistent",
    machine_id: original.machineId,
    machine_name: "old",
  })
  expect(await adopted.exited).toBe(0)

  expect((await fleet.agent({ project, name: "new" })).machineId).not.toBe(original.machineId)
  await expect(fleet.agent({ project, state: join(folder, "damaged") })).rejects.toThrow(/device\.json is damaged/)
  expect(textOf(join(folder, "damaged", "device.json"))).toBe("{")
})

it("stops with the fix when it cannot or may not go on", async () => {
  const { fleet, project } = await world()
  await expect(fleet.agent({ project, pair: "" })).rejects.toThrow(/not paired.*--pair/)
  await expect(fleet.agent({ project, pair: "PAIR-00000000" })).rejects.toThrow(/refused to pair/)
  await expect(fleet.agent({ project, rabbit: "http://relay.invalid" })).rejects.toThrow(/plain HTTP.*--insecure/)
  await expect(fleet.agent({ project: join(project, "nowhere") })).rejects.toThrow(/--project/)
  await expect(fleet.agent({ project, encoding: "klingon" })).rejects.toThrow(/encoding/)

  const agent = await fleet.agent({ project })
  await expect(fleet.agent({ project })).rejects.toThrow(/Another agent is using/)
  await fleet.api("POST", "/v1/revoke", { machine: "one" })
  await expect(Effect.runPromise(agent.finished)).rejects.toThrow(/revoked/)
  await agent.stop()
  await Effect.runPromise((await fleet.agent({ project, once: true, onceIdleMs: 10 })).finished)
})

it("works with its state folder inside the project", async () => {
  const { fleet, project } = await world()
  await fleet.agent({ project, state: join(project, "state"), acceptSync: true })
  expect([(await fleet.run(node("1"), { sync: {} })).verdict, (await fleet.run(node("1"))).verdict]).toEqual([
    "consistent",
    "consistent",
  ])
})
