/** The Linux driver as a channel: it answers the frames that the Windows helper would, inside this process. */
import { randomUUID } from "node:crypto"
import * as Deferred from "effect/Deferred"
import * as Effect from "effect/Effect"
import * as Fiber from "effect/Fiber"
import * as Option from "effect/Option"
import * as Schema from "effect/Schema"
import { HostUnreachable } from "../../../domain/desktop/connectionErrors.ts"
import { HelperFailed, HelperTimeout, UnknownOutcome } from "../../../domain/desktop/errors.ts"
import type { Environment } from "../../../domain/desktop/linux/session.ts"
import { decodeFrame, type Frame, NO_BYTES } from "../../../domain/desktop/protocol/frames.ts"
import type { ClientMessage } from "../../../domain/desktop/protocol/messages.ts"
import { DriverOps } from "../../../domain/desktop/protocol/ops.ts"
import { type Channel, ChannelBroken } from "../channels/Channel.ts"
import { heldOf, release } from "./devices.ts"
import type { Machine } from "./Machine.ts"
import { operations, type Request } from "./operations.ts"
import { pause } from "./Pending.ts"
import { openSession, type Session } from "./Session.ts"
import { turnOf } from "./turn.ts"

export { socketForX } from "./x11.ts"

const OPEN_MS = 20_000
const REPLIES_KEPT = 64
/** Keys are let go when nothing has been sent for this long, in case whoever pressed them is gone. */
const HELD_MS = 300_000

type Call = Extract<ClientMessage, { op: unknown }>
type Operation = (session: Session, params: unknown, request: Request) => Effect.Effect<object, object>

/** Errors cross as their tag and fields. */
const plain = (error: unknown) =>
  error instanceof Error ? { ...error, _tag: (error as { _tag?: string })._tag } : error

const unknown = (id: number, detail: string): Frame => ({
  message: { id, error: plain(new UnknownOutcome({ detail })) },
  bytes: NO_BYTES,
})

const answer = (session: Session, { id, op, params, timeoutMs }: Call, request: Request) => {
  const { changes, params: Params } = Object.hasOwn(DriverOps, op)
    ? DriverOps[op]
    : { changes: false, params: Schema.Never }
  const late = `the desktop gave no answer within ${timeoutMs} ms`
  const run = Option.match(Schema.decodeUnknownOption(Params as Schema.Codec<unknown, unknown>)(params), {
    onNone: () =>
      Effect.fail(
        new HelperFailed({ detail: "The Linux driver cannot read this request. Update Farhand on both sides." }),
      ),
    onSome: (decoded) => Effect.suspend(() => (operations[op] as Operation)(session, decoded, request)),
  })
  return (run as Effect.Effect<object, object>).pipe(
    Effect.raceFirst(
      Effect.andThen(pause(timeoutMs), Effect.fail(new (changes ? UnknownOutcome : HelperTimeout)({ detail: late }))),
    ),
    Effect.catchDefect((defect) =>
      Effect.fail(
        new (changes ? UnknownOutcome : HelperFailed)({
          detail: `the Linux driver failed (${JSON.stringify(String(defect))})`,
        }),
      ),
    ),
    Effect.match({
      onFailure: (error): Frame => ({ message: { id, error: plain(error) }, bytes: NO_BYTES }),
      onSuccess: (value): Frame => {
        const { result, bytes } = ("bytes" in value ? value : { result: value, bytes: NO_BYTES }) as {
          result: object
          bytes: Uint8Array
        }
        const fields = Object.entries(result).map(([name, field]) => [name, plain(field)])
        return { message: { id, result: Object.fromEntries(fields) }, bytes }
      },
    }),
    Effect.withSpan(`LinuxDriver.${op}`),
  )
}

