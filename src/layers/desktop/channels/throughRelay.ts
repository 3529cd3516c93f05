import * as Effect from "effect/Effect"
import * as Predicate from "effect/Predicate"
import { RelayDesktopRefused } from "../../../domain/desktop/connectionErrors.ts"
import { frameReader } from "../../../domain/desktop/protocol/frames.ts"
import { MISDIRECTED } from "../../../domain/desktop/relayRules.ts"
import { START_TIMEOUT_MS } from "../../../domain/desktop/ssh/setupCommand.ts"
import type { RelayError } from "../../../domain/fleet/dispatchErrors.ts"
import type { RelayClient } from "../../../services/fleet/RelayClient.ts"
import { type Channel, ChannelBroken } from "./Channel.ts"
import { clientMessages, instanceIn } from "./messages.ts"

const STATUS_MS = 10_000
const notAttached =
  'its agent is not connected. Start "farhand agent --desktop" there. With several relays, the balancer must take them in turn or send /v1/desktop/ to one of them.'

const frameIn = (body: Uint8Array) =>
  Effect.try({
    try: () => frameReader()(Buffer.from(body.buffer, body.byteOffset, body.length))[0],
    catch: (error) => new ChannelBroken({ reason: (error as Error).message }),
  }).pipe(
    Effect.filterOrFail(Predicate.isNotUndefined, () => new ChannelBroken({ reason: "the agent left the relay" })),
  )

/** A paired machine's helper: one HTTP request to the relay for each request to the helper. */
export const openThroughRelay = Effect.fnUntraced(function* (
  host: string,
  machineId: string,
  relay: RelayClient["Service"],
) {
  const refused = (problem: string) => new RelayDesktopRefused({ host, problem })

  const explain = (error: RelayError) => {
    if (error._tag === "RelayUnreachable") return new ChannelBroken({ reason: `${error.url}: ${error.reason}` })
    if (error._tag !== "RelayRefused") return refused(error.message)
    // A status from 500 up can be a proxy's, given after the request went through.
    if (error.status >= 500) return new ChannelBroken({ reason: error.detail })
    return refused(error.status === MISDIRECTED ? notAttached : error.message)
  }

  const exchange: Channel["exchange"] = Effect.fnUntraced(function* (id, frame) {
    const reply = yield* frameIn(yield* Effect.mapError(relay.callDesktop(machineId, id, frame), explain))
    if (Predicate.hasProperty(reply.message, "refused"))
      return yield* refused(String(reply.message.refused).slice(0, 600))
    if (Predicate.hasProperty(reply.message, "broken"))
      return yield* new ChannelBroken({ reason: String(reply.message.broken).slice(0, 200) })
    if (!Predicate.hasProperty(reply.message, "protocol"))
      return yield* refused("its agent is of an older release. Update the agent on that machine.")
    return reply
  })

  const askStatus = Effect.suspend(() => {
    const { id, frame } = clientMessages().request("status", {}, STATUS_MS)
    return exchange(id, frame)
  })
  const instance = yield* askStatus.pipe(
    // A kept connection may have died unseen, and asking again changes nothing.
    Effect.retry({ times: 2, while: (error) => error._tag === "ChannelBroken" }),
    Effect.flatMap(instanceIn),
    Effect.timeoutOrElse({
      duration: START_TIMEOUT_MS + STATUS_MS,
      orElse: () => Effect.fail(new ChannelBroken({ reason: "no answer" })),
    }),
    Effect.catchTag("ChannelBroken", ({ reason }) =>
      Effect.fail(refused(`the link failed (${reason}). Check that the relay and the agent run.`)),
    ),
  )
  const channel: Channel = {
    kind: "relay",
    instance,
    exchange,
    post: (frame) => Effect.ignore(relay.tellDesktop(machineId, frame)),
    isOpen: () => true,
  }
  return channel
})
