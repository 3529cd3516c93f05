import type * as Cause from "effect/Cause"
import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import * as Queue from "effect/Queue"
import * as Semaphore from "effect/Semaphore"
import * as Stream from "effect/Stream"
import { offerOf } from "../../../domain/fleet/relay/views.ts"
import { PROTOCOL_VERSION } from "../../../domain/fleet/wire/basics.ts"
import type { DeviceEvent } from "../../../domain/fleet/wire/events.ts"
import { DeviceStore } from "../../../services/fleet/relay/DeviceStore.ts"
import { DeviceStreams } from "../../../services/fleet/relay/DeviceStreams.ts"
import { RelayConfig } from "../../../services/fleet/relay/RelayConfig.ts"
import { withSpans } from "./withSpans.ts"

interface Link {
  readonly token: string
  readonly events: Queue.Queue<DeviceEvent, Cause.Done>
  /** The leases, still waiting to start, whose offer went down this stream. */
  readonly offered: Set<string>
}

export const DeviceStreamsLive = Layer.effect(
  DeviceStreams,
  Effect.gen(function* () {
    const devices = yield* DeviceStore
    const { relayId, heartbeatMs } = yield* RelayConfig
    /** Oldest first. */
    const links = new Map<string, ReadonlyArray<Link>>()
    const linksOf = (machineId: string) => links.get(machineId) ?? []
    // Counts are read and written in one turn, or an old count could overwrite a newer one.
    const inTurn = Semaphore.makeUnsafe(1).withPermit

    const record = (machineId: string) =>
      inTurn(
        Effect.flatMap(Clock.currentTimeMillis, (now) =>
          devices.setStreams(new Map([[machineId, linksOf(machineId).length]]), now),
        ),
      )

    const drop = (machineId: string, link: Link) =>
      Effect.suspend(() => {
        const others = linksOf(machineId).filter((other) => other !== link)
        if (others.length > 0) links.set(machineId, others)
        else links.delete(machineId)
        Queue.endUnsafe(link.events)
        return Effect.ignore(record(machineId))
      })

    const send = (machineId: string, event: DeviceEvent) => {
      for (const link of linksOf(machineId)) Queue.offerUnsafe(link.events, event)
    }

    return DeviceStreams.of({
      count: () => [...links.values()].flat().length,

      open: Effect.fnUntraced(function* (machineId, token) {
        const link: Link = { token, events: yield* Queue.make<DeviceEvent, Cause.Done>(), offered: new Set() }
        const ready = {
          protocol_version: PROTOCOL_VERSION,
          machine_id: machineId,
          relay_id: relayId,
          heartbeat_ms: heartbeatMs,
        }
        Queue.offerUnsafe(link.events, { type: "ready", ...ready })
        yield* Effect.acquireRelease(
          Effect.sync(() => links.set(machineId, [...linksOf(machineId), link])),
          () => drop(machineId, link),
        )
        yield* devices.seen(machineId, yield* Clock.currentTimeMillis, false)
        yield* record(machineId)
        return Stream.fromQueue(link.events)
      }),

      deliver: (task, lease, cancelled) => {
        const key = `${task.task_id} ${lease.number}`
        // Only the newest stream: an older one is dead, or is a second agent that would run the command again.
        const newest = linksOf(lease.machine_id).at(-1)
        if (lease.state !== "offered") {
          for (const link of linksOf(lease.machine_id)) link.offered.delete(key)
          const mayBeRunning = lease.outcome === undefined && !lease.reported_late && lease.state !== "refused"
          if (cancelled && mayBeRunning) {
            send(lease.machine_id, { type: "task.cancel", task_id: task.task_id, reason: "CANCELLED" })
          }
        } else if (newest && !newest.offered.has(key)) {
          newest.offered.add(key)
          Queue.offerUnsafe(newest.events, { type: "task.offer", ...offerOf(task, lease) })
        }
      },

      notify: (machineId, message) => send(machineId, { type: "notice", message }),

      recheck: Effect.fnUntraced(function* (only) {
        for (const machineId of only === undefined ? links.keys() : [only]) {
          for (const link of linksOf(machineId)) {
            if ((yield* devices.machineOfToken(link.token)) !== machineId) yield* drop(machineId, link)
          }
        }
      }),

      keepAlive: inTurn(
        Effect.flatMap(Clock.currentTimeMillis, (now) => {
          for (const machineId of links.keys()) send(machineId, { type: "ping" })
          return devices.renewStreams(new Map([...links].map(([machineId, held]) => [machineId, held.length])), now)
        }),
      ),
    })
  }).pipe(Effect.flatMap(withSpans("DeviceStreams"))),
)