/** `ended` gives the reason once the way to the machine has closed. */
export const openLinuxChannel = Effect.fnUntraced(function* (
  machine: Machine,
  ownEnv?: Environment,
  ended: Effect.Effect<string> = Effect.never,
) {
  const lost = Deferred.makeUnsafe<string>()
  const onEnd = (reason: string) => void Deferred.doneUnsafe(lost, Effect.succeed(reason))
  const scope = yield* Effect.scope
  yield* Effect.forkIn(Effect.map(ended, onEnd), scope)
  const unreachable = (reason: string) => Effect.fail(new HostUnreachable({ host: machine.label, reason }))
  const session = yield* Effect.raceAllFirst([
    openSession(machine, ownEnv, onEnd),
    Effect.flatMap(ended, unreachable),
    Effect.andThen(pause(OPEN_MS), unreachable("its desktop session did not answer")),
  ])
  const releaseAll = Effect.map(
    release(session, () => true),
    turnOf(session).publish,
  )
  yield* Effect.addFinalizer(() =>
    Effect.gen(function* () {
      const wasHolding = heldOf(session).down.length > 0
      yield* releaseAll
      if (wasHolding && session.x)
        yield* Effect.raceAllFirst([session.x.call("GetInputFocus"), Deferred.await(lost), pause(1000)])
      onEnd("it was closed here")
    }),
  )

  const instance = randomUUID()
  /** The requests that are running, and the last ones that changed something, whose replies the relay may lose. */
  const requests = new Map<string, Fiber.Fiber<Frame>>()
  const latestLinks = new Map<string, number>()
  const finished: Array<{ readonly client: string; readonly id: number }> = []
  /** By client, the highest id whose reply has been dropped. */
  const forgotten = new Map<string, number>()
  let watch: Fiber.Fiber<void> | undefined
  const notRun = (id: number) => Effect.succeed<Frame>({ message: { id, notRun: true }, bytes: NO_BYTES })

  const keep = (client: string, id: number) => {
    if (finished.push({ client, id }) <= REPLIES_KEPT) return
    const old = finished.shift()!
    requests.delete(`${old.client} ${old.id}`)
    forgotten.set(old.client, Math.max(old.id, forgotten.get(old.client) ?? 0))
  }

  const serve = Effect.fnUntraced(function* ({ message, bytes }: Frame, id: number) {
    const request = message as ClientMessage
    const key = `${request.client} ${id}`
    let running = requests.get(key)
    if (running === undefined && "recall" in request) {
      if (request.instance !== instance) return unknown(id, "the driver restarted before it answered")
      if (id <= (forgotten.get(request.client) ?? 0)) return unknown(id, "its reply is no longer kept")
    }
    if (running === undefined) {
      const link = ("op" in request && request.link) || 0
      const isRefused =
        !("op" in request) ||
        (request.instance ?? instance) !== instance ||
        link < (latestLinks.get(request.client) ?? 0)
      // A request that was said not to have run must not run when it arrives after all.
      const work = isRefused ? notRun(id) : answer(session, request, { client: request.client, instance, bytes })
      if (!isRefused) latestLinks.set(request.client, link)
      requests.set(key, (running = yield* Effect.forkIn(work, scope, { startImmediately: true })))
      running.addObserver(() =>
        isRefused || DriverOps[request.op]?.changes ? keep(request.client, id) : requests.delete(key),
      )
    }
    const exit = yield* Fiber.await(running)
    if (watch) yield* Fiber.interrupt(watch)
    watch =
      heldOf(session).down.length > 0
        ? yield* Effect.forkIn(Effect.andThen(pause(HELD_MS), releaseAll), scope)
        : undefined
    return exit._tag === "Success" ? exit.value : unknown(id, "it was cancelled while it ran")
  })

  const isOpen = () => !Deferred.isDoneUnsafe(lost)
  const broken = (undelivered: boolean) =>
    Effect.flatMap(Deferred.await(lost), (reason) => Effect.fail(new ChannelBroken({ reason, undelivered })))
  const channel: Channel = {
    kind: "sockets",
    instance,
    isOpen,
    exchange: (id, frame) =>
      Effect.suspend(() =>
        isOpen()
          ? // Calls that fail with the link read like elements that have gone, so such a reply must not count.
            Effect.raceFirst(
              Effect.tap(serve(decodeFrame(frame), id), () => (isOpen() ? Effect.void : broken(false))),
              broken(false),
            )
          : broken(true),
      ),
    post: (frame) =>
      Effect.suspend(() => {
        const request = decodeFrame(frame).message as ClientMessage
        const running = "cancel" in request ? requests.get(`${request.client} ${request.cancel}`) : undefined
        return running ? Fiber.interrupt(running) : Effect.void
      }),
  }
  return channel
})
