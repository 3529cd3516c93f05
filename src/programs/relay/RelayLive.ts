import { join } from "node:path"
import * as Clock from "effect/Clock"
import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import * as References from "effect/References"
import * as Tracer from "effect/Tracer"
import { RelayCannotStart } from "../../domain/fleet/relay/errors.ts"
import type { RelayOptions } from "../../domain/fleet/relay/options.ts"
import { RELAY_URL_FILE } from "../../domain/fleet/relayState.ts"
import { replaceFile } from "../../layers/replaceFile.ts"
import { addressesOf } from "../../layers/fleet/relay/addresses.ts"
import { CredentialsLive } from "../../layers/fleet/relay/CredentialsLive.ts"
import { DeviceStreamsLive } from "../../layers/fleet/relay/DeviceStreamsLive.ts"
import { listen } from "../../layers/fleet/relay/http/listen.ts"
import { atStart, RelayConfigLive } from "../../layers/fleet/relay/RelayConfigLive.ts"
import { RunsLive } from "../../layers/fleet/relay/RunsLive.ts"
import { StoresLive } from "../../layers/fleet/relay/store/StoresLive.ts"
import { Upkeep } from "../../layers/fleet/relay/upkeep.ts"
import { Credentials } from "../../services/fleet/relay/Credentials.ts"
import { DeviceStore } from "../../services/fleet/relay/DeviceStore.ts"
import { Relay } from "../../services/fleet/relay/Relay.ts"
import { RelayConfig } from "../../services/fleet/relay/RelayConfig.ts"

export { Relay }

const start = Effect.gen(function* () {
  const config = yield* RelayConfig
  const { state, pairingCode } = config
  const { operatorToken } = yield* Credentials
  const devices = yield* DeviceStore
  const addCode = (code?: string) => Effect.flatMap(Clock.currentTimeMillis, (now) => devices.addCode(now, code))
  const port = yield* listen
  const { url, local, remote } = addressesOf(config, port)
  if (pairingCode !== undefined) yield* addCode(pairingCode)
  if (state !== undefined) {
    yield* atStart(`write ${RELAY_URL_FILE}`, async () => replaceFile(join(state, RELAY_URL_FILE), `${local}\n`))
  }
  return Relay.of({
    url,
    address: remote,
    port,
    operatorToken,
    pairingCode: Effect.orDie(Effect.map(addCode(), ({ code }) => code)),
  })
})

/** Spans cost time on every request, so there are none unless the program that embeds the relay collects them. */
const TracingIfCollected = Layer.effect(
  References.TracerEnabled,
  Effect.contextWith((context: Context.Context<never>) =>
    Effect.succeed(context.mapUnsafe.has(Tracer.Tracer.key) && Context.get(context, References.TracerEnabled)),
  ),
)

/** A whole relay in this process, listening until the Layer is closed. It needs the real clock. */
export const RelayLive = (options: RelayOptions = {}): Layer.Layer<Relay, RelayCannotStart> =>
  Layer.effect(Relay, start).pipe(
    Layer.provide(Upkeep),
    Layer.provide([RunsLive, CredentialsLive]),
    Layer.provide(DeviceStreamsLive),
    Layer.provide(StoresLive),
    Layer.provide(RelayConfigLive(options)),
    Layer.provide(TracingIfCollected),
    Layer.catchTag("RelayRefusal", ({ message }) =>
      Layer.effect(Relay, Effect.fail(new RelayCannotStart({ problem: message }))),
    ),
    // Two relays in one program must share nothing.
    Layer.fresh,
  )
