import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import * as Scope from "effect/Scope"
import * as Stream from "effect/Stream"
import { RelayClient } from "../../../services/fleet/RelayClient.ts"
import { Settings } from "../../../services/Settings.ts"

/** `RelayClient` over HTTP. The HTTP stack loads on first use, so that a host which never runs on the fleet starts no slower. */
export const RelayClientLive = Layer.effect(
  RelayClient,
  Effect.gen(function* () {
    const settings = yield* Settings
    const scope = yield* Effect.scope
    const loading = Effect.promise(() => import("./relayHttp.ts")).pipe(
      Effect.flatMap(({ makeRelayHttp }) => makeRelayHttp(settings)),
      Scope.provide(scope),
    )
    // A call that is cancelled while loading must not leave its interruption in the cache.
    const client = Effect.uninterruptible(yield* Effect.cached(loading))
    const use = <A, E>(method: (client: RelayClient["Service"]) => Effect.Effect<A, E>) =>
      Effect.flatMap(client, method)
    return RelayClient.of({
      probe: use((relay) => relay.probe),
      identity: use((relay) => relay.identity),
      devices: use((relay) => relay.devices),
      submit: (request) => use((relay) => relay.submit(request)),
      watch: (taskId, options) => Stream.unwrap(Effect.map(client, (relay) => relay.watch(taskId, options))),
      report: (taskId) => use((relay) => relay.report(taskId)),
      cancel: (taskId) => use((relay) => relay.cancel(taskId)),
      history: (query) => use((relay) => relay.history(query)),
      upload: (data) => use((relay) => relay.upload(data)),
      download: (sha256) => use((relay) => relay.download(sha256)),
      pairingCode: use((relay) => relay.pairingCode),
      revoke: (machine) => use((relay) => relay.revoke(machine)),
    })
  }),
)
