import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import * as Fiber from "effect/Fiber"
import * as Option from "effect/Option"
import * as Predicate from "effect/Predicate"
import * as Schedule from "effect/Schedule"
import * as Schema from "effect/Schema"
import type * as Scope from "effect/Scope"
import {
  BadHelperResponse,
  type ConnectionError,
  ConnectionLost,
  type LinkError,
} from "../../domain/desktop/connectionErrors.ts"
import { HelperFailed, HelperTimeout, UnknownOutcome } from "../../domain/desktop/errors.ts"
import { type Frame, frameLength } from "../../domain/desktop/protocol/frames.ts"
import { Reply } from "../../domain/desktop/protocol/messages.ts"
import { type DriverOp, DriverOps, type OpError } from "../../domain/desktop/protocol/ops.ts"
import type { Answer } from "../../services/desktop/Driver.ts"
import { type Channel, ChannelBroken } from "./channels/Channel.ts"
import { type KeptChannel, keptChannel } from "./channels/keptChannel.ts"
import { clientMessages } from "./channels/messages.ts"

/** The helper answers by its deadline whatever the app does, so silence this long after it is the link's fault. */
const GRACE_MS = 3_000
const RECALL_RETRIES = 4
const RECALL_RETRIES_WITHIN_MS = 5_000
/** Never a refused login, of which a few more would lock the account. */
const BROKEN_LINK = new Set(["ChannelBroken", "HostUnreachable"])
const CANCEL_TRIES = 8
const CANCEL_WAIT_MS = 250
const LEASE_PING_MS = 10_000
/** With these, keys stay held through the mailbox for as long as on any other channel. */
const LEASE_PINGS = 27

const isReply = Schema.is(Reply)
const saysNotRun = ({ message }: Frame) => Predicate.hasProperty(message, "notRun")

/** A link that has just broken often breaks again, and asking twice does no harm. A try that was slow to fail is the last. */
const persisting = <A, E extends { readonly _tag: string }>(recall: Effect.Effect<A, E>) =>
  Effect.flatMap(Clock.currentTimeMillis, (since) =>
    Effect.retry(recall, {
      times: RECALL_RETRIES,
      schedule: Schedule.exponential("50 millis"),
      while: ({ _tag }) =>
        Effect.map(Clock.currentTimeMillis, (now) => BROKEN_LINK.has(_tag) && now - since < RECALL_RETRIES_WITHIN_MS),
    }),
  )

interface Call {
  readonly op: DriverOp
  readonly params: unknown
  readonly timeoutMs: number
  readonly bytes: Uint8Array | undefined
}

