import type { IncomingMessage } from "node:http"
import * as Effect from "effect/Effect"
import * as Predicate from "effect/Predicate"
import { RelayDesktopRefused } from "../../../domain/desktop/connectionErrors.ts"
import { type Frame, frameReader } from "../../../domain/desktop/protocol/frames.ts"
import { MISDIRECTED } from "../../../domain/desktop/relayRules.ts"
import { START_TIMEOUT_MS } from "../../../domain/desktop/ssh/setupCommand.ts"
import { replyText } from "../../replyText.ts"
import { type RelayHttpFailure, relayHttp } from "../relay/relayHttp.ts"
import { type Channel, ChannelBroken } from "./Channel.ts"
import { clientMessages, instanceIn } from "./messages.ts"

export interface RelayAccess {
  readonly url: string
  readonly token: string
}

const STATUS_MS = 10_000
const notAttached =
  'its agent is not connected. Start "farhand agent --desktop" there. With several relays, the balancer must take them in turn or send /v1/desktop/ to one of them.'

const onlyFrame = async (response: IncomingMessage) => {
  const read = frameReader()
  let frame: Frame | undefined
  for await (const chunk of response) frame ??= read(chunk)[0]
  if (frame === undefined) throw new Error("the agent left the relay")
  return frame
}

/** A paired machine's helper: one HTTP request to the relay for each request to the helper. */
export const openThroughRelay = Effect.fnUntraced(function* (
  host: string,
  machineId: string,
  { url, token }: RelayAccess,
) {
  const send = yield* relayHttp(url, () => token)
  const path = `/v1/desktop/calls/${encodeURIComponent(machineId)}`
  const refused = (problem: string) => new RelayDesktopRefused({ host, problem })

  // A status from 500 up can be a proxy's, given after the request went through.
  const explain = ({ status, message }: RelayHttpFailure) =>
    status === 0 || status >= 500
      ? new ChannelBroken({ reason: message })
      : refused(status === MISDIRECTED ? notAttached : message)

  const exchange: Channel["exchange"] = Effect.fnUntraced(function* (id, frame) {
    const reply = yield* Effect.mapError(send(`${path}/${id}`, frame, onlyFrame), explain)
    if (Predicate.hasProperty(reply.message, "refused"))
      return yield* refused(String(reply.message.refused).slice(0, 600))
    if (Predicate.hasProperty(reply.message, "broken"))
      return yield* new ChannelBroken({ reason: String(reply.message.broken).slice(0, 200) })
    return reply
  })

  const status = clientMessages().request("status", {}, STATUS_MS)
  const instance = yield* exchange(status.id, status.frame).pipe(
    Effect.flatMap(instanceIn),
    Effect.timeoutOrElse({
      duration: START_TIMEOUT_MS + STATUS_MS,
      orElse: () => Effect.fail(new ChannelBroken({ reason: "no answer" })),
    }),
    Effect.catchTag("ChannelBroken", ({ reason }) =>
      Effect.fail(refused(`the link failed (${reason}). Check that the relay at ${url} and the agent run.`)),
    ),
  )
  const channel: Channel = {
    kind: "relay",
    instance,
    exchange,
    post: (frame) => Effect.ignore(send(path, frame, replyText)),
    isOpen: () => true,
  }
  return channel
})
