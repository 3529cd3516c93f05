/** The helper's side of the wire, in front of a driver in memory. */
import { randomUUID } from "node:crypto"
import type { Duplex } from "node:stream"
import * as Effect from "effect/Effect"
import type * as Fiber from "effect/Fiber"
import * as FiberSet from "effect/FiberSet"
import * as Schema from "effect/Schema"
import type { Host } from "../../domain/desktop/Host.ts"
import { encodeFrame, frameReader, proofOf } from "../../domain/desktop/protocol/frames.ts"
import { type ClientMessage, type ReadyFile, protocolVersion } from "../../domain/desktop/protocol/messages.ts"
import { DriverOps } from "../../domain/desktop/protocol/ops.ts"
import type { Driver } from "../../services/desktop/Driver.ts"

type Request = Extract<ClientMessage, { readonly op: string }>

export const makeFakeHelper = Effect.fnUntraced(function* (driver: Driver["Service"], host: Host) {
  const fork = yield* FiberSet.makeRuntime()
  const [instance, secret] = [randomUUID(), randomUUID()]
  const ready: ReadyFile = { protocol: protocolVersion, instance, secret, processId: 1, sessionId: 1, port: 1 }
  /** Kept, so that a reply that was lost with its link can be recalled. */
  const requests = new Map<number, Fiber.Fiber<Buffer, unknown>>()

  const run = ({ id, op, params, timeoutMs }: Request, bytes: Uint8Array) =>
    Effect.match(driver.request(host, op, params as never, { timeoutMs, bytes }), {
      onSuccess: (answer) => encodeFrame({ id, result: answer.result }, answer.bytes),
      onFailure: (error) => encodeFrame({ id, error: Schema.encodeUnknownSync(DriverOps[op].error)(error) }),
    })

  const receive = (message: ClientMessage, bytes: Uint8Array, socket: Duplex) => {
    if ("cancel" in message) return requests.get(message.cancel)?.interruptUnsafe()
    if ("op" in message) requests.set(message.id, fork(run(message, bytes)))
    const id = "op" in message ? message.id : message.recall
    const request = requests.get(id)
    const cancelled = encodeFrame({ id, error: { _tag: "HelperTimeout", detail: "it was cancelled" } })
    if (request) request.addObserver((exit) => socket.write(exit._tag === "Success" ? exit.value : cancelled))
    else socket.write(encodeFrame({ id, notRun: true }))
  }

  const serve = (socket: Duplex) =>
    Effect.sync(() => {
      const read = frameReader()
      socket.on("data", (chunk: Buffer) => {
        for (const frame of read(chunk)) {
          const message = frame.message as ClientMessage | { readonly nonce: string } | { readonly proof: string }
          if ("client" in message) receive(message, frame.bytes, socket)
          if (!("nonce" in message)) continue
          const proof = proofOf("helper", secret, message.nonce, instance)
          socket.write(encodeFrame({ protocol: protocolVersion, instance, nonce: instance, proof }))
        }
      })
    })

  return { ready, serve }
})
export type FakeHelper = Effect.Success<ReturnType<typeof makeFakeHelper>>
