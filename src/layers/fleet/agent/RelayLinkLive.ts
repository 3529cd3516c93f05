import { randomUUID } from "node:crypto"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import * as Redacted from "effect/Redacted"
import * as Stream from "effect/Stream"
import { AgentStopped } from "../../../domain/fleet/agent/errors.ts"
import type { Identity } from "../../../domain/fleet/agent/stored.ts"
import type { LinkFailure } from "../../../domain/fleet/LinkFailure.ts"
import { splitAddress } from "../../../domain/fleet/relayUrl.ts"
import { PROTOCOL_VERSION } from "../../../domain/fleet/wire/basics.ts"
import { holdSecrets } from "../../../domain/secrets/held.ts"
import { AgentMachine } from "../../../services/fleet/agent/AgentMachine.ts"
import { RelayLink } from "../../../services/fleet/agent/RelayLink.ts"
import { deviceLink } from "../client/deviceLink.ts"
import { insist, isPassing } from "../client/retry.ts"
import { saveIdentity } from "./identity.ts"

const HOW_TO_PAIR = "Get a code with `farhand pair` and start the agent with --pair CODE."

const isRefusal = (error: LinkFailure | AgentStopped) => error._tag === "LinkFailure" && !isPassing(error)

export const RelayLinkLive = Layer.effect(
  RelayLink,
  Effect.gen(function* () {
    const machine = yield* AgentMachine
    const { config, profile, relayUrl: address } = machine
    const { url } = splitAddress(address)
    let identity = machine.identity
    /** It is used at most once, so a command line that still has `--pair` can be run again. */
    let code = (config.pair ? Redacted.value(config.pair) : machine.ownEnv.W2M_PAIRING_CODE)?.trim()
    holdSecrets([identity?.device_token ?? undefined, code])
    const wire = yield* Effect.mapError(
      deviceLink({ url: address, env: machine.ownEnv, token: () => identity?.device_token ?? null }),
      ({ message }) => new AgentStopped({ problem: message }),
    )

    const adopt = (credentials: Identity) => {
      const next = { ...credentials, machine_name: profile.machine_name, rabbit_url: address }
      return Effect.map(saveIdentity(machine.state, next), () => void (identity = next))
    }

    const pairAs = Effect.fnUntraced(function* (machine_id: string) {
      const reply = yield* wire.pair({ ...profile, pairing_code: code!, machine_id })
      if ((reply.protocol_version ?? PROTOCOL_VERSION) !== PROTOCOL_VERSION) {
        return yield* new AgentStopped({
          problem: `The relay speaks protocol ${reply.protocol_version}, and this agent ${PROTOCOL_VERSION}. Update the agent.`,
        })
      }
      code = undefined
      holdSecrets([reply.device_token])
      yield* adopt({ machine_id, device_token: reply.device_token })
    })

    const pair = Effect.fnUntraced(function* (why: string) {
      if (!code) return yield* new AgentStopped({ problem: `${why} ${HOW_TO_PAIR}` })
      yield* pairAs(identity?.machine_id ?? randomUUID()).pipe(
        // The id is taken and we lack its token, so to the relay this is a new machine.
        Effect.catchIf(
          (error) => error.code === "MACHINE_EXISTS",
          () => pairAs(randomUUID()),
        ),
        Effect.catchIf(isRefusal, ({ message }) => new AgentStopped({ problem: `${url} refused to pair: ${message}` })),
      )
    })

    /** Pairs first if there is no token, or the relay rejects it. */
    const paired = Effect.fnUntraced(function* <A>(call: () => Effect.Effect<A, LinkFailure>) {
      if (!identity?.device_token) yield* pair("This machine is not paired.")
      // A new address with a code is most likely another relay, which should not see the old one's token.
      else if (code && identity.rabbit_url !== address) {
        yield* Effect.catchIf(pairAs(identity.machine_id), isRefusal, () => Effect.void)
      }
      const result = yield* Effect.catchIf(
        call(),
        ({ status }) => status === 401 || status === 403,
        () =>
          Effect.flatMap(pair(`${url} does not know this machine: it was revoked, or the relay is a new one.`), call),
      )
      if (identity!.rabbit_url !== address || identity!.machine_name !== profile.machine_name) yield* adopt(identity!)
      return result
    })

    return RelayLink.of({
      url,
      machineId: () => identity!.machine_id,
      hello: Effect.fn("RelayLink.hello")((profile) =>
        paired(() =>
          wire.hello(profile).pipe(
            Effect.map((reply) => reply.heartbeat_ms),
            Effect.catchIf(
              ({ status }) => status === 404,
              () => Effect.undefined,
            ),
          ),
        ),
      ),
      listen: Effect.fn("RelayLink.listen")((onEvent) =>
        paired(() =>
          Effect.andThen(
            Stream.runForEach(wire.events(identity!.machine_id), (event) => Effect.sync(() => onEvent(event))),
            Effect.never,
          ),
        ),
      ),
      heartbeat: Effect.fn("RelayLink.heartbeat")((beat) => Effect.map(wire.heartbeat(beat), (reply) => !reply.cancel)),
      sendOutput: wire.output,
      sendResult: wire.result,
      upload: Effect.fn("RelayLink.upload")((sha256, taskId, file) => insist(wire.upload(sha256, taskId, file), 6)),
      download: Effect.fn("RelayLink.download")((sha256, file) => insist(wire.download(sha256, file), 8)),
      desktopRequests: wire.desktopRequests,
      desktopReply: wire.desktopReply,
    })
  }),
)
