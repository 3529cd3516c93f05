import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import { InvalidTarget, NoTarget, UnknownHost } from "../../domain/desktop/connectionErrors.ts"
import type { CallSsh, Host, HostChoice } from "../../domain/desktop/Host.ts"
import { targetProblem } from "../../domain/desktop/ssh/SshTarget.ts"
import { ApprovalGate } from "../../services/ApprovalGate.ts"
import { ApprovalWaits } from "../../services/ApprovalWaits.ts"
import { Caller } from "../../services/Caller.ts"
import { Desktop } from "../../services/desktop/Desktop.ts"
import { SshTransport } from "../../services/desktop/SshTransport.ts"
import { Settings } from "../../services/Settings.ts"
import { type HelperClient, helperClient } from "./helperClient.ts"
import { type Place, configuredPlaces, perCallPlace } from "./places.ts"
import { SshTransportLive } from "./SshTransportLive.ts"

const make = Effect.gen(function* () {
  const settings = yield* Settings
  const gate = yield* ApprovalGate
  const ssh = yield* SshTransport
  const scope = yield* Effect.scope
  const configured = configuredPlaces(settings)
  const known = configured.names
  const places = new Map<string, Place>(configured.all.map((place) => [place.host.id, place]))
  const pairedByName = new Map<string, Place>()
  const clients = new Map<string, HelperClient>()
  const approved = new Set<string>()

  const byName = Effect.fnUntraced(function* (name: string) {
    const found = configured.named(name) ?? pairedByName.get(name)
    if (found) return found
    const { pairedPlace } = yield* Effect.promise(() => import("./relay/pairedMachines.ts"))
    const place = yield* pairedPlace(name, known, settings)
    pairedByName.set(name, place)
    places.set(place.host.id, place)
    return place
  })

  const perCall = Effect.fnUntraced(function* (target: CallSsh) {
    const problem = targetProblem(target)
    if (problem) return yield* new InvalidTarget({ problem })
    const place = perCallPlace(target)
    const approval = `${(yield* Caller).conversation}\n${place.host.id}`
    if (settings.config.requireApproval && !approved.has(approval)) {
      const key = target.privateKeyPath && `the key file ${JSON.stringify(target.privateKeyPath)} of this machine`
      const means =
        [key, target.password && "a password from the conversation"].filter(Boolean).join(" and ") || "no credential"
      const act = `log in with ${means}, start Farhand's helper and read the screen`
      yield* (yield* ApprovalWaits).during(gate.ask({ machine: place.host.label, act }))
      approved.add(approval)
    }
    places.set(place.host.id, place)
    return place
  })

  const resolve = Effect.fnUntraced(function* ({ host, ssh }: HostChoice) {
    if (host && ssh) return yield* new InvalidTarget({ problem: "Pass either host or ssh, not both." })
    const place = ssh ? yield* perCall(ssh) : host ? yield* byName(host) : configured.byDefault
    return place?.host ?? (yield* new NoTarget({ known }))
  })

  /** A host may come from another process's observation, and must not be taken for a machine that has its name now. */
  const placeOf = Effect.fnUntraced(function* (host: Host) {
    const place = places.get(host.id) ?? (host.name === undefined ? undefined : yield* byName(host.name))
    return place?.host.id === host.id ? place : yield* new UnknownHost({ host: host.label, known })
  })

  const clientOf = Effect.fnUntraced(function* (host: Host) {
    const place = yield* placeOf(host)
    const open = Effect.promise(() => import("./openPlace.ts")).pipe(
      Effect.flatMap(({ openPlace }) => openPlace(place, settings, ssh)),
      // The name may belong to a newly paired machine by the next call.
      Effect.tapError(() => Effect.sync(() => place.kind === "paired" && pairedByName.clear())),
    )
    const client = clients.get(host.id) ?? helperClient(place.host.label, open, scope)
    clients.set(host.id, client)
    return client
  })

  return Desktop.of({
    resolve,
    request: (host, op, params, { timeoutMs = settings.config.helperTimeoutMs, bytes } = {}) =>
      Effect.suspend(() => {
        const call = { op, params, timeoutMs, bytes }
        return clients.get(host.id)?.(call) ?? Effect.flatMap(clientOf(host), (client) => client(call))
      }),
    hosts: Effect.succeed(
      configured.all.map((place) => ({
        name: place.host.name,
        label: place.host.label,
        kind: place.kind,
        isDefault: place === configured.byDefault,
      })),
    ),
  })
})

/** `Desktop` over any `SshTransport`. */
export const DesktopOverTransport = Layer.effect(Desktop, make)

/** `Desktop` on every channel. It connects to a machine at the first request for it, and disconnects when it closes. */
export const DesktopLive = Layer.provide(DesktopOverTransport, SshTransportLive)
