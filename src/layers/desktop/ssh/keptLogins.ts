/** Logins that outlive the call that made them, for a process that serves one call after another. */
import { statSync } from "node:fs"
import * as Effect from "effect/Effect"
import * as Exit from "effect/Exit"
import * as Layer from "effect/Layer"
import * as MutableHashMap from "effect/MutableHashMap"
import * as Option from "effect/Option"
import * as Result from "effect/Result"
import * as Scope from "effect/Scope"
import type { SshTarget } from "../../../domain/desktop/ssh/SshTarget.ts"
import { type SshConnection, SshTransport } from "../../../services/desktop/SshTransport.ts"
import { Settings } from "../../../services/Settings.ts"
import { SshTransportLive } from "../SshTransportLive.ts"
import { type Hops, hopsTo } from "./hops.ts"
import { type Env, expandHome } from "./userFiles.ts"

interface Login {
  readonly connection: SshConnection
  readonly scope: Scope.Closeable
  /** When the last call that used it ended: `Infinity` during one. */
  usedAt: number
}

/** What a login rests on: the settings, all that ~/.ssh/config adds, and the state of the files of keys that they name. */
const basisOf = ({ jumps, last }: Hops, env: Env) =>
  [...jumps, last].map((hop) => ({
    hop,
    files: [expandHome(hop.privateKeyPath ?? "", env), ...hop.identityFiles, ...hop.knownHostsFiles].map((path) => {
      const stats = Result.getOrUndefined(Result.try(() => statSync(path)))
      return stats?.isFile() && [stats.ino, stats.ctimeMs]
    }),
  }))

type Basis = ReturnType<typeof basisOf>

const end = ({ scope }: Login) => Scope.close(scope, Exit.void)

export const keptLogins = Effect.gen(function* () {
  const parent = yield* Effect.scope
  const logins = MutableHashMap.empty<Basis, Login>()
  let keepMs = 0

  const logIn = Effect.fnUntraced(function* (live: SshTransport["Service"], target: SshTarget, basis: Basis) {
    const scope = yield* Scope.fork(parent)
    const connection = yield* Scope.provide(live.connect(target), scope).pipe(
      Effect.onError(() => Scope.close(scope, Exit.void)),
    )
    const login = { connection, scope, usedAt: Infinity }
    MutableHashMap.set(logins, basis, login)
    yield* Scope.addFinalizer(
      scope,
      Effect.sync(() => MutableHashMap.remove(logins, basis)),
    )
    yield* Effect.forkIn(Effect.andThen(connection.ended, end(login)), parent)
    return login
  })

  const forOneCall = Effect.gen(function* () {
    const [live, { config, env }] = [yield* SshTransport, yield* Settings]
    const used = new Set<Login>()
    keepMs = config.keepLoginMs
    yield* Effect.addFinalizer(() =>
      Effect.forEach(used, (login) => ((login.usedAt = Date.now()), login.connection.closeFiles ?? Effect.void)),
    )
    const connect = Effect.fnUntraced(function* (target: SshTarget) {
      const basis = basisOf(yield* hopsTo(target, env, { needsUser: !target.asLocalUser }), env)
      const kept = Option.getOrUndefined(MutableHashMap.get(logins, basis))
      // A call that connects again has given up on the login that it had.
      if (kept && used.has(kept)) yield* end(kept)
      const login = kept && !used.has(kept) ? kept : yield* logIn(live, target, basis)
      login.usedAt = Infinity
      used.add(login)
      return login.connection
    })
    return SshTransport.of({ ...live, connect })
  })

  return {
    /** Build it once for each call, and one at a time. */
    Transport: Layer.provide(Layer.effect(SshTransport, forOneCall), SshTransportLive),
    /** Ends the logins that have gone unused for `keepLoginMs`, and says whether any is left. */
    endUnused: Effect.suspend(() =>
      Effect.forEach(
        [...MutableHashMap.values(logins)].filter(({ usedAt }) => Date.now() - usedAt >= keepMs),
        end,
      ),
    ).pipe(Effect.map(() => MutableHashMap.size(logins) > 0)),
  }
})
