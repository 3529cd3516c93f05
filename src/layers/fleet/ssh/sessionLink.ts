/** `RelayLink` for an agent that SSH started: its relay is at the other end of the session's input and output. */
import { createReadStream, writeFileSync } from "node:fs"
import type { Readable, Writable } from "node:stream"
import * as Deferred from "effect/Deferred"
import * as Effect from "effect/Effect"
import * as Stream from "effect/Stream"
import { LinkFailure } from "../../../domain/fleet/LinkFailure.ts"
import { isAdmitted } from "../../../domain/fleet/ssh/admitted.ts"
import {
  type FromMachine,
  HEARTBEAT_MS,
  lineOf,
  lineSplitter,
  MAX_LINE_BYTES,
  type Piece,
  PIECE_BYTES,
  readLine,
  type Reply,
  SILENCE_MS,
  type Start,
  type ToMachine,
} from "../../../domain/fleet/ssh/messages.ts"
import type { DeviceEvent } from "../../../domain/fleet/wire/events.ts"
import type { Offer } from "../../../domain/fleet/wire/task.ts"
import { RelayLink } from "../../../services/fleet/agent/RelayLink.ts"

/** None of these passes, so nothing is tried again. */
const failure = (message: string, status = 410) => new LinkFailure({ status, code: "SSH_SESSION", message })
const ENDED = failure("the SSH session ended")

/** Waits for the dispatcher's first message. `ended` is done once the session has closed or gone silent. */
export const sessionLink = Effect.fnUntraced(function* (input: Readable, output: Writable) {
  const started = Deferred.makeUnsafe<Start, LinkFailure>()
  const ended = Deferred.makeUnsafe<void>()
  const replies = new Map<number, Deferred.Deferred<Reply>>()
  const firstPieces = new Map<string, Piece>()
  let onEvent: ((event: DeviceEvent) => void) | undefined
  let [lastId, silentBeats] = [0, 0]
  let hello: FromMachine

  const end = () => void Deferred.doneUnsafe(ended, Effect.void)
  const orEnded = <A, E>(effect: Effect.Effect<A, E>) =>
    Effect.raceFirst(effect, Effect.andThen(Deferred.await(ended), Effect.fail(ENDED)))
  const split = lineSplitter((line) => {
    const message = readLine(line) as ToMachine | undefined
    if (message?.type === "start") Deferred.doneUnsafe(started, Effect.succeed(message))
    else if (message?.type === "pack") firstPieces.set(message.sha256, message.piece)
    else if (message?.type === "event") onEvent?.(message.event)
    else if (message?.type === "reply" && replies.has(message.id))
      Deferred.doneUnsafe(replies.get(message.id)!, Effect.succeed(message))
  })
  input.on("data", (chunk: Buffer) => ((silentBeats = 0), split(chunk) || end()))
  input.on("end", end).on("error", end)
  output.on("error", end)
  // Counted in beats, so that a machine which was busy or asleep first reads what came meanwhile.
  const watchdog = setInterval(() => ++silentBeats * HEARTBEAT_MS > SILENCE_MS && end(), HEARTBEAT_MS)
  yield* Effect.addFinalizer(() => Effect.sync(() => clearInterval(watchdog)))

  const tell = (message: FromMachine) =>
    orEnded(
      Effect.callback<void, LinkFailure>((resume) => {
        const line = lineOf(message)
        if (line.length > MAX_LINE_BYTES) return resume(Effect.fail(failure("the message is too large", 413)))
        output.write(line, () => resume(Effect.void))
      }),
    )

  const ask = Effect.fnUntraced(function* (message: (id: number) => FromMachine) {
    const [id, answered] = [++lastId, Deferred.makeUnsafe<Reply>()]
    replies.set(id, answered)
    const reply = yield* Effect.andThen(tell(message(id)), orEnded(Deferred.await(answered))).pipe(
      Effect.ensuring(Effect.sync(() => replies.delete(id))),
    )
    return "refusal" in reply ? yield* new LinkFailure(reply.refusal) : reply.value
  })

  const start = yield* orEnded(Deferred.await(started))
  const { machine_id, admitted } = start

  const refuse = ({ task_id, index, attempt }: Offer) => {
    const message = "This agent was started for another command, and admits only that one and its setup."
    const envelope = { task_id, machine_id, index, attempt, message, refusal_reason: "COMMAND_NOT_ALLOWED" }
    output.write(lineOf({ type: "result", id: ++lastId, envelope: { ...envelope, status: "refused" } }))
  }

  const link = RelayLink.of({
    url: "the SSH session",
    machineId: () => machine_id,
    // Events answer it, so it is sent once `listen` is there to hear them.
    hello: (profile) =>
      Effect.as(
        Effect.sync(() => void (hello = { type: "hello", profile })),
        HEARTBEAT_MS,
      ),
    listen: (listener) =>
      Effect.suspend(() => {
        onEvent = (event) =>
          event.type === "task.offer" && !isAdmitted(admitted, event) ? refuse(event) : listener(event)
        return Effect.andThen(Effect.ignore(tell(hello)), Effect.never)
      }),
    heartbeat: (beat) =>
      Effect.map(
        ask((id) => ({ type: "heartbeat", id, beat })),
        Boolean,
      ),
    sendOutput: (output) => tell({ type: "output", output }),
    sendResult: (envelope) => Effect.asVoid(ask((id) => ({ type: "result", id, envelope }))),
    upload: Effect.fn("RelayLink.upload")(function* (sha256, task_id, file) {
      const send = (bytes: Buffer, last: boolean) =>
        ask((id) => ({ type: "upload", id, sha256, task_id, data: bytes.toString("base64"), last }))
      const pieces = Stream.fromAsyncIterable<Buffer, LinkFailure>(
        createReadStream(file, { highWaterMark: PIECE_BYTES }),
        (error) => failure(String(error)),
      )
      let held: Buffer | undefined
      yield* Stream.runForEach(pieces, (piece) => {
        const before = held
        held = piece
        return before ? send(before, false) : Effect.void
      })
      yield* send(held ?? Buffer.of(), true)
    }),
    download: Effect.fn("RelayLink.download")(function* (sha256, file) {
      for (let offset = 0; ; offset += PIECE_BYTES) {
        const piece =
          firstPieces.get(sha256) ?? ((yield* ask((id) => ({ type: "download", id, sha256, offset }))) as Piece)
        firstPieces.delete(sha256)
        yield* Effect.try({
          try: () => writeFileSync(file, piece.data, { encoding: "base64", flag: offset === 0 ? "w" : "a" }),
          catch: (error) => failure(String(error)),
        })
        if (piece.last) return
      }
    }),
    desktopRequests: Stream.never,
    desktopReply: () => Effect.void,
  })
  return { start, link, tell, end, ended: Deferred.await(ended) }
})
