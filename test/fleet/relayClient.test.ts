import { once } from "node:events"
import { mkdirSync, writeFileSync } from "node:fs"
import { createServer, request } from "node:http"
import { join } from "node:path"
import { Effect, Layer, ManagedRuntime, Stream } from "effect"
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from "vitest"
import { startFleet } from "../../scripts/lib/localFleet.ts"
import { fakeCheckouts } from "../../src/layers/fake/FakeCheckouts.ts"
import { fakeRelay } from "../../src/layers/fake/FakeRelay.ts"
import { FleetLive } from "../../src/layers/fleet/FleetLive.ts"
import { AnchorVerifier } from "../../src/services/fleet/AnchorVerifier.ts"
import { RelayClient } from "../../src/services/fleet/RelayClient.ts"
import { w2mDevices, w2mRun, w2mStatus, w2mWait } from "../../src/tools/fleet/index.ts"
import { embeddedRelay } from "../relay/support/relay.ts"
import { coreServices, scratchFolder } from "../support/core.ts"
import { startDshRegistry } from "../support/dsh.ts"

const PRINT = ["node", "-p", "42"]
const HANG = ["node", "-e", "setInterval(() => {}, 1000)"]

const fakeFleet = async () => {
  const run = (argv) => (argv[1] === "-e" ? "hangs" : { stdout: "42\n" })
  const relay = fakeRelay([
    { name: "alpha", run },
    { name: "beta", run },
  ])
  const runtime = ManagedRuntime.make(Layer.merge(relay.layer, fakeCheckouts({ project: {} }).layer))
  return { project: "project", run: runtime.runPromise, stop: () => runtime.dispose() }
}

describe.each([
  ["fake", fakeFleet],
  ["live", startFleet],
])("the %s RelayClient", (_, start) => {
  let fleet, relay
  beforeAll(async () => {
    fleet = await start()
    relay = await fleet.run(RelayClient)
  })
  afterAll(() => fleet.stop())

  const submit = async (task_id, command_argv, more = {}) => {
    const { commit, tree } = await fleet.run(AnchorVerifier.use((verifier) => verifier.take(fleet.project)))
    return fleet.run(relay.submit({ task_id, command_argv, base_commit: commit, base_tree: tree, ...more }))
  }
  const updates = (id) => fleet.run(Stream.runCollect(relay.watch(id, { output: false })))
  const refusal = (effect) => fleet.run(Effect.flip(effect))

  it("lists machines and finds nothing wrong", async () => {
    expect(await fleet.run(relay.devices)).toMatchObject([
      { machine_name: "alpha", online: true },
      { machine_name: "beta", online: true },
    ])
    expect(await fleet.run(relay.probe)).toMatchObject({ problem: null, health: { devices: 2 } })
  })

  it("starts one run for an id, and ends its stream with the verdict that it keeps", async () => {
    const [first, again] = [await submit("once", PRINT), await submit("once", PRINT)]
    expect(again.leases.map(({ dedupe_key }) => dedupe_key)).toEqual(first.leases.map(({ dedupe_key }) => dedupe_key))
    const last = (await updates("once")).at(-1)
    expect(last).toMatchObject({
      type: "verdict",
      report: { status: "consistent", outputs: [{ labels: ["alpha", "beta"], stdout: "42\n" }] },
    })
    expect([await fleet.run(relay.report("once")), (await updates("once")).at(-1).report]).toEqual([
      last.report,
      last.report,
    ])
    expect(await fleet.run(relay.cancel("once"))).toBe(false)
  })

  it("cancels, and lists runs newest first", async () => {
    await submit("long", HANG)
    expect((await fleet.run(relay.report("long"))).status).toBe("pending")
    expect(await fleet.run(relay.cancel("long"))).toBe(true)
    expect((await updates("long")).at(-1).report).toMatchObject({ status: "partial", cancelled: true })
    const ids = async (query) => (await fleet.run(relay.history({ limit: 9, ...query }))).map(({ task_id }) => task_id)
    expect([await ids({}), await ids({ status: "partial" }), await ids({ before: "long" })]).toEqual([
      ["long", "once"],
      ["long"],
      ["once"],
    ])
  })

  it("gives back the bytes that it was given", async () => {
    const data = Uint8Array.from({ length: 200_000 }, (_, place) => place * 7)
    expect(Buffer.compare(await fleet.run(Effect.flatMap(relay.upload(data), relay.download)), data)).toBe(0)
  })

  it("refuses with the relay's reason", async () => {
    for (const missing of [
      relay.report("none"),
      relay.cancel("none"),
      Stream.runDrain(relay.watch("none", { output: false })),
      relay.download("0".repeat(64)),
    ]) {
      expect(await refusal(missing)).toMatchObject({ _tag: "RelayRefused", reason: "NOT_FOUND" })
    }
    expect(await refusal(relay.submit({ task_id: "bad", command_argv: PRINT, index_total: 2 }))).toMatchObject({
      reason: "BAD_REQUEST",
    })
    expect(
      await refusal(relay.submit({ task_id: "bad", command_argv: PRINT, select: { os: ["plan9"] } })),
    ).toMatchObject({ reason: "NO_ONLINE_DEVICE" })
  })

  it("makes pairing codes and revokes", async () => {
    expect((await fleet.run(relay.pairingCode)).pairing_code).toMatch(/^PAIR-[A-Z0-9]{8}$/)
    expect((await fleet.run(relay.revoke("BETA"))).machine_name).toBe("beta")
    expect(await fleet.run(relay.devices)).toHaveLength(1)
  })
})

