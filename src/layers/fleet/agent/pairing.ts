import { randomUUID } from "node:crypto"
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { AgentStopped } from "../../../domain/fleet/agent/errors.ts"
import { PROTOCOL_VERSION } from "../../../domain/fleet/wire/basics.ts"
import type { Profile } from "../../../domain/fleet/wire/device.ts"
import { type Identity, saveIdentity } from "./identity.ts"
import { isPassing, type LinkFailure, type RelayLink } from "./relayLink.ts"

const Paired = Schema.Struct({ device_token: Schema.String, protocol_version: Schema.optionalKey(Schema.Unknown) })

/** Where the current identity is; the link reads its token from there. */
export interface Credentials {
  identity: Identity | undefined
}

const isUnauthorized = (error: LinkFailure | AgentStopped) =>
  error._tag === "LinkFailure" && (error.status === 401 || error.status === 403)

/**
 * Runs calls that need a device token, pairing first if there is none or the relay rejects it. The code is used at most
 * once, so a command line that still has `--pair` can be run again.
 */
export const pairing = (
  link: RelayLink,
  state: string,
  credentials: Credentials,
  profile: Profile,
  pairingCode: string | undefined,
) => {
  let code = pairingCode?.trim()
  const adopt = (identity: Identity) =>
    Effect.map(saveIdentity(state, identity), () => void (credentials.identity = identity))

  const pairAs = Effect.fnUntraced(function* (machine_id: string) {
    const reply = yield* link.post("/v1/pair", { ...profile, pairing_code: code, machine_id }, Paired)
    if ((reply.protocol_version ?? PROTOCOL_VERSION) !== PROTOCOL_VERSION) {
      return yield* new AgentStopped({
        problem: `The relay speaks protocol ${reply.protocol_version}, and this agent ${PROTOCOL_VERSION}. Update the agent.`,
      })
    }
    code = undefined
    yield* adopt({
      machine_id,
      machine_name: profile.machine_name,
      device_token: reply.device_token,
      rabbit_url: link.url,
    })
  })

  const pair = (otherwise: string) =>
    Effect.suspend(() =>
      code
        ? pairAs(credentials.identity?.machine_id ?? randomUUID())
        : Effect.fail(new AgentStopped({ problem: otherwise })),
    ).pipe(
      // The id is taken and we lack its token, so to the relay this is a new machine.
      Effect.catchIf(
        (error) => error.code === "MACHINE_EXISTS",
        () => pairAs(randomUUID()),
      ),
      Effect.mapError((error) =>
        error._tag === "LinkFailure" && !isPassing(error)
          ? new AgentStopped({ problem: `${link.url} refused to pair: ${error.message}` })
          : error,
      ),
    )

  const NEXT = "Get a code with `farhand pair` and start the agent with --pair CODE."

  return Effect.fnUntraced(function* <A>(call: Effect.Effect<A, LinkFailure>) {
    const known = credentials.identity
    if (!known?.device_token) yield* pair(`This machine is not paired. ${NEXT}`)
    // A new address with a code is most likely another relay, which should not see the old one's token.
    else if (code && known.rabbit_url !== link.url) {
      yield* Effect.catchIf(
        pairAs(known.machine_id),
        (error) => error._tag === "LinkFailure" && !isPassing(error),
        () => Effect.void,
      )
    }
    const result = yield* Effect.catchIf(call, isUnauthorized, () =>
      Effect.andThen(
        pair(`${link.url} does not know this machine: it was revoked, or the relay is a new one. ${NEXT}`),
        call,
      ),
    )
    const identity = credentials.identity!
    if (identity.rabbit_url !== link.url || identity.machine_name !== profile.machine_name) {
      yield* adopt({ ...identity, rabbit_url: link.url, machine_name: profile.machine_name })
    }
    return result
  })
}
