import { randomBytes } from "node:crypto"
import * as Effect from "effect/Effect"
import { encodeFrame, proofOf } from "../../../domain/desktop/protocol/frames.ts"
import type { ReadyFile } from "../../../domain/desktop/protocol/messages.ts"
import type { SshConnection } from "../../../services/desktop/SshTransport.ts"
import { type Channel, ChannelBroken } from "./Channel.ts"
import { framedStream } from "./stream.ts"

const HANDSHAKE_MS = 5_000

/** A port forward to the helper. Any program can come to own that port, so nothing is sent until it proves itself. */
export const openForward = Effect.fnUntraced(
  function* (connection: SshConnection, { port, secret }: ReadyFile) {
    const socket = yield* connection.forward(port)
    const { link, hello } = yield* framedStream(socket, socket, connection.ended)
    const nonce = randomBytes(16).toString("hex")
    yield* link.post(encodeFrame({ nonce }))
    const { instance, proof, nonce: helperNonce = "" } = yield* hello
    // The nonce is used once, so the time that this comparison takes gives nothing away.
    if (proof !== proofOf("helper", secret, nonce, helperNonce))
      return yield* new ChannelBroken({ reason: "another program has its port" })
    yield* link.post(encodeFrame({ proof: proofOf("client", secret, nonce, helperNonce) }))
    return { ...link, kind: "forward", instance } satisfies Channel as Channel
  },
  Effect.timeoutOrElse({
    duration: HANDSHAKE_MS,
    orElse: () => Effect.fail(new ChannelBroken({ reason: "its port stays silent" })),
  }),
)