describe("over HTTP", () => {
  const dispatcher = (options) => {
    const runtime = ManagedRuntime.make(Layer.provideMerge(FleetLive, coreServices(options).layer))
    onTestFinished(() => runtime.dispose())
    return {
      call: (tool, input = {}) => runtime.runPromise(tool.run(input)),
      failure: (tool) => runtime.runPromise(Effect.flip(tool.run({}))),
    }
  }
  const serve = async (handler) => {
    const server = createServer(handler).listen(0, "127.0.0.1")
    await once(server, "listening")
    onTestFinished(() => void server.close().closeAllConnections())
    return `http://127.0.0.1:${server.address().port}`
  }

  it("finds a relay that runs here with its defaults, and gives its token to no other", async () => {
    const home = scratchFolder()
    expect((await dispatcher({ home }).call(w2mStatus)).relay).toMatchObject({
      reachable: false,
      error: expect.stringContaining("farhand relay"),
    })
    const relay = await embeddedRelay({ state: join(home, "relay") })
    onTestFinished(relay.stop)
    expect((await dispatcher({ home }).call(w2mDevices)).note).toMatch(/No machine is paired/)

    const seen = []
    const rabbitUrl = await serve((incoming, reply) => (seen.push(incoming.url), reply.end()))
    expect([(await dispatcher({ home, config: { fleet: { rabbitUrl } } }).failure(w2mDevices)).code, seen]).toEqual([
      "W2M_NO_TOKEN",
      [],
    ])
  })

  it("takes the token from the variable or from a file saved on Windows, and says when it is wrong", async () => {
    const relay = await embeddedRelay()
    onTestFinished(relay.stop)
    const stateDir = join(scratchFolder(), "state")
    mkdirSync(stateDir)
    writeFileSync(join(stateDir, "operator-token.txt"), `\ufeff${relay.token}\r\n`)
    expect(
      (await dispatcher({ config: { fleet: { rabbitUrl: `${relay.url}/`, stateDir } } }).call(w2mDevices)).ok,
    ).toBe(true)
    const wrong = await dispatcher({ env: { W2M_RABBIT_URL: relay.url, W2M_OPERATOR_TOKEN: "hunter2" } }).failure(
      w2mDevices,
    )
    expect(wrong).toMatchObject({ status: 401, message: expect.stringContaining("W2M_OPERATOR_TOKEN") })
    expect(JSON.stringify(wrong)).not.toContain("hunter2")
  })

  it("refuses plain HTTP beyond loopback before it dials", async () => {
    const failure = await dispatcher({
      config: { fleet: { rabbitUrl: "http://relay.invalid", operatorToken: "t" } },
    }).failure(w2mDevices)
    expect(failure).toMatchObject({ code: "W2M_CONFIG", message: expect.stringMatching(/plain HTTP.*fleet\.insecure/) })
  })

  it("says so when something else answers, and follows no redirect", async () => {
    const seen = []
    const rabbitUrl = await serve(
      (incoming, reply) => (seen.push(incoming.url), reply.writeHead(302, { location: "/elsewhere" }).end("<html>")),
    )
    const client = dispatcher({ config: { fleet: { rabbitUrl, operatorToken: "t" } } })
    expect(await client.failure(w2mDevices)).toMatchObject({
      code: "W2M_UNREACHABLE",
      message: expect.stringContaining("HTTP 302"),
    })
    expect(seen).not.toContain("/elsewhere")
    // On a busy machine, a wait may run out before its first answer.
    await expect
      .poll(() => client.call(w2mWait, { task_id: "T1", wait_ms: 300 }))
      .toMatchObject({ ok: false, state: "timeout", last_error: expect.any(String) })
  })

  it("runs once when the reply to a submit is lost, and waits through a proxy's errors", async () => {
    const fleet = await startFleet({ machines: ["alpha"] })
    onTestFinished(fleet.stop)
    const faults = new Set(["drop", "502"])
    const rabbitUrl = await serve((incoming, reply) => {
      if (incoming.url.includes("/events") && faults.delete("502")) return reply.writeHead(502).end("Bad Gateway")
      incoming.pipe(
        request(
          fleet.config.fleet.rabbitUrl + incoming.url,
          { method: incoming.method, headers: incoming.headers },
          (answer) =>
            incoming.url === "/v1/task" && faults.delete("drop")
              ? reply.destroy()
              : answer.pipe(reply.writeHead(answer.statusCode, answer.headers)),
        ),
      )
    })
    const outcome = await dispatcher({
      env: { PATH: process.env.PATH },
      config: { fleet: { ...fleet.config.fleet, rabbitUrl } },
    }).call(w2mRun, { command_argv: PRINT, wait: true })
    expect([outcome.state, outcome.polls, faults.size]).toEqual(["consistent", 2, 0])
    expect(await fleet.run(RelayClient.use((relay) => relay.history({ limit: 9 })))).toHaveLength(1)
  })
})

it("serves every fleet tool through DSH's registry", async () => {
  const fleet = await startFleet()
  onTestFinished(fleet.stop)
  const dsh = await startDshRegistry({ home: scratchFolder(), config: { ...fleet.config, lazyToolLoading: false } })
  onTestFinished(dsh.stop)
  const command_argv = ["node", "-p", `fs.writeFileSync("out.txt", "x"), process.env.W2M_MACHINE_NAME`]
  const { value, text } = await dsh.call("w2m_run", {
    command_argv,
    wait: true,
    artifacts: "*.txt",
    requirements: { toolchain: { node: ">=20" } },
  })
  expect(text).toMatch(/^Verdict: divergent[^]*-alpha\n\+beta[^]*out\.txt of alpha and beta is at /)
  expect(dsh.questions).toEqual([expect.stringMatching(/^On alpha and beta, run `node -p /)])
  const { task_id } = value
  const calls = {
    w2m_wait: { task_id },
    w2m_report: { task_id, format: "json" },
    w2m_cancel: { task_id },
    w2m_history: {},
    w2m_devices: {},
    w2m_status: {},
  }
  for (const [name, input] of Object.entries(calls))
    expect(await dsh.call(name, input), name).toMatchObject({ isError: false })
})
