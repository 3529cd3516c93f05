import { randomBytes, randomInt } from "node:crypto"
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { type Frame, encodeFrame } from "../../../domain/desktop/protocol/frames.ts"
import { type ClientMessage, protocolVersion } from "../../../domain/desktop/protocol/messages.ts"
import type { DriverOp } from "../../../domain/desktop/protocol/ops.ts"
import { ChannelBroken } from "./Channel.ts"

/** `protocol` is for an agent, whose helper may be of another release. */
const frameOf = (message: ClientMessage, bytes?: Uint8Array) =>
  encodeFrame({ ...message, protocol: protocolVersion }, bytes)

/** The frames of one client of a helper. */
export const clientMessages = () => {
  const client = randomBytes(12).toString("hex")
  // A reply names only the id, and an agent passes many clients through one helper, so ids must differ between them.
  let lastId = randomInt(2 ** 47)
  let link = 0
  return {
    /** Call it for each new channel. What an earlier one still delivers is then not run. */
    nextLink: () => void link++,
    request: (op: DriverOp, params: unknown, timeoutMs: number, bytes?: Uint8Array, instance?: string) => {
      const id = ++lastId
      return { id, frame: frameOf({ client, id, op, params, timeoutMs, instance, link }, bytes) }
    },
    recall: (id: number, instance: string) => frameOf({ client, recall: id, instance }),
    cancel: (id: number) => frameOf({ client, cancel: id }),
  }
}

const StatusReply = Schema.Struct({ result: Schema.Struct({ instance: Schema.String }) })

/** A channel that has no greeting learns from a reply to `status` which helper it reaches. */
export const instanceIn = ({ message }: Frame) =>
  Schema.is(StatusReply)(message)
    ? Effect.succeed(message.result.instance)
    : Effect.fail(new ChannelBroken({ reason: "it gave no status" }))
