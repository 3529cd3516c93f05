// What depends on the passing of days, straight on the stores and on a test clock.
import { expect, it } from "@effect/vitest"
import { Effect, Layer, Result, Stream } from "effect"
import { SqlClient } from "effect/sql/SqlClient"
import { TestClock } from "effect/testing"
import { acceptTask } from "../../../src/domain/fleet/relay/acceptTask.ts"
import { judge } from "../../../src/domain/fleet/verdict/judge.ts"
import { RelayConfigLive } from "../../../src/layers/fleet/relay/RelayConfigLive.ts"
import { migrate } from "../../../src/layers/fleet/relay/store/migrations.ts"
import { StoresLive } from "../../../src/layers/fleet/relay/store/StoresLive.ts"
import { BlobStore } from "../../../src/services/fleet/relay/BlobStore.ts"
import { DeviceStore } from "../../../src/services/fleet/relay/DeviceStore.ts"
import { RunStore } from "../../../src/services/fleet/relay/RunStore.ts"
import { EXTENDED, Machine, sha256 } from "./wire.ts"

const HOUR = 3_600_000

const addRun = Effect.fnUntraced(function* (task_id, finishedAt) {
  const store = yield* RunStore
  const task = Result.getOrThrow(acceptTask({ task_id, command_argv: ["x"] }, 0))
  yield* store.create({ task, workers: [], absent: [], weights: null }, [])
  if (finishedAt === undefined) return
  const run = { ...(yield* store.view(task_id)).run, finished_at: new Date(finishedAt).toISOString() }
  yield* store.finish(run, judge(run, run.finished_at))
})

const addBlob = (text, taskId) =>
  BlobStore.use((blobs) =>
    blobs.put(sha256(text), Stream.make(Buffer.from(text)), taskId && { taskId, machineId: "m" }),
  )
const keptOf = (...texts) =>
  BlobStore.use((blobs) => Effect.filter(texts, (text) => Effect.isSuccess(blobs.get(sha256(text), null))))

export const storeSuite = (newDatabase) => {
  const test = (title, body, options) =>
    it.effect(title, () =>
      Effect.provide(Effect.gen(body), Layer.provide(StoresLive, RelayConfigLive({ ...newDatabase(), ...options }))),
    )

  test("refuses a code after a day, and holds no code or token in clear", function* () {
    const [devices, sql] = yield* Effect.all([DeviceStore, SqlClient])
    const [used, spare] = [yield* devices.addCode(0), yield* devices.addCode(0)]
    const pair = ({ code }, now) => devices.pair({ ...new Machine("", "m").profile, pairing_code: code }, now)
    const token = yield* pair(used, 23 * HOUR)
    expect((yield* Effect.flip(pair(spare, 25 * HOUR))).code).toBe("PAIRING_EXPIRED")
    const stored = JSON.stringify([yield* sql`SELECT * FROM devices`, yield* sql`SELECT * FROM pairing_codes`])
    expect([token, spare.code, sha256(token), sha256(spare.code)].map((text) => stored.includes(text))).toEqual([
      false,
      false,
      true,
      true,
    ])
  })

  test("takes a machine that has gone silent behind an open stream for offline", function* () {
    const devices = yield* DeviceStore
    const { profile, id } = new Machine("", "laptop", EXTENDED)
    yield* devices.pair({ ...profile, pairing_code: (yield* devices.addCode(0)).code }, 0)
    yield* devices.seen(id, 0, false)
    yield* devices.setStreams(new Map([[id, 1]]), 0)
    expect(yield* devices.list(20_000)).toMatchObject([{ online: true }])
    expect(yield* devices.list(30_000)).toMatchObject([{ online: false, streams: 1 }])
  })

  test("lets an agent back in after a power cut, once its old stream has been silent", function* () {
    const devices = yield* DeviceStore
    const { profile, id } = new Machine("", "laptop", EXTENDED)
    yield* devices.pair({ ...profile, pairing_code: (yield* devices.addCode(0)).code }, 0)
    expect(yield* devices.claim(id, "before", 0)).toBe("granted")
    yield* devices.seen(id, 0, false)
    yield* devices.setStreams(new Map([[id, 1]]), 0)
    const claims = yield* Effect.forEach([10_000, 20_000, 30_000], (now) => devices.claim(id, "after", now))
    expect(claims).toEqual(["first refusal", "refused", "granted"])
  })

  test("prunes runs by age and number with their blobs, and never one that has no verdict", function* () {
    const [store, blobs, sql] = yield* Effect.all([RunStore, BlobStore, SqlClient])
    const left = Effect.map(store.history({}), (runs) => runs.map((run) => run.task_id))
    for (const [id, finishedAt] of [["open"], ["old", 1], ["newer", 5], ["newest", 6]]) yield* addRun(id, finishedAt)
    for (const [text, taskId] of [["of old", "old"], ["shared", "old"], ["shared", "newest"], ["stray"]])
      yield* addBlob(text, taskId)
    yield* store.prune({ before: 2, keep: 10 })
    expect(yield* left).toEqual(["newest", "newer", "open"])
    yield* store.prune({ before: 2, keep: 1 })
    expect(yield* left).toEqual(["newest", "open"])
    yield* blobs.prune(1000)
    expect(yield* keptOf("of old", "shared", "stray")).toHaveLength(3)
    yield* blobs.prune(HOUR)
    expect(yield* keptOf("of old", "shared", "stray")).toEqual(["shared"])
    expect(yield* sql`SELECT number FROM blob_chunks`).toHaveLength(1)
  })

  test(
    "makes room by dropping the oldest blob of a finished run",
    function* () {
      yield* addRun("open")
      yield* addRun("over", 1)
      for (const [text, taskId] of [["aaaa", "open"], ["bbbb", "over"], ["cccc", "over"], ["dddd"]]) {
        yield* addBlob(text, taskId)
        yield* TestClock.setTime((text.charCodeAt(0) - 96) * HOUR)
      }
      expect(yield* keptOf("aaaa", "bbbb", "cccc", "dddd")).toEqual(["aaaa", "cccc", "dddd"])
    },
    { maxStorageBytes: 12 },
  )

  test("loses no update under the run's lock, and keeps nothing of one that fails", function* () {
    const store = yield* RunStore
    yield* addRun("T")
    const bump = ({ version }) =>
      Effect.andThen(Effect.yieldNow, store.save("T", { version: version + 1, cancelled: false }, []))
    yield* Effect.all(
      Array.from({ length: 20 }, () => store.locked("T", bump)),
      { concurrency: "unbounded" },
    )
    yield* Effect.ignore(store.locked("T", (state) => Effect.andThen(bump(state), store.plan("unknown"))))
    expect((yield* store.locked("T", Effect.succeed)).version).toBe(21)
  })

  test("migrates twice without harm, and refuses the format of a later release", function* () {
    yield* migrate
    yield* SqlClient.use((sql) => sql`INSERT INTO farhand_format VALUES (999)`)
    expect((yield* Effect.flip(migrate)).message).toMatch(/format 999.*Upgrade Farhand/)
  })
}
