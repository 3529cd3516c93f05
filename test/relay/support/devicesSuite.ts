import { expect, it } from "vitest"
import { refused } from "./relay.ts"
import { Machine } from "./wire.ts"

const tryPairing = (machine, pairing_code, more, options) =>
  machine.call("POST", "/v1/pair", { ...machine.profile, pairing_code, ...more }, options)

export const devicesSuite = (start) => {
  it("takes a code once, however it is typed, even from two machines at the same moment", async () => {
    const relay = await start()
    const code = await relay.code()
    expect(code).toMatch(/^PAIR-[A-Z0-9]{8}$/)
    const replies = await Promise.all(
      ["a", "b"].map((name) => tryPairing(new Machine(relay.url, name), ` ${code.toLowerCase()}\r\n`)),
    )
    expect((await Promise.all(replies.map(refused))).toSorted()).toEqual(["200 undefined", "400 PAIRING_INVALID"])
    expect(replies.find(({ status }) => status === 200).body).toEqual({
      protocol_version: 1,
      rabbit_time: expect.any(String),
      device_token: expect.stringMatching(/^[0-9a-f]{48}$/),
    })
  })

  it("lets a code take a paired id only together with that machine's token", async () => {
    const relay = await start()
    const owner = await relay.join("owner")
    const other = new Machine(relay.url, "other", { machine_id: owner.id })
    const code = await relay.code()
    expect(await refused(tryPairing(other, code))).toBe("409 MACHINE_EXISTS")
    expect(await refused(tryPairing(other, code, { device_token: "0".repeat(48) }))).toBe("409 MACHINE_EXISTS")
    expect(await relay.devices()).toMatchObject([{ machine_name: "owner", online: true }])

    expect((await tryPairing(owner, code, { device_token: owner.token })).status).toBe(200)
    await owner.stream.ended
    expect(await refused(owner.call("POST", "/v1/heartbeat", {}))).toBe("401 UNAUTHORIZED")
  })

  it("limits wrong codes by address, and believes X-Forwarded-For only when told to", async () => {
    for (const trustProxy of [false, true]) {
      const relay = await start({ pairRateLimit: 2, trustProxy })
      const from = (address, code) =>
        refused(
          tryPairing(new Machine(relay.url, "m"), code, {}, { headers: { "x-forwarded-for": `${code}, ${address}` } }),
        )
      for (const name of ["a", "b", "c"]) await relay.pair(name)
      const guesses = await Promise.all(["1", "2", "3", "4"].map((guess) => from("192.0.2.1", guess)))
      expect(guesses.toSorted()).toEqual([
        "400 PAIRING_INVALID",
        "400 PAIRING_INVALID",
        "429 RATE_LIMITED",
        "429 RATE_LIMITED",
      ])
      expect(await from("192.0.2.2", await relay.code())).toBe(trustProxy ? "200 undefined" : "429 RATE_LIMITED")
    }
  })

  it("lets a device token speak for its own machine and do nothing else", async () => {
    const relay = await start()
    const [a, b, outsider] = [await relay.join("a"), await relay.join("b"), await relay.join("outsider")]
    const { task_id } = await relay.submit({ target_machines: [a.id, b.id] })
    const offer = await b.offer()
    expect(await refused(a.call("POST", "/v1/result", b.envelope(offer)))).toBe("403 FORBIDDEN")
    expect(await refused(a.call("POST", "/v1/heartbeat", { task_id, machine_id: b.id }))).toBe("403 FORBIDDEN")
    expect(await refused(a.call("GET", `/v1/stream?machine_id=${b.id}`))).toBe("403 FORBIDDEN")
    expect(await refused(outsider.call("POST", "/v1/result", outsider.envelope(offer)))).toBe("404 NOT_FOUND")
    expect(await refused(outsider.call("POST", "/v1/output", { task_id, index: 0, chunks: [] }))).toBe("404 NOT_FOUND")
    expect(await refused(relay.call("POST", "/v1/result", b.envelope(offer)))).toBe("401 UNAUTHORIZED")
    for (const path of ["/v1/task", "/v1/revoke", "/v1/pairing-codes", `/v1/tasks/${task_id}/cancel`]) {
      expect(await refused(a.call("POST", path, {})), path).toBe("401 OPERATOR_REQUIRED")
    }
    for (const path of [
      "/v1/devices",
      "/v1/tasks",
      "/metrics",
      ...["", "/run", "/events", "/report"].map((end) => `/v1/tasks/${task_id}${end}`),
    ]) {
      expect(await refused(a.call("GET", path)), path).toBe("401 OPERATOR_REQUIRED")
    }
    await relay.pair("newcomer")
    expect(outsider.stream.events.map(({ type }) => type).filter((type) => type !== "ping")).toEqual(["ready"])
    expect((await relay.view(task_id)).run.leases.map(({ state }) => state)).toEqual(["offered", "offered"])
  })

  it("shows a machine offline when its last stream closes, and leaves it out of a run", async () => {
    const relay = await start()
    const [here, gone] = [await relay.join("here"), await relay.join("gone")]
    const first = gone.stream
    await gone.attach()
    first.close()
    await expect.poll(async () => (await relay.devices())[1]).toMatchObject({ online: true, streams: 1 })
    gone.stream.close()
    await expect.poll(async () => (await relay.devices()).map(({ online }) => online)).toEqual([true, false])

    expect(await refused(relay.call("POST", "/v1/task", { command_argv: ["x"], select: { machines: ["gone"] } }))).toBe(
      "503 NO_ONLINE_DEVICE",
    )
    const { task_id } = await relay.submit()
    await here.work()
    expect((await relay.verdict(task_id)).aggregate).toMatchObject({
      status: "partial",
      absent: [{ machine_name: "gone", reason: "offline" }],
    })
  })

  it("holds the work of a machine that is asleep, and calls it absent if it never wakes", async () => {
    const relay = await start({ heartbeatMs: 100, graceMs: 200 })
    const [here, asleep] = [await relay.join("here"), await relay.pair("asleep")]
    const never = await relay.submit({ wait_for_machines: true, timeout_ms: 1, target_machines: ["asleep"] })
    expect((await relay.verdict(never.task_id)).aggregate).toMatchObject({
      status: "partial",
      reason: "incomplete",
      absent: [{ machine_name: "asleep", reason: "offline" }, { reason: "not_selected" }],
    })

    const { task_id } = await relay.submit({ wait_for_machines: true })
    await here.work()
    expect((await relay.ok("GET", `/v1/tasks/${task_id}/run?wait_ms=800`)).aggregate).toBeNull()
    await (await asleep.attach()).work()
    expect((await relay.verdict(task_id)).aggregate).toMatchObject({ status: "consistent", counts: { ok: 2 } })
  })

  it("refuses a second process with a machine's identity, tells both, and takes no result from it", async () => {
    const relay = await start({ heartbeatMs: 100 })
    const paired = await relay.pair("vm")
    const [original, copy] = [await paired.process("original").attach(), paired.process("copy")]
    const { task_id } = await relay.submit()
    const offer = await original.offer()
    const hello = (machine) =>
      refused(machine.call("POST", "/v1/hello", { ...machine.profile, machine_name: "renamed" }))
    expect(await hello(copy)).toBe("409 MACHINE_IN_USE")
    expect((await original.stream.next("notice")).message).toMatch(/second agent/)
    await expect(copy.attach()).rejects.toThrow(/Another agent is using/)
    expect(await refused(copy.call("POST", "/v1/result", copy.envelope(offer)))).toBe("409 MACHINE_IN_USE")
    expect(await hello(paired)).toBe("409 MACHINE_IN_USE")
    await new Promise((resolve) => setTimeout(resolve, 60))
    await original.report(offer, { stdout: "the original\n" })
    expect((await relay.verdict(task_id)).aggregate.outputs).toMatchObject([{ stdout: "the original\n" }])

    original.stream.close()
    await expect.poll(relay.devices.bind(relay)).toMatchObject([{ machine_name: "vm", online: false }])
    expect(await hello(copy)).toBe("409 MACHINE_IN_USE")
    expect(await hello(paired.process("restarted"))).toBe("200 undefined")
  })

  it("learns of a machine again at each hello", async () => {
    const relay = await start()
    const machine = await relay.pair("old")
    await machine.ok("POST", "/v1/hello", {
      ...machine.profile,
      machine_name: "new",
      caps: { node: "v24.1.0" },
      labels: ["gpu"],
    })
    expect(await relay.devices()).toMatchObject([
      { machine_id: machine.id, machine_name: "new", caps: { node: "v24.1.0" }, labels: ["gpu"] },
    ])
  })

  it("cuts a revoked machine off and reports its lease as lost", async () => {
    const relay = await start()
    const [kept, stolen] = [await relay.join("kept"), await relay.join("stolen")]
    const { task_id } = await relay.submit()
    await kept.work()
    const offer = await stolen.offer()
    expect(await relay.ok("POST", "/v1/revoke", { machine: "STOLEN" })).toEqual({
      machine_id: stolen.id,
      machine_name: "stolen",
    })
    await stolen.stream.ended
    expect(await refused(stolen.call("POST", "/v1/result", stolen.envelope(offer)))).toBe("401 UNAUTHORIZED")
    expect((await relay.verdict(task_id)).aggregate).toMatchObject({ status: "partial", reason: "lost" })
    expect(await refused(relay.call("POST", "/v1/revoke", { machine: "stolen" }))).toBe("404 NOT_FOUND")
    await relay.pair("back", { machine_id: stolen.id })
  })
}
