import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import { ApprovalGate } from "../../services/ApprovalGate.ts"
import { SshTransport } from "../../services/desktop/SshTransport.ts"
import { Settings } from "../../services/Settings.ts"

const login = Effect.promise(() => import("./ssh/login.ts"))

/** SSH on the `ssh2` package, which is loaded by the first connection. */
export const SshTransportLive = Layer.effect(
  SshTransport,
  Effect.gen(function* () {
    const settings = yield* Settings
    const gate = yield* ApprovalGate
    const provided = <A, E, R>(program: Effect.Effect<A, E, R>) =>
      program.pipe(Effect.provideService(Settings, settings), Effect.provideService(ApprovalGate, gate))
    return SshTransport.of({
      connect: Effect.fn("SshTransport.connect")((target) =>
        provided(Effect.flatMap(login, ({ connect }) => connect(target))),
      ),
      trust: Effect.fn("SshTransport.trust")((target) => provided(Effect.flatMap(login, ({ trust }) => trust(target)))),
    })
  }),
)
