import type * as Cause from "effect/Cause"
import * as ByteSize from "effect/ByteSize"
import * as Effect from "effect/Effect"
import * as HttpRouter from "effect/http/HttpRouter"
import { type HttpServerRequest, MaxBodySize } from "effect/http/HttpServerRequest"
import * as HttpServerResponse from "effect/http/HttpServerResponse"
import * as Queue from "effect/Queue"
import * as Stream from "effect/Stream"
import { MAX_FRAME_BYTES, encodeFrame, frameLength } from "../../../domain/desktop/protocol/frames.ts"
import { MISDIRECTED, RELAY_PING_MS } from "../../../domain/desktop/relayRules.ts"
import { refusal } from "../../../domain/fleet/wire/errors.ts"
import { Credentials } from "../../../services/fleet/relay/Credentials.ts"

type Outlet = Queue.Queue<Uint8Array, Cause.Done>

interface AgentLink {
  readonly requests: Outlet
  /** The callers that wait, by request id. */
  readonly callers: Map<string, Outlet>
}

const PING = encodeFrame({})
/** A reader of frames skips what comes before the first. */
const FILLER = Buffer.from(" ")
const misdirected = HttpServerResponse.empty({ status: MISDIRECTED })

const bearerOf = (request: HttpServerRequest) => request.headers.authorization?.replace(/^Bearer /i, "") ?? ""

const frameOf = Effect.fnUntraced(function* (request: HttpServerRequest) {
  const body = Buffer.from(
    yield* Effect.provideService(request.arrayBuffer, MaxBodySize, ByteSize.bytes(MAX_FRAME_BYTES)),
  )
  const notAFrame = () => refusal("BAD_REQUEST", "The body must be exactly one frame of the helper protocol.")
  return (yield* Effect.try({ try: () => frameLength(body), catch: notAFrame })) === body.length
    ? body
    : yield* notAFrame()
})

const streamed = (outlet: Outlet) =>
  HttpServerResponse.stream(Stream.fromQueue(outlet), {
    contentType: "application/octet-stream",
    headers: { "cache-control": "no-store, no-transform", "x-accel-buffering": "no" },
  })

const hangUp = ({ requests, callers }: AgentLink) =>
  [requests, ...callers.values()].forEach((outlet) => Queue.endUnsafe(outlet))

/** Passes helper frames between the operator and agents. It reads none of them, and holds them only in memory. */
export const DesktopRoutes = HttpRouter.use(
  Effect.fnUntraced(function* (router) {
    const credentials = yield* Credentials
    const links = new Map<string, AgentLink>()

    const link = Effect.fnUntraced(function* (request: HttpServerRequest) {
      const whoIsIt = credentials.device(bearerOf(request))
      const machine = yield* whoIsIt
      const link: AgentLink = { requests: yield* Queue.unbounded<Uint8Array, Cause.Done>(), callers: new Map() }
      const previous = links.get(machine)
      if (previous) hangUp(previous)
      links.set(machine, link)
      const detach = Effect.sync(() => {
        if (links.get(machine) === link) links.delete(machine)
        hangUp(link)
      })
      // Checking the token each time ends the link of a machine that was unpaired.
      const ping = Effect.andThen(Queue.offer(link.requests, PING), Effect.delay(whoIsIt, RELAY_PING_MS))
      yield* Effect.forkScoped(Effect.ignore(Effect.ensuring(Effect.forever(ping), detach)), { startImmediately: true })
      return streamed(link.requests)
    })

    const call = Effect.fnUntraced(function* (request: HttpServerRequest) {
      yield* credentials.operator(bearerOf(request))
      const { machine = "", id } = yield* HttpRouter.params
      const frame = yield* frameOf(request)
      const link = links.get(machine)
      if (link === undefined) return misdirected
      if (id === undefined) return yield* Effect.as(Queue.offer(link.requests, frame), HttpServerResponse.empty())

      const caller: Outlet = yield* Queue.unbounded<Uint8Array, Cause.Done>()
      link.callers.set(id, caller)
      yield* Effect.addFinalizer(() => Effect.sync(() => link.callers.get(id) === caller && link.callers.delete(id)))
      yield* Queue.offer(link.requests, frame)
      yield* Effect.forkScoped(Effect.forever(Effect.delay(Queue.offer(caller, FILLER), RELAY_PING_MS)))
      return streamed(caller)
    })

    const reply = Effect.fnUntraced(function* (request: HttpServerRequest) {
      const machine = yield* credentials.device(bearerOf(request))
      const { id = "" } = yield* HttpRouter.params
      const caller = links.get(machine)?.callers.get(id)
      if (caller === undefined) return misdirected
      Queue.offerUnsafe(caller, yield* frameOf(request))
      Queue.endUnsafe(caller)
      return HttpServerResponse.empty()
    })

    yield* router.add("GET", "/v1/desktop/link", link)
    yield* router.add("POST", "/v1/desktop/calls/:machine/:id?", call)
    yield* router.add("POST", "/v1/desktop/replies/:id", reply)
  }),
)
