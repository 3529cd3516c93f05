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
    const loading = Effect.promise(() => import("./operatorClient.ts")).pipe(
      Effect.flatMap(({ operatorClient }) => operatorClient(settings)),
      Scope.provide(scope),
    )
    // A call that is cancelled while loading must not leave its interruption in the cache.
    const client = Effect.uninterruptible(yield* Effect.cached(loading))
    const use = <A, E>(name: string, method: (client: RelayClient["Service"]) => Effect.Effect<A, E>) =>
      Effect.withSpan(Effect.flatMap(client, method), `RelayClient.${name}`)
    return RelayClient.of({
      probe: use("probe", (relay) => relay.probe),
      identity: use("identity", (relay) => relay.identity),
      devices: use("devices", (relay) => relay.devices),
      submit: (request) => use("submit", (relay) => relay.submit(request)),
      watch: (taskId, options) =>
        Stream.withSpan(
          Stream.unwrap(Effect.map(client, (relay) => relay.watch(taskId, options))),
          "RelayClient.watch",
        ),
      report: (taskId) => use("report", (relay) => relay.report(taskId)),
      view: (taskId) => use("view", (relay) => relay.view(taskId)),
      cancel: (taskId) => use("cancel", (relay) => relay.cancel(taskId)),
      history: (query) => use("history", (relay) => relay.history(query)),
      upload: (data) => use("upload", (relay) => relay.upload(data)),
      download: (sha256) => use("download", (relay) => relay.download(sha256)),
      pairingCode: use("pairingCode", (relay) => relay.pairingCode),
      revoke: (machine) => use("revoke", (relay) => relay.revoke(machine)),
      callDesktop: (machineId, id, frame) => use("callDesktop", (relay) => relay.callDesktop(machineId, id, frame)),
      tellDesktop: (machineId, frame) => use("tellDesktop", (relay) => relay.tellDesktop(machineId, frame)),
    })
  }),
)
