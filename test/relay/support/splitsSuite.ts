import { expect, it } from "vitest"
import { EXTENDED } from "./wire.ts"

const QUEUE = { command_argv: ["test", "{items}"] }
const REFUSAL = { status: "refused", refusal_reason: "COMMAND_NOT_ALLOWED", exit_code: null }

/** Answers each offer at once. The verdict, and so the test's end, may come before the relay's reply. */
const worker = (relay, name, resultOf = () => ({}), profile = {}) =>
  relay.join(
    name,
    { ...EXTENDED, ...profile },
    (event, machine) => event.type === "task.offer" && machine.report(event, resultOf(event)).catch(() => {}),
  )

const counted = ({ leases }) => leases.filter((lease) => !lease.superseded)
const slices = (run) =>
  counted(run)
    .map(({ machine_name, index }) => `${index} ${machine_name}`)
    .toSorted()

export const splitsSuite = (start) => {
  it("runs every slice when there are fewer machines, and spares a machine when there are more", async () => {
    const relay = await start()
    for (const name of ["a", "b"]) await worker(relay, name)
    const many = await relay.verdict((await relay.submit({ mode: "split", index_total: 5 })).task_id)
    expect([many.aggregate.status, ...slices(many.run)]).toEqual(["consistent", "0 a", "1 b", "2 a", "3 b", "4 a"])
    const few = await relay.verdict((await relay.submit({ mode: "split", index_total: 1 })).task_id)
    expect(few.run.absent).toMatchObject([{ machine_name: "b", reason: "not_needed" }])
  })

  it("hands the slices of a refusing machine on, unless the caller placed them", async () => {
    const relay = await start()
    await worker(relay, "no", () => REFUSAL)
    await worker(relay, "yes")
    await worker(relay, "mac", undefined, { platform: { os: "macos" } })
    const shared = await relay.verdict(
      (await relay.submit({ mode: "split", index_total: 3, requirements: { platform: ["linux"] } })).task_id,
    )
    expect([shared.aggregate.status, ...slices(shared.run)]).toEqual(["consistent", "0 yes", "1 yes", "2 yes"])
    const placed = await relay.verdict((await relay.submit({ assignments: { no: [1], yes: [0, 2] } })).task_id)
    expect([placed.aggregate.status, ...slices(placed.run)]).toEqual(["partial", "0 yes", "1 no", "2 yes"])
  })

  it("runs a slice that may have run a second time only with halt now", async () => {
    const relay = await start()
    await worker(relay, "restarted", () => ({ status: "lost", exit_code: null }))
    await worker(relay, "steady")
    const run = async (halt) => relay.verdict((await relay.submit({ mode: "split", index_total: 2, halt })).task_id)
    expect((await run("never")).aggregate).toMatchObject({ status: "partial", reason: "lost", missing: ["slice 0"] })
    expect(counted((await run("now")).run)).toMatchObject([
      { index: 1, attempt: 1 },
      { machine_name: "steady", index: 0, attempt: 2 },
    ])
  })

  it("gives each item one result, and a lost machine's items to the others", async () => {
    const relay = await start()
    const lost = await relay.join("lost", { ...EXTENDED, slots: 3 })
    await worker(relay, "steady", undefined, { slots: 2 })
    const items = Array.from({ length: 30 }, (_, n) => `t${n}`)
    const { task_id } = await relay.submit({ ...QUEUE, items })
    const held = [await lost.offer(), await lost.offer(), await lost.offer()]
    await lost.report(held[0], { status: "lost", exit_code: null })
    await lost.report(held[1])
    await relay.ok("POST", "/v1/revoke", { machine: "lost" })
    const { run, aggregate } = await relay.verdict(task_id)
    expect(aggregate.status).toBe("consistent")
    expect(
      counted(run)
        .flatMap((lease) => lease.items)
        .toSorted(),
    ).toEqual(items.toSorted())
    expect(run.leases.filter((lease) => lease.machine_name === "lost").map((lease) => lease.state)).toEqual([
      "expired",
      "done",
      "expired",
    ])
  })

  it("starts no empty batch, and starts with the item that took longest before", async () => {
    const relay = await start()
    const durations = { short: 10, middle: 200, long: 900 }
    for (const name of ["a", "b"]) await worker(relay, name, ({ items }) => ({ duration_ms: durations[items[0]] }))
    const batches = async (task) =>
      (await relay.verdict((await relay.submit({ ...QUEUE, ...task })).task_id)).run.leases.map((lease) => lease.items)
    const onA = { items: Object.keys(durations), target_machines: ["a"] }
    expect(await batches(onA)).toEqual([["short"], ["middle"], ["long"]])
    expect(await batches(onA)).toEqual([["long"], ["middle"], ["short"]])
    expect(await batches({ items: ["short"] })).toEqual([["short"]])
  })
}
