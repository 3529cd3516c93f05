import { randomBytes } from "node:crypto"
import * as Effect from "effect/Effect"
import * as Exit from "effect/Exit"
import * as Fiber from "effect/Fiber"
import * as Schedule from "effect/Schedule"
import { decodeFrame } from "../../../domain/desktop/protocol/frames.ts"
import type { SshFailure } from "../../../domain/desktop/ssh/SshFailure.ts"
import type { RemoteFiles, SshConnection } from "../../../services/desktop/SshTransport.ts"
import { type Channel, ChannelBroken } from "./Channel.ts"
import { clientMessages, instanceIn } from "./messages.ts"

/** A helper that leaves a request lying this long is taken for dead. */
const PICKUP_MS = 3_000
const CHECK_EVERY_MS = 1_500
const MAX_POLL_MS = 40

/** Windows reports a file that the helper or an antivirus has open as a bare failure, which soon passes. */
export const despiteLocks = <A>(step: Effect.Effect<A, SshFailure>) =>
  Effect.retry(step, { while: (failure) => failure.kind === "failed", times: 7, schedule: Schedule.exponential("10 millis") })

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

  const send = (frame: Buffer) =>
    Effect.suspend(() => {
      const name = `${prefix}-${String(++count).padStart(10, "0")}`
      return Effect.as(files.write(`${name}.req`, frame), name)
    })

  /** Polls at a tenth of the time waited so far, so that a quick reply is seen at once and a long wait costs little. */
  const collect = Effect.fnUntraced(function* (name: string) {
    const since = performance.now()
    const look = Effect.catchIf(despiteLocks(files.read(`${name}.res`)), (failure) => failure.kind === "missing", () => Effect.undefined)
    let data = yield* look
    while (data === undefined) {
      yield* Effect.sleep(Math.min(MAX_POLL_MS, 1 + (performance.now() - since) / 10))
      data = yield* look
    }
    yield* Effect.forkIn(Effect.ignore(despiteLocks(files.remove(`${name}.res`))), scope, { startImmediately: true })
    const reply = data
    return yield* Effect.try({ try: () => decodeFrame(reply), catch: (error) => broken((error as Error).message) })
  })

  /** The helper deletes a request before it runs it, so one that can still be deleted here has not run. */
  const withdraw = (name: string) => Effect.isSuccess(files.remove(`${name}.req`))

  /** A reply to `status`, which shows that a helper lives and which one. */
  const probe = Effect.gen(function* () {
    const name = yield* send(messages.request("status", {}, PICKUP_MS).frame)
    const giveUp = Effect.gen(function* () {
      yield* Effect.sleep(PICKUP_MS)
      if (!(yield* withdraw(name))) yield* Effect.sleep(4 * PICKUP_MS)
      return yield* broken("the helper ended")
    })
    return yield* Effect.raceFirst(collect(name), giveUp)
  })

  const asBroken = <A>(program: Effect.Effect<A, SshFailure | ChannelBroken>) =>
    Effect.mapError(program, (error) => (error._tag === "SshFailure" ? broken(error.message) : error))

  const exchange = Effect.fnUntraced(function* (_id: number, frame: Buffer) {
    const name = yield* asBroken(send(frame))
    // Forked, so that a check under way still collects its reply when this request is answered first.
    const check = Effect.forkIn(asBroken(probe), scope).pipe(
      Effect.flatMap(Fiber.await),
      Effect.flatMap((exit) => (Exit.hasInterrupts(exit) ? Effect.fail(broken("the link was closed")) : exit)),
    )
    return yield* Effect.raceFirst(asBroken(collect(name)), Effect.forever(Effect.delay(check, CHECK_EVERY_MS))).pipe(
      Effect.catch(({ reason }) => Effect.flatMap(withdraw(name), (withdrawn) => Effect.fail(broken(reason, withdrawn)))),
    )
  })

  const channel: Channel = {
    kind: "sftp",
    instance: yield* Effect.flatMap(asBroken(probe), instanceIn),
    exchange,
    post: (frame) => Effect.ignore(send(frame)),
    isOpen: () => open,
  }
  return channel
})
