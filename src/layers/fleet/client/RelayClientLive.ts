import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import * as Scope from "effect/Scope"
import * as Stream from "effect/Stream"
import { MachineStopped } from "../../../domain/desktop/connectionErrors.ts"
import type { TaskRequest } from "../../../domain/fleet/wire/task.ts"
import { RelayClient } from "../../../services/fleet/RelayClient.ts"
import { Settings } from "../../../services/Settings.ts"
import { watchFolder } from "../../desktop/watch/watchFolder.ts"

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
    const stops = watchFolder(settings.home)
    const refuseStopped = Effect.fnUntraced(function* (
      relay: RelayClient["Service"],
      { approved_machines: approved }: TaskRequest,
    ) {
      if (!stops.hasStops()) return
      for (const { machine_id: id, machine_name: name } of yield* relay.devices) {
        // An agent's default name is its system and its host name.
        const identity = { hostId: `paired:${id}`, machine: name.replace(/^(?:win|linux)-/, "").replaceAll(" ", "-") }
        if ((approved?.includes(id) ?? true) && stops.isStopped(identity))
          return yield* new MachineStopped({ host: name })
      }
    })
    return RelayClient.of({
      probe: use("probe", (relay) => relay.probe),
      identity: use("identity", (relay) => relay.identity),
      devices: use("devices", (relay) => relay.devices),
      submit: (request) =>
        use("submit", (relay) => Effect.andThen(refuseStopped(relay, request), relay.submit(request))),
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
