import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import * as HttpApiBuilder from "effect/http-api/HttpApiBuilder"
import * as HttpApiSecurity from "effect/http-api/HttpApiSecurity"
import * as Redacted from "effect/Redacted"
import * as Result from "effect/Result"
import { CallingDevice } from "../../../../domain/fleet/wire/auth.ts"
import type { Profile } from "../../../../domain/fleet/wire/device.ts"
import { type Envelope, missingKeys } from "../../../../domain/fleet/wire/envelope.ts"
import { refusal } from "../../../../domain/fleet/wire/errors.ts"
import { envelopeHash } from "../../../../domain/fleet/wire/hashes.ts"
import { RelayApi } from "../../../../domain/fleet/wire/RelayApi.ts"
import { DeviceStore } from "../../../../services/fleet/relay/DeviceStore.ts"
import { DeviceStreams } from "../../../../services/fleet/relay/DeviceStreams.ts"
import { Durability } from "../../../../services/fleet/relay/Durability.ts"
import { RelayConfig } from "../../../../services/fleet/relay/RelayConfig.ts"
import { Runs } from "../../../../services/fleet/relay/Runs.ts"
import { eventStream, stamp } from "./sse.ts"

/** The caller's id, once it is sure that the request names no other. */
const speakingFor = (claimed: string | undefined) =>
  Effect.filterOrFail(
    CallingDevice,
    (machineId) => (claimed ?? machineId) === machineId,
    (machineId) =>
      refusal("FORBIDDEN", `This token belongs to the machine ${machineId} and cannot speak for ${claimed}.`),
  )

/** The hash is of the envelope as it was sent, keys that we do not know included. */
const validationErrors = (envelope: Envelope, sent: unknown) => {
  const hash = Result.getOrUndefined(Result.try(() => envelopeHash(Object(sent))))
  const forged = envelope.envelope_sha256 !== undefined && envelope.envelope_sha256 !== hash
  return [...missingKeys(envelope), ...(forged ? ["envelope_sha256"] : [])]
}

export const DeviceRoutes = HttpApiBuilder.group(
  RelayApi,
  "device",
  Effect.fnUntraced(function* (handlers) {
    const [devices, streams, runs] = yield* Effect.all([DeviceStore, DeviceStreams, Runs])
    const { flush } = yield* Durability
    const { nextSeq, heartbeatMs } = yield* RelayConfig
    // A job's requests come in bursts. Presence is judged over several heartbeats, so one write covers a tenth of one.
    const busyWrittenAt = new Map<string, number>()
    const seen = Effect.fnUntraced(function* (machineId: string, busy: boolean) {
      const now = yield* Clock.currentTimeMillis
      if (Math.abs(now - (busyWrittenAt.get(machineId) ?? 0)) < heartbeatMs / 10) return
      yield* devices.seen(machineId, now, busy)
      if (busy) busyWrittenAt.set(machineId, now)
    })

    return handlers.handleAll({
      hello: Effect.fnUntraced(function* ({ payload }) {
        yield* devices.updateProfile(yield* CallingDevice, () => payload)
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
          CallingDevice.use((machineId) => runs.output(machineId, payload)),
          { ok: true },
        ),

      result: Effect.fnUntraced(function* ({ payload, request }) {
        const machineId = yield* speakingFor(payload.machine_id)
        const errors = validationErrors(payload, yield* Effect.orDie(request.json))
        const { sync_has, sync_trees }: Pick<Profile, "sync_has" | "sync_trees"> = payload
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
