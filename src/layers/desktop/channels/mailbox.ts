import { randomBytes } from "node:crypto"
import * as Effect from "effect/Effect"
import * as Exit from "effect/Exit"
import * as Fiber from "effect/Fiber"
import { decodeFrame } from "../../../domain/desktop/protocol/frames.ts"
import type { SshFailure } from "../../../domain/desktop/ssh/SshFailure.ts"
import type { RemoteFiles, SshConnection } from "../../../services/desktop/SshTransport.ts"
import { type Channel, ChannelBroken } from "./Channel.ts"
import { clientMessages, instanceIn } from "./messages.ts"

/** A helper that leaves a request lying this long is taken for dead. */
const PICKUP_MS = 3_000
const CHECK_EVERY_MS = 1_500
const MAX_POLL_MS = 40
/** The helper sweeps files away after five minutes. */
const DRAFT_KEEPS_MS = 4 * 60_000

/** Requests and replies as files in the helper's `mailbox` folder, for an sshd that forbids forwarding. */
export const openMailbox = Effect.fnUntraced(function* (connection: SshConnection, files: RemoteFiles, folder: string) {
  const scope = yield* Effect.scope
  const messages = clientMessages()
  const prefix = `${folder}/mailbox/${randomBytes(8).toString("hex")}`
  let count = 0
  let open = true
  yield* Effect.forkScoped(Effect.map(connection.ended, () => (open = false)))

  const broken = (reason: string, undelivered = false) => {
    open = false
    return new ChannelBroken({ reason, undelivered })
  }

  const newName = () => `${prefix}-${String(++count).padStart(10, "0")}`
  let spare: { readonly since: number; readonly publish: Effect.Success<ReturnType<RemoteFiles["draft"]>> } | undefined
  let restocking = false
  const newDraft = Effect.suspend(() => files.draft(`${newName()}.draft`))
  const restock = Effect.map(newDraft, (publish) => {
    spare = { since: Date.now(), publish }
    restocking = false
  })

  /** Keeps the next request's file open ahead of time, which saves that request a round trip. */
  const send = Effect.fnUntraced(function* (name: string, frame: Buffer) {
    const ready = spare && Date.now() - spare.since < DRAFT_KEEPS_MS ? spare.publish : undefined
    spare = undefined
    if (!restocking) {
      restocking = true
      yield* Effect.forkIn(Effect.ignore(restock), scope, { startImmediately: true })
    }
    yield* (ready ?? (yield* newDraft))(frame, `${name}.req`)
  })

  /** Polls at a tenth of the time waited so far, so that a quick reply is seen at once and a long wait costs little. */
  const collect = Effect.fnUntraced(function* (name: string) {
    const since = performance.now()
    const reply = yield* files.readOnceThere(`${name}.res`, () =>
      Math.min(MAX_POLL_MS, 1 + (performance.now() - since) / 10),
    )
    yield* Effect.forkIn(Effect.ignore(files.remove(`${name}.res`)), scope, { startImmediately: true })
    return yield* Effect.try({ try: () => decodeFrame(reply), catch: (error) => broken((error as Error).message) })
  })

  /** The helper deletes a request before it runs it, so one that can still be deleted here has not run. */
  const withdraw = (name: string) => Effect.isSuccess(files.remove(`${name}.req`))

  /** A reply to `status`, which shows that a helper lives and which one. */
  const probe = Effect.gen(function* () {
    const name = newName()
    const giveUp = Effect.gen(function* () {
      yield* send(name, messages.request("status", {}, PICKUP_MS).frame)
      yield* Effect.sleep(PICKUP_MS)
      if (!(yield* withdraw(name))) yield* Effect.sleep(4 * PICKUP_MS)
      return yield* broken("the helper ended")
    })
    return yield* Effect.raceFirst(giveUp, collect(name))
  })

  const asBroken = <A>(program: Effect.Effect<A, SshFailure | ChannelBroken>) =>
    Effect.mapError(program, (error) => (error._tag === "SshFailure" ? broken(error.message) : error))

  const exchange = Effect.fnUntraced(function* (_id: number, frame: Buffer) {
    const name = newName()
    // Forked, so that a check under way still collects its reply when this request is answered first.
    const check = Effect.forkIn(asBroken(probe), scope).pipe(
      Effect.flatMap(Fiber.await),
      Effect.flatMap((exit) => (Exit.hasInterrupts(exit) ? Effect.fail(broken("the link was closed")) : exit)),
    )
    const sendAndWatch = Effect.andThen(asBroken(send(name, frame)), Effect.forever(Effect.delay(check, CHECK_EVERY_MS)))
    return yield* Effect.raceFirst(sendAndWatch, asBroken(collect(name))).pipe(
      Effect.catch(({ reason }) => Effect.flatMap(withdraw(name), (withdrawn) => Effect.fail(broken(reason, withdrawn)))),
    )
  })

  const channel: Channel = {
    kind: "sftp",
    instance: yield* Effect.flatMap(asBroken(probe), instanceIn),
    exchange,
    post: (frame) => Effect.ignore(send(newName(), frame)),
    isOpen: () => open,
  }
  return channel
})
