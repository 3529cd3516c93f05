import { existsSync } from "node:fs"
import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import * as Option from "effect/Option"
import * as RcRef from "effect/RcRef"
import { SshTransport } from "../../../services/desktop/SshTransport.ts"
import { RelayClient } from "../../../services/fleet/RelayClient.ts"
import { SshFleet } from "../../../services/fleet/SshFleet.ts"
import { Settings } from "../../../services/Settings.ts"
import { SshTransportLive } from "../../desktop/SshTransportLive.ts"
import { databaseFile } from "./databaseFile.ts"
import { withSshRuns } from "./withSshRuns.ts"

const embedded = Effect.promise(() => import("./embeddedRelay.ts"))

/** `SshFleet`, and a `RelayClient` that knows its runs too. Their code loads on first use. */
export const SshFleetLive = Layer.effectContext(
  Effect.gen(function* () {
    const [settings, paired] = [yield* Settings, yield* RelayClient]
    const transport = Option.match(yield* Effect.serviceOption(SshTransport), {
      onNone: () => SshTransportLive,
      onSome: (provided) => Layer.succeed(SshTransport, provided),
    })
    const database = RcRef.get(
      yield* RcRef.make({ acquire: Effect.flatMap(embedded, ({ openDatabase }) => openDatabase(settings.home)) }),
    )
    const around = { scope: yield* Effect.scope, database, paired }

    const stored = Effect.gen(function* () {
      const relay = yield* (yield* embedded).embeddedRelay(yield* database)
      yield* Effect.ignore(relay.closeAbandoned)
      return (yield* Effect.promise(() => import("./embeddedClient.ts"))).embeddedClient(relay)
    })

    return Context.make(SshFleet, {
      logIn: Effect.fn("SshFleet.logIn")((names, only) =>
        Effect.promise(() => import("./logIn.ts")).pipe(
          Effect.flatMap(({ logIn }) => logIn(names, only, around)),
          Effect.provide(transport),
          Effect.provideService(Settings, settings),
        ),
      ),
    }).pipe(
      Context.add(
        RelayClient,
        withSshRuns(paired, stored, () => existsSync(databaseFile(settings.home))),
      ),
    )
  }),
)
