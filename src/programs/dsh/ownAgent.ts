/** `fleet.autoStartAgent`: this machine is in the fleet for as long as DSH runs. */
import * as Effect from "effect/Effect"
import * as Fiber from "effect/Fiber"
import * as Layer from "effect/Layer"
import * as Redacted from "effect/Redacted"
import type { FleetConfig } from "../../domain/fleet/config.ts"
import { defaultRelayState } from "../../domain/fleet/relayState.ts"
import { configuredToken, connectionOf } from "../../layers/fleet/client/connection.ts"
import { stateFolder } from "../../layers/stateFolder.ts"
import type { Settings } from "../../services/Settings.ts"
import { Agent, AgentLive } from "../agent/AgentLive.ts"
import { failureText } from "../failureText.ts"
import { Relay, RelayLive } from "../relay/RelayLive.ts"

type Env = Settings["Service"]["env"]

/** Its port is the usual one, so that it gives way to a `farhand relay` that is already there. */
const hostRelay = (home: string, env: Env, fleet: FleetConfig) =>
  Layer.build(RelayLive({ state: defaultRelayState(home), operatorToken: configuredToken(fleet, env) })).pipe(
    Effect.flatMap((relay) =>
      Effect.provideContext(
        Relay.use(({ pairingCode }) => pairingCode),
        relay,
      ),
    ),
    Effect.catchTag("RelayCannotStart", () => Effect.undefined),
  )

const serve = Effect.fnUntraced(function* (config: Settings["Service"]["config"], env: Env) {
  const { fleet } = config
  const home = stateFolder(env)
  const ownCode = fleet.rabbitUrl || env.W2M_RABBIT_URL ? undefined : yield* hostRelay(home, env, fleet)
  const pair = ownCode ?? (fleet.pairingCode && Redacted.value(fleet.pairingCode))
  const agent = AgentLive(
    {
      rabbit: yield* connectionOf({ config, env, home }).url,
      ...(pair && { pair }),
      ...(fleet.projectDir && { project: fleet.projectDir }),
      ...(fleet.machineName && { name: fleet.machineName }),
      ...(fleet.stateDir && { state: fleet.stateDir }),
      allow: fleet.allowedCommands,
      insecure: fleet.insecure,
    },
    { env },
  )
  yield* Effect.provide(
    Agent.use(({ finished }) => finished),
    agent,
  )
}, Effect.scoped)

/** Returns the way to stop it. */
export const startOwnAgent = (config: Settings["Service"]["config"], env: Env, warn: (problem: string) => void) => {
  const fiber = Effect.runFork(
    Effect.catchCause(serve(config, env), (cause) =>
      Effect.sync(() => warn(`fleet.autoStartAgent: ${failureText(cause)}`)),
    ),
  )
  return () => Effect.runPromise(Fiber.interrupt(fiber))
}
