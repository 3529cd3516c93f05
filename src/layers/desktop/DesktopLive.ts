import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import { InvalidTarget, NoTarget, UnknownHost } from "../../domain/desktop/connectionErrors.ts"
import type { CallSsh, Host, HostChoice } from "../../domain/desktop/Host.ts"
import { targetProblem } from "../../domain/desktop/ssh/SshTarget.ts"
import { ApprovalGate } from "../../services/ApprovalGate.ts"
import { ApprovalWaits } from "../../services/ApprovalWaits.ts"
import { Caller } from "../../services/Caller.ts"
import { Driver } from "../../services/desktop/Driver.ts"
import { SshTransport } from "../../services/desktop/SshTransport.ts"
import { RelayClient } from "../../services/fleet/RelayClient.ts"
import { Settings } from "../../services/Settings.ts"
import { RelayClientLive } from "../fleet/client/RelayClientLive.ts"
import { providedOr } from "../providedOr.ts"
import { EngineLive } from "./engine/EngineLive.ts"
import { FollowedFieldsOnDisk } from "./FollowedFieldsLive.ts"
import { type HelperClient, helperClient } from "./helperClient.ts"
import { OcrLive } from "./ocr/OcrLive.ts"
import { type Route, configuredRoutes, perCallRoute } from "./routes.ts"
import { SshTransportLive } from "./SshTransportLive.ts"
import { WatchersLive } from "./watch/WatchersLive.ts"

const make = Effect.gen(function* () {
  const settings = yield* Settings
  const { accessibility, helperTimeoutMs } = settings.config
  const gate = yield* ApprovalGate
  const services = Context.make(Settings, settings).pipe(
    Context.add(SshTransport, yield* SshTransport),
    Context.add(RelayClient, yield* RelayClient),
  )
  const scope = yield* Effect.scope
  const configured = configuredRoutes(settings)
  const known = configured.names
  const routes = new Map<string, Route>(configured.all.map((route) => [route.host.id, route]))
  const pairedByName = new Map<string, Route>()
  const clients = new Map<string, HelperClient>()
  const approved = new Set<string>()

  const byName = Effect.fnUntraced(function* (name: string) {
    const found = configured.named(name) ?? pairedByName.get(name)
    if (found) return found
    const { pairedRoute } = yield* Effect.promise(() => import("./relay/pairedMachines.ts"))
    const route = yield* Effect.provideContext(pairedRoute(name, known), services)
    pairedByName.set(name, route)
    routes.set(route.host.id, route)
    return route
  })

  const perCall = Effect.fnUntraced(function* (target: CallSsh) {
    const problem = targetProblem(target)
    if (problem) return yield* new InvalidTarget({ problem })
    const route = perCallRoute(target)
    // Calls that come with no `Caller` may be anyone's, so a yes to one holds for no other.
    const { conversation, anonymous } = yield* Caller
    const approval = `${conversation}\n${route.host.id}`
    if (settings.config.requireApproval && (anonymous || !approved.has(approval))) {
      const key = target.privateKeyPath && `the key file ${JSON.stringify(target.privateKeyPath)} of this machine`
      const means =
        [key, target.password && "a password from the conversation"].filter(Boolean).join(" and ") || "no credential"
      const act = `log in with ${means}, start Farhand's helper and read the screen`
      yield* (yield* ApprovalWaits).during(gate.ask({ machine: route.host.label, act }))
      if (!anonymous) approved.add(approval)
    }
    routes.set(route.host.id, route)
    return route
  })

  const resolve = Effect.fn("Driver.resolve")(function* ({ host, ssh }: HostChoice) {
    if (host && ssh) return yield* new InvalidTarget({ problem: "Pass either host or ssh, not both." })
    const route = ssh ? yield* perCall(ssh) : host ? yield* byName(host) : configured.byDefault
    return route?.host ?? (yield* new NoTarget({ known }))
  })

  /** A host may come from another process's observation, and must not be taken for a machine that has its name now. */
  const routeOf = Effect.fnUntraced(function* (host: Host) {
    const route = routes.get(host.id) ?? (host.name === undefined ? undefined : yield* byName(host.name))
    return route?.host.id === host.id ? route : yield* new UnknownHost({ host: host.label, known })
  })

  const clientOf = Effect.fnUntraced(function* (host: Host) {
    const route = yield* routeOf(host)
    const open = Effect.promise(() => import("./openRoute.ts")).pipe(
      Effect.flatMap(({ openRoute }) => Effect.provideContext(openRoute(route), services)),
      // The name may belong to a newly paired machine by the next call.
      Effect.tapError(() => Effect.sync(() => route.kind === "paired" && pairedByName.clear())),
    )
    const client = clients.get(host.id) ?? helperClient(route.host.label, open, scope)
    clients.set(host.id, client)
    return client
  })

  return Driver.of({
    resolve,
    request: (host, op, params, { timeoutMs = helperTimeoutMs, waitsMs = 0, bytes } = {}) =>
      Effect.suspend(() => {
        const call = { op, params: { accessibility, ...params }, timeoutMs: timeoutMs + waitsMs, bytes }
        return clients.get(host.id)?.(call) ?? Effect.flatMap(clientOf(host), (client) => client(call))
      }),
    hosts: Effect.succeed(
      configured.all.map((route) => ({
        name: route.host.name,
        label: route.host.label,
        kind: route.kind,
        isDefault: route === configured.byDefault,
        ...(route.kind === "ssh" && route.target.allowCommands && { allowCommands: true }),
      })),
    ),
  })
})

/** The `Driver` for Windows: the resident helper, over whichever channel reaches it. */
export const WindowsDriver = Layer.provide(Layer.effect(Driver, make), providedOr(RelayClient, RelayClientLive))

/** `Desktop` over any `SshTransport`. */
export const DesktopOverTransport = EngineLive.pipe(
  Layer.provideMerge(WatchersLive),
  Layer.provide([WindowsDriver, OcrLive]),
)

/**
 * `Desktop` on every channel. It connects to a machine at the first request for it, and disconnects when it closes.
 * It uses the host app's `SshTransport` and `RelayClient` where they are provided.
 */
export const DesktopLive = Layer.provide(DesktopOverTransport, providedOr(SshTransport, SshTransportLive))

/** The same for a process that makes one call: the fields that it typed in wait on disk for the next. */
export const DesktopForOneCall = Layer.provide(DesktopLive, FollowedFieldsOnDisk)
