import { randomBytes } from "node:crypto"
import { expect, it } from "vitest"
import { refused } from "./relay.ts"
import { sha256 } from "./wire.ts"

const SYNCING = { features: ["extended", "sync"] }

const put = (who, data, query = "", name = sha256(data)) => who.call("PUT", `/v1/blobs/${name}${query}`, data)
const get = (who, data) => who.call("GET", `/v1/blobs/${sha256(data)}`)
const storedBytes = async (relay) => Number(/^farhand_blob_bytes (\d+)$/m.exec(await relay.ok("GET", "/metrics"))[1])

export const blobsSuite = (start) => {
  it.each([0, 1, 1_500_000])("returns %i bytes as they were stored, and stores them once", async (size) => {
    const relay = await start()
    const data = randomBytes(size)
    for (const reply of await Promise.all([put(relay, data), put(relay, data)])) {
      expect(reply.body).toEqual({ sha256: sha256(data), bytes: size })
    }
    expect((await get(relay, data)).bytes.equals(data)).toBe(true)
    expect(await storedBytes(relay)).toBe(size)
  })

  it("keeps nothing of a blob that is too large, does not fit or has another hash", async () => {
    const relay = await start({ maxBlobBytes: 1000, maxStorageBytes: 1500 })
    const kept = randomBytes(900)
    await put(relay, kept)
    expect(await refused(put(relay, randomBytes(1001)))).toBe("413 FRAME_TOO_LARGE")
    expect(await refused(put(relay, randomBytes(900)))).toBe("507 STORAGE_FULL")
    expect(await refused(put(relay, randomBytes(10), "", sha256(kept)))).toBe("400 BAD_REQUEST")
    expect((await get(relay, kept)).bytes).toEqual(kept)
    expect(await storedBytes(relay)).toBe(900)
  })

  it("drops a pack when its run is over, unless another dispatcher has stored it for a run to come", async () => {
    const relay = await start({ heartbeatMs: 50 })
    const machine = await relay.join("m", SYNCING)
    const [shared, single] = [randomBytes(100), randomBytes(5_000_000)]
    const runWith = async (...packs) => {
      await relay.submit({ sync: { prefix: "", packs: { [machine.id]: packs.map(sha256) } } })
      await machine.work()
    }
    for (const pack of [shared, shared, single]) await put(relay, pack)
    await runWith(shared, single)
    await expect.poll(() => storedBytes(relay)).toBe(100)
    await machine.ok("POST", "/v1/heartbeat", {})
    await runWith(shared)
    await expect.poll(() => storedBytes(relay)).toBe(0)
  })

  it("gives each machine its own packs while the run lasts, and its own uploads", async () => {
    const relay = await start()
    const [a, b, outsider] = [
      await relay.join("a", SYNCING),
      await relay.join("b", SYNCING),
      await relay.join("outsider", SYNCING),
    ]
    const [forA, forB, artifact] = [randomBytes(50), randomBytes(50), randomBytes(50)]
    const task = { task_id: "T", sync: { prefix: "", packs: { [a.id]: [sha256(forA)], [b.id]: [sha256(forB)] } } }
    await put(relay, forA)
    await expect(relay.submit(task)).rejects.toThrow(`The sync pack ${sha256(forB)} is not on the relay`)
    await put(relay, forB)
    expect((await relay.submit(task)).leases).toHaveLength(2)
    const offer = await a.offer()
    expect(offer.sync).toEqual({ prefix: "", packs: [sha256(forA)] })

    expect(await refused(put(a, artifact))).toBe("403 FORBIDDEN")
    expect(await refused(put(outsider, artifact, "?task_id=T"))).toBe("404 NOT_FOUND")
    await put(a, artifact, "?task_id=T")
    const readable = (who) =>
      Promise.all([forA, forB, artifact].map(async (data) => (await get(who, data)).status === 200))
    expect(await Promise.all([a, b, outsider, relay].map(readable))).toEqual([
      [true, false, true],
      [false, true, false],
      [false, false, false],
      [true, true, true],
    ])

    await a.report(offer, { sync_has: ["a".repeat(40)] })
    await b.work()
    expect((await relay.devices())[0].sync_has).toEqual(["a".repeat(40)])
    expect(await readable(a)).toEqual([false, false, true])
    await relay.ok("POST", "/v1/revoke", { machine: "a" })
    expect(await readable(await relay.pair("heir", { machine_id: a.id }))).toEqual([false, false, false])
  })
}
