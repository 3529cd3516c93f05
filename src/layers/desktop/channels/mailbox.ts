import { randomBytes } from "node:crypto"
import * as Effect from "effect/Effect"
import * as Exit from "effect/Exit"
import * as Fiber from "effect/Fiber"
import * as Result from "effect/Result"
import { decodeFrame, frameLength } from "../../../domain/desktop/protocol/frames.ts"
import type { SshFailure } from "../../../domain/desktop/ssh/SshFailure.ts"
import type { RemoteFiles, SshConnection } from "../../../services/desktop/SshTransport.ts"
import { type Channel, ChannelBroken } from "./Channel.ts"
import { clientMessages, instanceIn } from "./messages.ts"

/** A helper that leaves a request lying this long is taken for dead. */
const PICKUP_MS = 3_000
const CHECK_EVERY_MS = 1_500
const MAX_POLL_MS = 40
/** Every look under way when a reply lands brings a copy of its start, so a far machine is asked less often. */
const LOOKS_IN_FLIGHT = 5
/** How much less often to look for a reply that could not be written into its slot. */
const FALLBACK_FACTOR = 10
/** The helper sweeps files away after five minutes. */
const DRAFT_KEEPS_MS = 4 * 60_000

/** The helper writes a reply's first bytes last. */
const lengthOnceWhole = (start: Buffer) => Result.getOrUndefined(Result.try(() => frameLength(start)))

/** Requests and replies as files in the helper's `mailbox` folder, for an sshd that forbids forwarding. */
export const openMailbox = Effect.fnUntraced(function* (connection: SshConnection, files: RemoteFiles, folder: string) {
  const scope = yield* Effect.scope
  const messages = clientMessages()
  const prefix = `${folder}/mailbox/${randomBytes(8).toString("hex")}`
  let count = 0
  let open = true
  let roundTripMs = Infinity
  yield* Effect.forkScoped(Effect.map(connection.ended, () => (open = false)))

  const broken = (reason: string, undelivered = false) => {
    open = false
    return new ChannelBroken({ reason, undelivered })
  }

  const inBackground = (work: Effect.Effect<unknown, SshFailure>) =>
    Effect.forkIn(Effect.ignore(work), scope, { startImmediately: true })

  /** Opens the files of one request and its reply. */
  const newEnvelope = Effect.gen(function* () {
    const name = `${prefix}-${String(++count).padStart(10, "0")}`
    const since = Date.now()
    const [publish, slot] = yield* Effect.all(
      [files.draft(`${name}.draft`), Effect.orElseSucceed(files.slot(`${name}.slot`), () => undefined)],
      { concurrency: 2 },
    )
    roundTripMs = Math.min(roundTripMs, Date.now() - since)
    return {
      name,
      since,
      slot,
      send: (frame: Buffer) => publish(frame, `${name}.req`),
      discard: slot ? inBackground(slot.discard) : Effect.void,
    }
  })
  type Envelope = Effect.Success<typeof newEnvelope>

  let spare: Envelope | undefined
  let restocking = false
  const restock = Effect.map(newEnvelope, (envelope) => {
    spare = envelope
    restocking = false
  })

  /** Keeps the next request's files open ahead of time, which saves that request two round trips. */
  const withEnvelope = Effect.fnUntraced(function* <A, E>(use: (envelope: Envelope) => Effect.Effect<A, E>) {
    const ready = spare
    spare = undefined
    if (!restocking) {
      restocking = true
      yield* inBackground(restock)
    }
    const fresh = ready && Date.now() - ready.since < DRAFT_KEEPS_MS
    if (ready && !fresh) yield* ready.discard
    const envelope = fresh ? ready : yield* newEnvelope
    return yield* Effect.ensuring(use(envelope), envelope.discard)
  })

  /** Polls at a tenth of the time waited so far, so that a quick reply is seen at once and a long wait costs little. */
  const collect = Effect.fnUntraced(function* ({ name, slot }: Envelope) {
    const since = performance.now()
    const pauseMs = () =>
      Math.min(MAX_POLL_MS, Math.max(roundTripMs / LOOKS_IN_FLIGHT, 1 + (performance.now() - since) / 10))
    const asFile = files
      .readOnceThere(`${name}.res`, () => pauseMs() * (slot ? FALLBACK_FACTOR : 1))
      .pipe(Effect.tap(() => inBackground(files.remove(`${name}.res`))))
    const reply = yield* slot ? Effect.raceFirst(slot.readOnceFull(lengthOnceWhole, pauseMs), asFile) : asFile
    return yield* Effect.try({ try: () => decodeFrame(reply), catch: (error) => broken((error as Error).message) })
  })

  /** The helper deletes a request before it runs it, so one that can still be deleted here has not run. */
  const withdraw = (name: string) => Effect.isSuccess(files.remove(`${name}.req`))

  /** A reply to `status`, which shows that a helper lives and which one. */
  const probe = withEnvelope((envelope) => {
    const giveUp = Effect.gen(function* () {
      yield* envelope.send(messages.request("status", {}, PICKUP_MS).frame)
      yield* Effect.sleep(PICKUP_MS)
      if (!(yield* withdraw(envelope.name))) yield* Effect.sleep(4 * PICKUP_MS)
      return yield* broken("the helper ended")
    })
    return Effect.raceFirst(giveUp, collect(envelope))
  })

  const asBroken = <A>(program: Effect.Effect<A, SshFailure | ChannelBroken>) =>
    Effect.mapError(program, (error) => (error._tag === "SshFailure" ? broken(error.message) : error))

  // Forked, so that a check under way still collects its reply when the request is answered first.
  const check = Effect.forkIn(asBroken(probe), scope).pipe(
    Effect.flatMap(Fiber.await),
    Effect.flatMap((exit) => (Exit.hasInterrupts(exit) ? Effect.fail(broken("the link was closed")) : exit)),
  )

  const exchange = (envelope: Envelope, frame: Buffer) => {
    const sendAndWatch = Effect.andThen(
      asBroken(envelope.send(frame)),
      Effect.forever(Effect.delay(check, CHECK_EVERY_MS)),
    )
    return Effect.raceFirst(sendAndWatch, asBroken(collect(envelope))).pipe(
      Effect.catch(({ reason }) =>
        Effect.flatMap(withdraw(envelope.name), (withdrawn) => Effect.fail(broken(reason, withdrawn))),
      ),
    )
  }

  const channel: Channel = {
    kind: "sftp",
    instance: yield* Effect.flatMap(asBroken(probe), instanceIn),
    exchange: (_id, frame) => asBroken(withEnvelope((envelope) => exchange(envelope, frame))),
    post: (frame) => Effect.ignore(withEnvelope((envelope) => envelope.send(frame))),
    isOpen: () => open,
  }
  return channel
})
