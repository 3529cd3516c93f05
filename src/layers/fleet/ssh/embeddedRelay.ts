/**
 * A relay inside the dispatcher, with no port. Runs, timings and artifacts go into one database that every such relay
 * of this user shares. The machines are each relay's own, and are kept in memory.
 */
import { mkdirSync, rmSync } from "node:fs"
import { join } from "node:path"
import * as Clock from "effect/Clock"
import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import * as Record from "effect/Record"
import * as References from "effect/References"
import { RelayNotConfigured } from "../../../domain/fleet/dispatchErrors.ts"
import type { RunPlan } from "../../../domain/fleet/relay/stored.ts"
import { HEARTBEAT_MS } from "../../../domain/fleet/ssh/messages.ts"
import type { RelayRefusal } from "../../../domain/fleet/wire/errors.ts"
import { isOpen } from "../../../domain/fleet/wire/run.ts"
import { BlobStore } from "../../../services/fleet/relay/BlobStore.ts"
import { RelayConfig } from "../../../services/fleet/relay/RelayConfig.ts"
import { Runs } from "../../../services/fleet/relay/Runs.ts"
import { RunStore } from "../../../services/fleet/relay/RunStore.ts"
import { machineLock } from "../agent/machineLock.ts"
import { DeviceStreamsLive } from "../relay/DeviceStreamsLive.ts"
import { RelayConfigLive } from "../relay/RelayConfigLive.ts"
import { RunsLive } from "../relay/RunsLive.ts"
import { BlobStoreSql } from "../relay/store/BlobStoreSql.ts"
import { DeviceStoreSql } from "../relay/store/DeviceStoreSql.ts"
import { RunStoreSql } from "../relay/store/RunStoreSql.ts"
import { loadSqlite } from "../relay/store/StoresLive.ts"
import { databaseFile } from "./databaseFile.ts"

const DAY_MS = 24 * 3_600_000
const MAX_STORAGE_BYTES = 2 * 2 ** 30

const sqlite = (filename: string) =>
  Layer.unwrap(
    Effect.promise(async () => (await loadSqlite()).sqliteDatabase(filename, { shared: filename !== ":memory:" })),
  )

const cannotKeepRuns = ({ message }: { readonly message: string }) =>
  new RelayNotConfigured({ problem: `Runs over SSH cannot be kept on this machine. ${message}` })

/** A process opens it once: a second connection would wait for the first with the event loop held. */
export const openDatabase = Effect.fnUntraced(function* (home: string) {
  const folder = join(databaseFile(home), "..")
  yield* Effect.mapError(
    Effect.try(() => mkdirSync(folder, { recursive: true, mode: 0o700 })),
    ({ cause }) => cannotKeepRuns(cause as Error),
  )
  const services = yield* Layer.merge(RunStoreSql, BlobStoreSql).pipe(
    Layer.provideMerge(sqlite(databaseFile(home))),
    Layer.provideMerge(RelayConfigLive({ heartbeatMs: HEARTBEAT_MS, maxStorageBytes: MAX_STORAGE_BYTES })),
    Layer.fresh,
    Layer.build,
    Effect.mapError(cannotKeepRuns),
  )
  return { folder, services }
})
export type Database = Effect.Success<ReturnType<typeof openDatabase>>

/** Packs hold the user's source, and go from memory straight to the machines. */
const withoutPacks = ({ task, ...plan }: RunPlan): RunPlan => ({
  ...plan,
  task: task.sync ? { ...task, sync: { ...task.sync, packs: Record.map(task.sync.packs, () => []) } } : task,
})

export const embeddedRelay = Effect.fnUntraced(
  function* ({ folder, services: shared }: Database) {
    const store = Context.get(shared, RunStore)
    const own = RunStore.of({
      ...store,
      create: (plan, leases) => store.create(withoutPacks(plan), leases),
      // Other relays' runs are not this one's to sweep.
      unfinished: () => Effect.succeed([]),
    })
    const services = yield* RunsLive.pipe(
      Layer.provideMerge(DeviceStreamsLive),
      Layer.provideMerge(Layer.provide(DeviceStoreSql, sqlite(":memory:"))),
      Layer.provideMerge(Layer.succeedContext(Context.add(shared, RunStore, own))),
      Layer.fresh,
      Layer.build,
      Effect.mapError(cannotKeepRuns),
    )
    const runs = Context.get(services, Runs)

    /** Closes the leases of machines that are gone. A queue may hand their work on to another that is. */
    const lose = Effect.fnUntraced(function* (
      task_id: string,
      isGone: (machineId: string) => boolean,
      message: string,
    ): Effect.fn.Return<void, RelayRefusal> {
      const lost = (yield* store.leasesSince(task_id, 0)).filter((lease) => isOpen(lease) && isGone(lease.machine_id))
      for (const { machine_id, index, attempt } of lost) {
        yield* runs.report(machine_id, { task_id, machine_id, index, attempt, status: "lost", message }, [])
      }
      if (lost.length > 0) yield* lose(task_id, isGone, message)
    })

    /** Held by the process that a run's machines are connected to. */
    const holdRun = Effect.fnUntraced(function* (taskId: string) {
      const file = join(folder, `${taskId}.lock`)
      yield* Effect.mapError(machineLock(taskId, file), ({ cause }) => cannotKeepRuns(cause as Error))
      yield* Effect.addFinalizer(() => Effect.ignore(Effect.try(() => rmSync(file, { force: true }))))
    })

    /** Gives a verdict to the runs whose dispatcher was killed. */
    const closeAbandoned = Effect.gen(function* () {
      const message = "The farhand that started this run ended before it, and the agent ends with its SSH session."
      for (const taskId of yield* store.unfinished()) {
        // A run whose leases are all closed is judged by any change.
        const closing = Effect.andThen(
          lose(taskId, () => true, message),
          runs.awaitVerdict(taskId),
        )
        yield* Effect.ignore(Effect.scoped(Effect.andThen(holdRun(taskId), closing)))
      }
    })

    const prune = Effect.gen(function* () {
      const { keepDays, keepRuns } = Context.get(shared, RelayConfig)
      const now = yield* Clock.currentTimeMillis
      yield* store.prune({ before: now - keepDays * DAY_MS, keep: keepRuns })
      yield* Context.get(shared, BlobStore).prune(now)
    })

    return { services, store, lose, holdRun, closeAbandoned, prune }
  },
  Effect.provideService(References.TracerEnabled, false),
)
export type EmbeddedRelay = Effect.Success<ReturnType<typeof embeddedRelay>>