/** Sends requests to the helper of one machine, and decides what may be sent again when the link breaks. */
export const helperClient = (
  host: string,
  open: Effect.Effect<Channel, LinkError, Scope.Scope>,
  scope: Scope.Scope,
) => {
  const messages = clientMessages()
  /** A key may go down though its reply never comes. */
  let mayHoldKeys = false
  /** The helper may not have seen the last channel end: a mailbox has no connection, and a dead one closes late. */
  const releaseHeld = (channel: Channel) => {
    const { id, frame } = messages.request("release", {}, GRACE_MS)
    return Effect.ignore(Effect.timeout(channel.exchange(id, frame), GRACE_MS))
  }
  const begin = (channel: Channel) => {
    messages.nextLink()
    return mayHoldKeys ? releaseHeld(channel) : Effect.void
  }
  const connected = keptChannel(Effect.tap(open, begin), scope)
  let leaseRenewal: Fiber.Fiber<void> | undefined

  /** A cancel can overtake its request on some channels, so it is repeated until the request has answered. */
  const cancel = (channel: KeptChannel, id: number, exchange: Fiber.Fiber<unknown, unknown>) =>
    Effect.forkIn(channel.post(messages.cancel(id)), channel.scope, { startImmediately: true }).pipe(
      Effect.andThen(Effect.sleep(CANCEL_WAIT_MS)),
      Effect.repeat({ times: CANCEL_TRIES - 1 }),
      Effect.raceFirst(Fiber.await(exchange)),
      Effect.interruptible,
      Effect.andThen(Fiber.interrupt(exchange)),
    )

  /** The reply, or `undefined` when none came in time. */
  const exchange = Effect.fnUntraced(function* (channel: KeptChannel, id: number, frame: Buffer, waitMs: number) {
    const running = yield* Effect.forkIn(channel.exchange(id, frame), scope, { startImmediately: true })
    const reply = yield* Fiber.join(running).pipe(
      Effect.timeoutOption(waitMs),
      Effect.onInterrupt(() => Effect.flatMap(Effect.forkIn(cancel(channel, id, running), scope), Fiber.await)),
      Effect.tapErrorTag("ChannelBroken", () => channel.close),
    )
    if (Option.isSome(reply)) return reply.value
    yield* Fiber.interrupt(running)
    yield* channel.close
    return undefined
  })

  const unknown = (why: string) => new UnknownOutcome({ detail: `it was sent to ${host}, and then ${why}` })

  /** Asks what became of a changing request whose reply was lost. `undefined` means that it has not run and never will. */
  const recall = Effect.fnUntraced(
    function* (sentTo: Channel, id: number, { undelivered }: ChannelBroken, call: Call) {
      const channel = yield* connected
      if (channel.instance !== sentTo.instance) return undelivered ? undefined : yield* unknown("its helper ended")
      const reply = yield* exchange(channel, id, messages.recall(id, sentTo.instance), call.timeoutMs + GRACE_MS)
      if (reply === undefined) return yield* unknown("no answer came")
      return saysNotRun(reply) ? undefined : reply
    },
    (asked) => persisting(asked),
    (asked, _sentTo, _id, { reason, undelivered }) =>
      Effect.mapError(asked, (error) => {
        if (error._tag === "UnknownOutcome" || (undelivered && error._tag !== "ChannelBroken")) return error
        return unknown(`the link broke (${reason}) and could not be restored`)
      }),
  )

  const send = Effect.fnUntraced(function* (call: Call) {
    const { changes } = DriverOps[call.op]
    for (let isRetry = false; ; isRetry = true) {
      const channel = yield* connected
      mayHoldKeys ||= call.op === "input"
      const { id, frame } = messages.request(call.op, call.params, call.timeoutMs, call.bytes, channel.instance)
      yield* Effect.try({
        try: () => frameLength(frame),
        catch: () => new HelperFailed({ detail: "The request is too large to send. Split it." }),
      })
      const reply = yield* Effect.catchTag(
        exchange(channel, id, frame, call.timeoutMs + GRACE_MS),
        "ChannelBroken",
        Effect.succeed,
      )
      if (reply === undefined) {
        const silence = `no answer came within ${call.timeoutMs} ms`
        return yield* changes ? unknown(silence) : new HelperTimeout({ detail: `${silence} from ${host}` })
      }
      if (!(reply instanceof ChannelBroken)) {
        if (!saysNotRun(reply)) return { reply, channel }
        // A mailbox and a relay outlive their helper. Its successor holds none of the keys that this channel stood for.
        yield* channel.close
        if (isRetry) return yield* new ConnectionLost({ host, reason: "its helper keeps restarting" })
        continue
      }
      const recalled = changes ? yield* recall(channel, id, reply, call) : undefined
      if (recalled) return { reply: recalled, channel: yield* Effect.orElseSucceed(connected, () => channel) }
      if (isRetry || call.op === "shutdown") return yield* new ConnectionLost({ host, reason: reply.reason })
    }
  })

  const keepKeysHeld = Effect.fnUntraced(function* (channel: KeptChannel) {
    const ping = Effect.suspend(() => {
      const { id, frame } = messages.request("ping", {}, LEASE_PING_MS)
      return channel.exchange(id, frame)
    })
    if (leaseRenewal) yield* Fiber.interrupt(leaseRenewal)
    leaseRenewal = yield* Effect.forkIn(
      Effect.ignore(Effect.repeat(Effect.delay(ping, LEASE_PING_MS), { times: LEASE_PINGS - 1 })),
      channel.scope,
    )
  })

  const request = Effect.fnUntraced(function* (call: Call) {
    const { reply, channel } = yield* send(call)
    const result = yield* readReply(host, call.op, reply)
    if (channel.kind === "sftp" && Predicate.hasProperty(result, "held") && result.held !== 0)
      yield* keepKeysHeld(channel)
    if (call.op === "shutdown") yield* channel.close
    return { result, bytes: reply.bytes }
  })

  // `readReply` has checked the result and the error against this operation's schemas.
  return request as <Op extends DriverOp>(
    call: Call & { readonly op: Op },
  ) => Effect.Effect<Answer<Op>, OpError<Op> | ConnectionError>
}

export type HelperClient = ReturnType<typeof helperClient>

const readReply = (host: string, op: DriverOp, { message }: Frame): Effect.Effect<unknown, unknown> => {
  const { result, error }: Record<"result" | "error", Schema.Codec<unknown, unknown>> = DriverOps[op]
  const reply = isReply(message) ? message : undefined
  const failed = reply?.error !== undefined
  const decoded = failed
    ? Schema.decodeUnknownOption(error)(reply.error)
    : Schema.decodeUnknownOption(result)(reply?.result)
  if (Option.isNone(decoded)) return Effect.fail(new BadHelperResponse({ host, op }))
  return failed ? Effect.fail(decoded.value) : Effect.succeed(decoded.value)
}
