import type { Readable, Writable } from "node:stream"
import * as Deferred from "effect/Deferred"
import * as Effect from "effect/Effect"
import * as Option from "effect/Option"
import * as Predicate from "effect/Predicate"
import * as Schema from "effect/Schema"
import { type Frame, frameReader } from "../../../domain/desktop/protocol/frames.ts"
import { Hello } from "../../../domain/desktop/protocol/messages.ts"
import { type Channel, ChannelBroken } from "./Channel.ts"

type Waiter = (reply: Effect.Effect<Frame, ChannelBroken>) => void

const decodeHello = Schema.decodeUnknownOption(Hello)

/** Frames over a byte stream, which is all that a port forward and a child's stdio have in common. */
export const framedStream = Effect.fnUntraced(function* (
  input: Readable,
  output: Writable,
  ended: Effect.Effect<string>,
) {
  const hello = yield* Deferred.make<Hello, ChannelBroken>()
  // A recall can wait for the same reply as a request whose sender has gone away.
  const waiting = new Map<unknown, Set<Waiter>>()
  let brokenBecause: string | undefined

  const breakOff = (reason: string) => {
    const failure = Effect.fail(new ChannelBroken({ reason: (brokenBecause ??= reason) }))
    Deferred.doneUnsafe(hello, failure)
    for (const id of waiting.keys()) settle(id, failure)
  }
  const settle = (id: unknown, reply: Parameters<Waiter>[0]) => {
    const waiters = waiting.get(id) ?? []
    waiting.delete(id)
    for (const waiter of waiters) waiter(reply)
  }
  const receive = (frame: Frame) => {
    if (Predicate.hasProperty(frame.message, "id")) return settle(frame.message.id, Effect.succeed(frame))
    Deferred.doneUnsafe(
      hello,
      Effect.succeed(Option.getOrThrowWith(decodeHello(frame.message), () => new Error("it speaks another protocol"))),
    )
  }

  const read = frameReader()
  input.on("data", (chunk: Buffer) => {
    try {
      if (brokenBecause === undefined) read(chunk).forEach(receive)
    } catch (error) {
      breakOff((error as Error).message)
    }
  })
  input.on("end", () => breakOff("the helper ended"))
  for (const stream of [input, output]) stream.on("error", (error) => breakOff(error.message))
  yield* Effect.forkScoped(Effect.map(ended, breakOff))
  yield* Effect.addFinalizer(() => Effect.sync(() => breakOff("the link was closed")))

  const link: Omit<Channel, "kind" | "instance"> = {
    isOpen: () => brokenBecause === undefined,
    post: (frame) => Effect.sync(() => void (brokenBecause ?? output.write(frame))),
    exchange: (id, frame) =>
      Effect.callback<Frame, ChannelBroken>((resume) => {
        if (brokenBecause !== undefined)
          return resume(Effect.fail(new ChannelBroken({ reason: brokenBecause, undelivered: true })))
        const waiters = waiting.get(id) ?? new Set()
        waiting.set(id, waiters.add(resume))
        output.write(frame)
        return Effect.sync(() => waiters.delete(resume) && waiters.size === 0 && waiting.delete(id))
      }),
  }
  return { link, hello: Deferred.await(hello) }
})
