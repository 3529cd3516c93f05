import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import { HttpServerRequest } from "effect/http/HttpServerRequest"
import * as HttpApiBuilder from "effect/http-api/HttpApiBuilder"
import * as HttpApiSecurity from "effect/http-api/HttpApiSecurity"
import * as Redacted from "effect/Redacted"
import { validationErrors } from "../../../../domain/fleet/relay/validationErrors.ts"
import { CallingDevice, INSTANCE_HEADER } from "../../../../domain/fleet/wire/auth.ts"
import { refusal } from "../../../../domain/fleet/wire/errors.ts"
import { RelayApi } from "../../../../domain/fleet/wire/RelayApi.ts"
import { DeviceStore } from "../../../../services/fleet/relay/DeviceStore.ts"
import { DeviceStreams } from "../../../../services/fleet/relay/DeviceStreams.ts"
import { Durability } from "../../../../services/fleet/relay/Durability.ts"
import { Peers } from "../../../../services/fleet/relay/Peers.ts"
import { RelayConfig } from "../../../../services/fleet/relay/RelayConfig.ts"
import { Runs } from "../../../../services/fleet/relay/Runs.ts"
import { eventStream, stamp } from "./sse.ts"

const IN_USE =
  "Another agent is using this machine's identity, so this one gets no work. If this is a copy of another machine, " +
  "delete device.json in its state folder and pair it under a name of its own. If the other is gone, start this one again."
const COPY_SEEN =
  "A second agent tried to connect with this machine's identity, and was refused. It is probably a copy of this " +
  "machine or of its state folder, and needs to be paired by itself."

export const DeviceRoutes = HttpApiBuilder.group(
  RelayApi,
  "device",
  Effect.fnUntraced(function* (handlers) {
    const [devices, streams, runs] = yield* Effect.all([DeviceStore, DeviceStreams, Runs])
    const { flush } = yield* Durability
    const { nextSeq, heartbeatMs } = yield* RelayConfig
    const peers = yield* Peers
    // A job's requests come in bursts, and one look at the store covers a burst.
    const lastGranted = new Map<string, { readonly instance: string; readonly at: number }>()

    /** The caller's machine, once it is sure that the request names no other and that no other process speaks for it. */
    const speakingFor = Effect.fnUntraced(function* (claimed?: string) {
      const machineId = yield* CallingDevice
      if ((claimed ?? machineId) !== machineId) {
        return yield* refusal(
          "FORBIDDEN",
          `This token belongs to the machine ${machineId} and cannot speak for ${claimed}.`,
        )
      }
      const instance = (yield* HttpServerRequest).headers[INSTANCE_HEADER]?.slice(0, 100) ?? ""
      const [now, last] = [yield* Clock.currentTimeMillis, lastGranted.get(machineId)]
      if (last?.instance === instance && Math.abs(now - last.at) < heartbeatMs / 10) return machineId
      const claim = yield* devices.claim(machineId, instance, now)
      if (claim === "granted") {
        lastGranted.set(machineId, { instance, at: now })
        return machineId
      }
      if (claim === "first refusal") {
        streams.notify(machineId, COPY_SEEN)
        yield* peers.tell({ kind: "notice", machineId, message: COPY_SEEN })
      }
      return yield* refusal("MACHINE_IN_USE", IN_USE)
    })

    // Presence is judged over several heartbeats, so one write covers a tenth of one.
    const busyWrittenAt = new Map<string, number>()
    const seen = Effect.fnUntraced(function* (machineId: string, busy: boolean) {
      const now = yield* Clock.currentTimeMillis
      if (Math.abs(now - (busyWrittenAt.get(machineId) ?? 0)) < heartbeatMs / 10) return
      yield* devices.seen(machineId, now, busy)
      if (busy) busyWrittenAt.set(machineId, now)
    })

    return handlers.handleAll({
      hello: Effect.fnUntraced(function* ({ payload }) {
        yield* devices.updateProfile(yield* speakingFor(), () => payload)
        return { ...stamp(), heartbeat_ms: heartbeatMs }
      }),

      stream: Effect.fnUntraced(function* ({ query }) {
        const machineId = yield* speakingFor(query.machine_id)
        const events = yield* streams.open(
          machineId,
          Redacted.value(yield* HttpApiBuilder.securityDecode(HttpApiSecurity.bearer)),
        )
        yield* runs.redeliver(machineId)
        return eventStream(events, nextSeq)
      }),

      heartbeat: Effect.fnUntraced(function* ({ payload }) {
        const machineId = yield* speakingFor(payload.machine_id)
        yield* seen(machineId, payload.task_id !== undefined)
        return payload.task_id === undefined
          ? { lease_until: null, cancel: false }
          : yield* runs.heartbeat(machineId, payload.task_id, payload)
      }),

      output: ({ payload }) =>
        Effect.as(
          Effect.flatMap(speakingFor(), (machineId) => runs.output(machineId, payload)),
          { ok: true },
        ),

      result: Effect.fnUntraced(function* ({ payload, request }) {
        const machineId = yield* speakingFor(payload.machine_id)
        const errors = validationErrors(payload, yield* Effect.orDie(request.json))
        const { sync_has, sync_trees } = payload
        // Before the verdict goes out: the next dispatch may follow it at once.
        const held = { ...(sync_has && { sync_has }), ...(sync_trees && { sync_trees }) }
        if (sync_has || sync_trees) yield* devices.updateProfile(machineId, (profile) => ({ ...profile, ...held }))
        yield* seen(machineId, true)
        const fate = yield* Effect.tap(runs.report(machineId, payload, errors), flush)
        return { task_id: payload.task_id, seq: nextSeq(), ...fate }
      }),
    })
  }),
)
