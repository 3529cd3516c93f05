import { expect, it, onTestFinished, vi } from "vitest"
import { refused } from "./relay.ts"
import { ANCHORS, EXTENDED, sha256 } from "./wire.ts"

const NODE_TEST_HASH = "02bc02060745d32859c9a1354235d5411d77b2c7c11318d82d73e5ccab111d64"

export const runsSuite = (start) => {
  it("serves a W2M agent and dispatcher on their own routes", async () => {
    const relay = await start()
    const [a, b] = [await relay.join("a"), await relay.join("b")]
    const accepted = await relay.submit({
      cwd_rel: "./",
      created_by: "me",
      write_scope: [],
      compare_policy: { redact: [] },
      halt: "never",
    })
    const { task_id } = accepted
    expect(task_id).toMatch(/^[0-9A-HJKMNP-TV-Z]{26}$/)
    expect(accepted.leases).toMatchObject([a, b].map(({ id }) => ({ machine_id: id, index: 0, state: "offered" })))

    const offer = await a.offer()
    expect(offer).toEqual({
      type: "task.offer",
      seq: expect.any(Number),
      rabbit_time: expect.any(String),
      deadline: expect.any(String),
      machine_id: a.id,
      task_id,
      attempt: 1,
      mode: "replicate",
      index: 0,
      index_total: 1,
      command_argv: ["node", "--test"],
      cwd_rel: ".",
      write: false,
      write_scope: [],
      timeout_ms: 300_000,
      ...ANCHORS,
      requirements: {},
      compare_policy: {},
      secret_key: expect.stringMatching(/^[0-9a-f]{64}$/),
      command_hash: NODE_TEST_HASH,
      dedupe_key: sha256(`${task_id}|0|${NODE_TEST_HASH}|${ANCHORS.base_tree}`),
    })
    expect(await a.beat(offer, { progress: 90 })).toEqual({
      lease_until: expect.any(String),
      cancel: false,
      phase: "running",
      progress: 0.9,
    })
    expect(await a.report(offer, { untracked: Array(9000).fill("some/untracked/file") })).toMatchObject({
      deduped: false,
      task_id,
    })
    expect(await relay.ok("GET", `/v1/tasks/${task_id}`)).toMatchObject({
      protocol_version: 1,
      task: {
        created_by: "me",
        leases: [a.id, b.id],
        lease_states: { [a.id]: "done", [b.id]: "offered" },
        cancelled: false,
        degraded: false,
      },
      aggregate: { status: "pending", counts: { ok: 1, pending: 1 } },
    })
    await b.work({ a_later_key: { kept: "out of the way" } })
    expect(await relay.ok("GET", `/v1/tasks/${task_id}/report`)).toMatchObject({
      status: "consistent",
      counts: { ok: 2 },
    })
    expect(await relay.ok("GET", `/v1/tasks/${task_id}/report?format=md`)).toMatch(/^# .*consistent/i)
    expect(await relay.ok("GET", "/healthz")).toMatchObject({
      ok: true,
      protocol_version: 1,
      devices: 2,
      tasks: 1,
      results: 2,
    })
  })

  it("keeps a run that writes off a read-only machine, and off several machines when it must be alone", async () => {
    const relay = await start()
    await Promise.all([relay.join("open"), relay.join("locked", { caps: { writable: false } })])
    const reasons = async (task) =>
      (await relay.submit(task)).leases.map((lease) => lease.refusal_reason ?? "").toSorted()
    expect([await reasons({ write: true }), await reasons({})]).toEqual([
      ["", "READ_ONLY_MACHINE"],
      ["", ""],
    ])
    const alone = { write: true, require_exclusive_write: true }
    await expect(relay.submit(alone)).rejects.toThrow(/409.*WRITE_NOT_EXCLUSIVE/)
    expect(await reasons({ ...alone, target_machines: ["open"] })).toEqual([""])
  })

  it("takes for a placeholder just what an agent would fill in", async () => {
    const relay = await start()
    await relay.join("w2m")
    const reason = async (word, task) =>
      (await relay.submit({ command_argv: ["node", word], ...task })).leases[0].refusal_reason
    expect([await reason("const {total} = x"), await reason("`${index}`", { mode: "split" })]).toEqual([null, null])
    expect(await reason("--file={items}", { items: ["a"] })).toBe("AGENT_TOO_OLD")
  })

  it("counts a result once, however often and however differently it is sent", async () => {
    const relay = await start()
    const machine = await relay.join("m")
    const { task_id } = await relay.submit()
    const offer = await machine.offer()
    const replies = await Promise.all([1, 2, 3, 4].map(() => machine.report(offer)))
    expect(replies.filter(({ deduped }) => !deduped)).toHaveLength(1)
    const given = await relay.verdict(task_id)
    expect(await machine.report(offer, { status: "nonzero_exit", exit_code: 1 })).toMatchObject({ deduped: true })
    expect((await relay.view(task_id)).aggregate).toEqual(given.aggregate)
  })

  it("gives each of many machines that answer at once its own reply", async () => {
    const relay = await start()
    const machines = []
    for (let n = 0; n < 12; n++) machines.push(await relay.join(`m${n}`))
    const stranger = await relay.pair("stranger")
    const { task_id } = await relay.submit({ mode: "split", index_total: 12 })
    const offers = await Promise.all(machines.map((machine) => machine.offer()))
    const [intruding, ...beats] = await Promise.all([
      refused(stranger.call("POST", "/v1/heartbeat", { task_id })),
      ...machines.map((machine, at) => machine.beat(offers[at], { progress: at / 100 })),
    ])
    expect([intruding, beats.map(({ progress }) => progress)]).toEqual([
      "404 NOT_FOUND",
      machines.map((_, at) => at / 100),
    ])
    const replies = await Promise.all(machines.map((machine, at) => machine.report(offers[at])))
    expect(replies).toMatchObject(offers.map(({ dedupe_key }) => ({ dedupe_key, deduped: false })))
    expect((await relay.verdict(task_id)).aggregate).toMatchObject({ status: "consistent", counts: { ok: 12 } })
  })

  it("accepts a task id once, and says so even when nobody is online any more", async () => {
    const relay = await start()
    const machine = await relay.join("m")
    const submit = () => refused(relay.call("POST", "/v1/task", { task_id: "T1", command_argv: ["node", "--test"] }))
    expect((await Promise.all([submit(), submit()])).toSorted()).toEqual(["200 undefined", "409 TASK_EXISTS"])
    expect((await machine.offer()).dedupe_key).toBe("e32e55985d910df0e357e0a7c6388d3fdec39519ab53303c66d537c398845454")
    await relay.ok("POST", "/v1/revoke", { machine: "m" })
    expect(await submit()).toBe("409 TASK_EXISTS")
  })

  it("keeps an incomplete or altered envelope, and does not trust it", async () => {
    const relay = await start()
    const [a, b] = [await relay.join("a"), await relay.join("b")]
    const { task_id } = await relay.submit()
    await a.ok("POST", "/v1/result", { ...a.envelope(await a.offer(), { exit_code: 1 }), exit_code: 0 })
    await b.report(await b.offer(), { head_commit: undefined })
    const { run, aggregate } = await relay.verdict(task_id)
    expect(run.leases.map((lease) => lease.validation_errors)).toEqual([["envelope_sha256"], ["head_commit"]])
    expect(aggregate.status).toBe("unverifiable")
  })

  it("chooses machines by name, system and label, and refuses those that cannot do the task", async () => {
    const relay = await start()
    await relay.join("Win", { ...EXTENDED, platform: { os: "windows" }, labels: ["gpu"] })
    await relay.join("old", { caps: { node: "v18.0.0" }, labels: ["gpu", "big"] })
    const leased = async (task) =>
      (await relay.submit(task)).leases.map((lease) => `${lease.machine_name} ${lease.refusal_reason ?? lease.state}`)
    expect(await leased({ select: { machines: ["win"] } })).toEqual(["Win offered"])
    expect(await leased({ select: { os: ["win32"], labels: ["gpu"] } })).toEqual(["Win offered"])
    expect(await leased({ select: { labels: ["gpu", "big"] } })).toEqual(["old offered"])
    expect(await leased({ approved_machines: [(await relay.devices())[1].machine_id] })).toEqual(["old offered"])
    expect(await leased({ requirements: { toolchain: { node: ">=20", cargo: "1" } } })).toEqual([
      "Win offered",
      "old MISSING_NODE",
    ])
    expect(await leased({ requirements: { platform: ["linux"] } })).toEqual(["Win PLATFORM_MISMATCH", "old offered"])
    expect(await leased({ command_argv: ["test", "--shard={shard}"], mode: "split" })).toEqual([
      "old AGENT_TOO_OLD",
      "Win offered",
    ])
    const { task_id } = await relay.submit({ sync: { prefix: "", packs: {} } })
    expect((await relay.view(task_id)).aggregate.machines.map((row) => row.refusal_reason).toSorted()).toEqual([
      "AGENT_TOO_OLD",
      "SYNC_NOT_ACCEPTED",
    ])
  })

  it("offers again on a new stream what has not started, and never what may be running", async () => {
    const relay = await start()
    const machine = await relay.join("m")
    await relay.submit({ task_id: "started" })
    await relay.submit({ task_id: "waiting" })
    await machine.beat(await machine.offer())
    const old = machine.stream
    await old.next("task.offer")
    await machine.attach()
    await relay.submit({ task_id: "new" })
    expect([(await machine.offer()).task_id, (await machine.offer()).task_id]).toEqual(["waiting", "new"])
    expect(old.of("task.offer")).toHaveLength(2)
  })

  it("keeps a long command and the offer behind it alive, and loses a silent machine for good", async () => {
    // The relay's clock moves only after a heartbeat, so a busy machine cannot make one late.
    let now = Date.now()
    const clock = vi.spyOn(Date, "now").mockImplementation(() => now)
    onTestFinished(() => clock.mockRestore())
    const relay = await start({ heartbeatMs: 50, graceMs: 400 })
    const [busy, asleep] = [await relay.join("busy"), await relay.join("asleep")]
    await relay.submit({ task_id: "long", target_machines: ["busy"] })
    const long = await busy.offer()
    await relay.submit({ task_id: "behind" })
    const interrupted = await asleep.offer()
    await asleep.beat(interrupted)
    await expect
      .poll(async () => {
        await busy.beat(long)
        now += 50
        return (await relay.view("behind")).run.leases.map(({ state }) => state)
      })
      .toEqual(["offered", "expired"])
    await busy.report(long)
    await busy.work()
    expect((await relay.verdict("long")).aggregate.status).toBe("consistent")
    const { aggregate } = await relay.verdict("behind")
    expect(aggregate).toMatchObject({ status: "partial", reason: "lost" })

    expect(await asleep.beat(interrupted)).toMatchObject({ cancel: true })
    expect(await asleep.report(interrupted)).toMatchObject({ late: true, deduped: false })
    expect(await asleep.report(interrupted)).toMatchObject({ deduped: true })
    expect(await relay.view("behind")).toMatchObject({
      aggregate,
      run: { leases: [{}, { envelope: null, late_envelope: { status: "ok" } }] },
    })
  })

  it("cancels what waits at once, and what runs when its machine has stopped it", async () => {
    const relay = await start()
    const [running, waiting] = [await relay.join("running"), await relay.join("waiting")]
    const { task_id } = await relay.submit()
    const offer = await running.offer()
    await running.beat(offer)
    const reply = await relay.ok("POST", `/v1/tasks/${task_id}/cancel`)
    expect(reply).toMatchObject({ cancelled: true, leases: [{ state: "running" }, { state: "cancelled" }] })
    for (const machine of [running, waiting])
      expect(await machine.stream.next("task.cancel")).toMatchObject({ task_id })
    expect(await (await running.attach()).stream.next("task.cancel")).toMatchObject({ task_id })
    for (const machine of [running, waiting])
      expect(await machine.beat(offer)).toMatchObject({ cancel: true, reason: "CANCELLED" })
    expect((await relay.view(task_id)).aggregate).toBeNull()
    await running.report(offer, { status: "cancelled", exit_code: null })
    expect((await relay.verdict(task_id)).aggregate).toMatchObject({ status: "partial", cancelled: true })
  })

  it("pushes leases, output and the verdict to a watcher, also to one who comes late", async () => {
    const relay = await start()
    const machine = await relay.join("m", EXTENDED)
    const { task_id } = await relay.submit()
    const offer = await machine.offer()
    const print = (text) => machine.print(offer, text)
    await print("early\n")
    const [loud, quiet] = [await relay.watch(task_id, "?output=true"), await relay.watch(task_id)]
    expect(await relay.ok("GET", `/v1/tasks/${task_id}/run?wait_ms=1`)).toMatchObject({ aggregate: null })
    await machine.beat(offer)
    await print("late\0")
    await machine.report(offer, { stdout: "nul \0 stays" })
    await Promise.all([loud.ended, quiet.ended])
    const told = ({ events }) => events.map((event) => event.lease?.state ?? event.text ?? event.aggregate.status)
    expect(told(loud)).toEqual(["offered", "early\n", "running", "late\0", "done", "consistent"])
    expect(told(quiet)).toEqual(["offered", "running", "done", "consistent"])
    expect((await (await relay.watch(task_id)).next("finished")).aggregate.status).toBe("consistent")
    expect((await relay.view(task_id)).run.leases[0].envelope.stdout_head).toBe("nul \0 stays")
    expect(await relay.ok("POST", `/v1/tasks/${task_id}/cancel`)).toMatchObject({ cancelled: false })
  })

  it("lists runs newest first, by verdict and page", async () => {
    const relay = await start()
    const machine = await relay.join("m")
    for (const task_id of ["first", "second", "third"]) await relay.submit({ task_id })
    await machine.work({ status: "nonzero_exit", exit_code: 1 })
    await machine.work()
    const listed = async (query) =>
      (await relay.ok("GET", `/v1/tasks${query}`)).tasks.map((run) => `${run.task_id} ${run.status}`)
    expect(await listed("")).toEqual(["third pending", "second consistent", "first failed"])
    expect(await listed("?status=failed")).toEqual(["first failed"])
    expect(await listed("?before=third&limit=1")).toEqual(["second consistent"])
  })
}
