import { setTimeout as sleep } from "node:timers/promises"
import { afterAll, beforeAll, expect, it, onTestFinished } from "vitest"
import { embeddedRelay, refused, relayProcess } from "../../relay/support/relay.ts"
import { EXTENDED, Machine, sha256 } from "../../relay/support/wire.ts"
import { scratchFolder } from "../../support/core.ts"
import { startPgBouncer, startPostgres, startProxy } from "../support/index.ts"

const operatorToken = "one-token-for-all"

let postgres
beforeAll(async () => void (postgres = await startPostgres()))
afterAll(() => postgres.stop())

const embedded = async (database, options) => {
  const relay = await embeddedRelay({ database, operatorToken, ...options })
  onTestFinished(relay.stop)
  return relay
}

const pooled = async (mode) => {
  const pooler = await startPgBouncer(postgres.port, mode)
  onTestFinished(pooler[Symbol.asyncDispose])
  return postgres.createDatabase().replace(`:${postgres.port}/`, `:${pooler.port}/`)
}

it.each(["directly", "through PgBouncer"])("lets two relays that start at once act as one, %s", async (way) => {
  const database = way === "directly" ? postgres.createDatabase() : await pooled("session")
  const [one, two] = await Promise.all([embedded(database), embedded(database)])
  const machine = await two.join("m", EXTENDED)
  expect(await one.devices()).toMatchObject([{ online: true }])

  const { task_id } = await one.submit()
  const watcher = await one.watch(task_id, "?output=true")
  const offer = await machine.offer()
  const text = `${"\u0001😀".repeat(5000)}\n`
  await machine.ok("POST", "/v1/output", { task_id, index: 0, chunks: [{ stream: "stdout", text }] })
  await machine.ok("PUT", `/v1/blobs/${sha256("artifact")}?task_id=${task_id}`, "artifact")
  const twin = Object.assign(new Machine(one.url, "m", machine.profile), { token: machine.token })
  const replies = await Promise.all([machine, twin, machine, twin].map((through) => through.report(offer)))
  expect(replies.filter(({ deduped }) => !deduped)).toHaveLength(1)
  expect((await watcher.next("finished")).aggregate).toEqual((await two.verdict(task_id)).aggregate)
  expect(await one.ok("GET", `/v1/blobs/${sha256("artifact")}`)).toBe("artifact")

  await one.submit({ task_id: "printing" })
  const reader = await one.watch("printing", "?output=true")
  await machine.ok("POST", "/v1/output", { task_id: "printing", index: 0, chunks: [{ stream: "stdout", text }] })
  await expect
    .poll(() =>
      reader
        .of("output")
        .map((event) => event.text)
        .join(""),
    )
    .toBe(text)
  await one.ok("POST", "/v1/tasks/printing/cancel")
  expect(await machine.stream.next("task.cancel")).toMatchObject({ task_id: "printing" })
  await one.ok("POST", "/v1/revoke", { machine: "m" })
  await machine.stream.ended
})

it("refuses to start behind a pooler that would lose its notifications", async () => {
  await expect(embeddedRelay({ database: await pooled("transaction") })).rejects.toThrow("pool_mode = session")
})

it("refuses to start with an operator token that the others do not share, or without its database", async () => {
  const database = postgres.createDatabase()
  await embedded(database)
  await expect(embeddedRelay({ database })).rejects.toThrow("same W2M_OPERATOR_TOKEN")
  const error = await embeddedRelay({
    database: database.replace("postgres@", "postgres:hunter2@").replace(/\w+$/, "absent"),
  }).catch((error) => error)
  expect(error.message).toMatch(/PostgreSQL failed.*"absent" does not exist/)
  expect(error.message).not.toContain("hunter2")
})

it("loses nothing when one of two relays is killed in the middle of a queue", async () => {
  const flags = ["--database", postgres.createDatabase(), "--operator-token", operatorToken]
  const relays = await Promise.all([1, 2].map(() => relayProcess(scratchFolder(), flags)))
  for (const relay of relays) onTestFinished(() => relay.stop())
  const [doomed, survivor] = relays
  const ran = []
  const seen = new Set()

  // As an agent does: it runs a lease once, and posts the result until some relay takes it.
  const work = async (offer, machine) => {
    if (offer.type !== "task.offer" || seen.size === seen.add(offer.dedupe_key).size) return
    ran.push(...offer.items)
    if (ran.length === 60) void doomed.stop("SIGKILL")
    while (
      !(await machine
        .beat(offer)
        .then(() => machine.report(offer))
        .catch(() => false))
    )
      await sleep(20)
  }
  for (const [n, relay] of [doomed, survivor, doomed, survivor].entries()) {
    const machine = await relay.join(`m${n}`, { ...EXTENDED, slots: 3 }, work)
    if (relay === doomed)
      void machine.stream.ended.then(() => Object.assign(machine, { url: survivor.url }).attach(work))
  }

  const items = Array.from({ length: 200 }, (_, n) => `t${n}`)
  const { task_id } = await doomed.submit({ command_argv: ["test", "{items}"], items, batch_size: 1 })
  const { run, aggregate } = await survivor.verdict(task_id)
  expect(aggregate).toMatchObject({ status: "consistent", counts: { ok: 200, expired: 0 } })
  expect(ran.toSorted()).toEqual(items.toSorted())
  expect(run.leases).toHaveLength(200)
})

it("answers 503 while its database is away, then catches up with what it missed", async () => {
  const database = postgres.createDatabase()
  const proxy = await startProxy(postgres.port)
  onTestFinished(() => proxy.close())
  const [direct, cutOff] = [
    await embedded(database),
    await embedded(database.replace(`:${postgres.port}`, `:${proxy.port}`)),
  ]
  const [machine, revoked] = [await cutOff.join("m"), await cutOff.join("revoked")]
  const cutting = setInterval(() => proxy.drop(), 1)
  onTestFinished(() => clearInterval(cutting))
  await expect.poll(() => refused(cutOff.call("GET", "/healthz"))).toBe("503 STORE_UNAVAILABLE")
  await direct.ok("POST", "/v1/revoke", { machine: "revoked" })
  const { task_id } = await direct.submit()
  clearInterval(cutting)

  const offer = await machine.offer()
  await expect.poll(() => machine.report(offer)).toMatchObject({ task_id })
  expect((await direct.verdict(task_id)).aggregate.status).toBe("consistent")
  await revoked.stream.ended
})
