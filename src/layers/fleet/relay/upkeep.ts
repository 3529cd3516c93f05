import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import * as Schedule from "effect/Schedule"
import { PING_MS } from "../../../domain/fleet/wire/basics.ts"
import { BlobStore } from "../../../services/fleet/relay/BlobStore.ts"
import { DeviceStore } from "../../../services/fleet/relay/DeviceStore.ts"
import { DeviceStreams } from "../../../services/fleet/relay/DeviceStreams.ts"
import { RelayConfig } from "../../../services/fleet/relay/RelayConfig.ts"
import { Runs } from "../../../services/fleet/relay/Runs.ts"
import { RunStore, type Step } from "../../../services/fleet/relay/RunStore.ts"

const PRUNE_EVERY_MS = 5 * 60_000
const DAY_MS = 24 * 3_600_000

/** A refusal here is the store's, which has logged it. */
const every = (ms: number, job: Step) =>
  Effect.forkScoped(Effect.repeat(Effect.ignoreCause(Effect.ignore(job), { log: true }), Schedule.spaced(ms)))

/** What a relay does without being asked. */
export const Upkeep = Layer.effectDiscard(
  Effect.gen(function* () {
    const [runs, streams, store, devices, blobs] = yield* Effect.all([
      Runs,
      DeviceStreams,
      RunStore,
      DeviceStore,
      BlobStore,
    ])
    const { heartbeatMs, sweepMs, keepDays, keepRuns } = yield* RelayConfig
    yield* every(sweepMs, runs.sweep)
    yield* every(sweepMs, blobs.dropSpentPacks)
    yield* every(Math.min(heartbeatMs, PING_MS), streams.keepAlive)
    yield* every(
      PRUNE_EVERY_MS,
      Effect.gen(function* () {
        const now = yield* Clock.currentTimeMillis
        yield* store.prune({ before: now - keepDays * DAY_MS, keep: keepRuns })
        yield* blobs.prune(now)
        yield* devices.prune(now)
      }),
    )
  }),
)
