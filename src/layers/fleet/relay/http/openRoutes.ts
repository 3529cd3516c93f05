import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import type { HttpServerRequest } from "effect/http/HttpServerRequest"
import * as HttpApiBuilder from "effect/http-api/HttpApiBuilder"
import * as Option from "effect/Option"
import * as Semaphore from "effect/Semaphore"
import { RELAY_REVISION } from "../../../../domain/fleet/wire/basics.ts"
import { refusal } from "../../../../domain/fleet/wire/errors.ts"
import type { PairRequest } from "../../../../domain/fleet/wire/messages.ts"
import { RelayApi } from "../../../../domain/fleet/wire/RelayApi.ts"
import { DeviceStore } from "../../../../services/fleet/relay/DeviceStore.ts"
import { DeviceStreams } from "../../../../services/fleet/relay/DeviceStreams.ts"
import { Durability } from "../../../../services/fleet/relay/Durability.ts"
import { Peers } from "../../../../services/fleet/relay/Peers.ts"
import { RelayConfig } from "../../../../services/fleet/relay/RelayConfig.ts"
import { RunStore } from "../../../../services/fleet/relay/RunStore.ts"
import { stamp } from "./sse.ts"

const MINUTE_MS = 60_000

export const OpenRoutes = HttpApiBuilder.group(
  RelayApi,
  "open",
  Effect.fnUntraced(function* (handlers) {
    const [devices, runs, streams, peers] = yield* Effect.all([DeviceStore, RunStore, DeviceStreams, Peers])
    const { flush } = yield* Durability
    const { relayId, nextSeq, trustProxy, pairRateLimit, onPairingCode } = yield* RelayConfig
    const startedAt = yield* Clock.currentTimeMillis

    /** The last entry is the one that our own proxy added; a client can write the others. */
    const addressOf = ({ headers, remoteAddress }: HttpServerRequest) =>
      (trustProxy ? headers["x-forwarded-for"]?.split(",").at(-1)?.trim() : undefined) ??
      Option.getOrElse(remoteAddress, () => "")

    // Only wrong codes count, so that a whole office behind one address can pair at once.
    let misses = { since: 0, byAddress: new Map<string, number>() }
    const oneAtATime = Semaphore.makeUnsafe(1).withPermit

    const pair = Effect.fnUntraced(function* (payload: PairRequest, address: string) {
      const now = yield* Clock.currentTimeMillis
      if (now - misses.since >= MINUTE_MS) misses = { since: now, byAddress: new Map() }
      const missed = misses.byAddress.get(address) ?? 0
      if (pairRateLimit > 0 && missed >= pairRateLimit) {
        return yield* refusal("RATE_LIMITED", "Too many wrong pairing codes came from this address. Wait a minute.")
      }
      const device_token = yield* Effect.tapError(devices.pair(payload, now), ({ status }) =>
        Effect.sync(() => status === 400 && misses.byAddress.set(address, missed + 1)),
      )
      // The machine is paired by now, and must get its token whatever else fails.
      yield* Effect.ignore(streams.recheck(payload.machine_id))
      yield* peers.tell({ kind: "unpaired", machineId: payload.machine_id })
      if (onPairingCode) yield* Effect.ignore(Effect.map(devices.addCode(now), ({ code }) => onPairingCode(code)))
      return { ...stamp(), device_token }
    }, oneAtATime)

    return handlers.handleAll({
      pair: ({ payload, request }) => Effect.tap(pair(payload, addressOf(request)), Effect.ignore(flush)),

      health: Effect.fnUntraced(function* () {
        const now = yield* Clock.currentTimeMillis
        const [paired, stored] = yield* Effect.all([devices.counts(now), runs.counts])
        return {
          ...stamp(),
          ok: true,
          relay_id: relayId,
          revision: RELAY_REVISION,
          uptime_ms: now - startedAt,
          seq: nextSeq(),
          buffered_events: 0,
          devices: paired.devices,
          tasks: [...stored.runs.values()].reduce((total, count) => total + count, 0),
          results: stored.results,
          pairing_codes: paired.codes,
        }
      }),
    })
  }),
)
