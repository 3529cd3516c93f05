import * as Effect from "effect/Effect"
import * as Exit from "effect/Exit"
import * as Result from "effect/Result"
import * as Scope from "effect/Scope"
import { MachineStopped } from "../../../domain/desktop/connectionErrors.ts"
import { NoMachine, type RelayError } from "../../../domain/fleet/dispatchErrors.ts"
import { listed } from "../../../domain/fleet/wording.ts"
import { SshTransport } from "../../../services/desktop/SshTransport.ts"
import type { RelayClient } from "../../../services/fleet/RelayClient.ts"
import type { SshLogins } from "../../../services/fleet/SshFleet.ts"
import { Settings } from "../../../services/Settings.ts"
import { type WatchFolder, watchFolder } from "../../desktop/watch/watchFolder.ts"
import type { Database } from "./embeddedRelay.ts"
import type { Login } from "./session.ts"
import { type SshHost, sshHosts } from "./sshHosts.ts"

interface Surroundings {
  /** That of the service. */
  readonly scope: Scope.Scope
  readonly database: Effect.Effect<Database, RelayError, Scope.Scope>
  readonly paired: RelayClient["Service"]
}

/**
 * A scope inside `outer` that ends with the caller's. If the caller ends well, it lasts until `pending()` is done, so a
 * run goes on when nobody waits for it.
 */
const lingeringScope = Effect.fnUntraced(function* (outer: Scope.Scope, pending: () => Effect.Effect<void>) {
  const scope = yield* Scope.fork(outer)
  const close = Scope.close(scope, Exit.void)
  yield* Effect.addFinalizer((exit) =>
    Exit.isSuccess(exit)
      ? Effect.forkIn(Effect.andThen(Effect.interruptible(pending()), Effect.uninterruptible(close)), outer)
      : close,
  )
  return scope
})

/** A machine that is asleep makes the run partial, as a paired one does. A mistake or a changed key stops it. */
const logInTo = (host: SshHost) =>
  SshTransport.use(({ connect }) => connect(host.target)).pipe(
    Effect.map((connection): Login => [host, Result.succeed(connection)]),
    Effect.catchTag("HostUnreachable", ({ message }) => Effect.succeed<Login>([host, Result.fail(message)])),
  )

const refuseStopped = Effect.fnUntraced(function* (stops: WatchFolder, [{ hostId, label }, login]: Login) {
  if (Result.isFailure(login) || !stops.hasStops()) return
  const { stdout } = yield* Effect.orElseSucceed(login.success.exec("hostname"), () => ({ stdout: "" }))
  const machine = stdout.trim().split(/\s/).at(-1) ?? ""
  if (stops.isStopped({ hostId, machine })) return yield* new MachineStopped({ host: label })
})

export const logIn = Effect.fnUntraced(function* (
  names: ReadonlyArray<string>,
  only: ReadonlyArray<string> | undefined,
  around: Surroundings,
) {
  const all = yield* sshHosts(yield* Settings, names)
  const hosts = only ? all.filter(({ name, machineId }) => only.includes(name) || only.includes(machineId)) : all
  if (only && hosts.length === 0) {
    const problem = `Nothing ran: the run asks for ${listed(only)}, and its SSH hosts are ${listed(names)}. Choose among those with --on (machines).`
    return yield* new NoMachine({ problem })
  }
  const stops = watchFolder((yield* Settings).home)
  let pending = Effect.void
  const scope = yield* lingeringScope(around.scope, () => pending)
  // The relay's code loads while the logins wait for the network.
  const loading = Effect.delay(
    Effect.promise(() => import("./session.ts")),
    "50 millis",
  )
  const [logins, { openSession }] = yield* Effect.all(
    [Scope.provide(Effect.forEach(hosts, logInTo, { concurrency: "unbounded" }), scope), loading],
    { concurrency: 2 },
  )
  const labels = logins.flatMap(([{ label }, login]) => (Result.isSuccess(login) ? [label] : []))
  if (labels.length === 0) {
    const reasons = logins.map(([, login]) => Result.merge(login))
    return yield* new NoMachine({ problem: `Nothing ran. ${reasons.join("\n")}` })
  }
  return {
    labels,
    start: Effect.fn("SshFleet.start")(function* (task) {
      yield* Effect.forEach(logins, (login) => refuseStopped(stops, login), { concurrency: "unbounded" })
      const { verdicts, ...started } = yield* openSession(logins, task, around.database, around.paired)
      pending = verdicts
      return started
    }, Scope.provide(scope)),
  } satisfies SshLogins
})
