import { createReadStream, createWriteStream } from "node:fs"
import * as http from "node:http"
import * as https from "node:https"
import { pipeline } from "node:stream/promises"
import * as Data from "effect/Data"
import * as Effect from "effect/Effect"
import * as Sse from "effect/encoding/Sse"
import * as Option from "effect/Option"
import * as Schedule from "effect/Schedule"
import * as Schema from "effect/Schema"
import { DeviceEvent } from "../../../domain/fleet/wire/events.ts"
import { replyText } from "../../replyText.ts"

/** Status 0: there was no answer. */
export class LinkFailure extends Data.TaggedError("LinkFailure")<{
  readonly status: number
  readonly code: string
  readonly message: string
}> {}

export const isPassing = ({ status }: LinkFailure) =>
  status === 0 || status === 408 || status === 429 || (status >= 500 && status !== 507)

/** The relay itself said no. A proxy whose relay is down may answer 404, and that must end no job and drop no result. */
export const isFinal = (error: LinkFailure) => error.status === 413 || (!isPassing(error) && error.code !== "HTTP")

export const backoff = Schedule.min([Schedule.exponential("250 millis"), Schedule.spaced("10 seconds")]).pipe(
  Schedule.jittered,
)

/** Rides out a relay that is down or busy: for ever, or for so many more tries. */
export const insist = <A>(call: Effect.Effect<A, LinkFailure>, times = Number.POSITIVE_INFINITY) =>
  Effect.retry(call, { until: isFinal, schedule: backoff, times })

const SILENCE_MS = 30_000
/** A proxy that buffers lets us connect and then passes nothing on. */
const READY_WITHIN_MS = 10_000
const MISSED_PINGS = 3
/** W2M's relay names no interval and sends a comment every 15 s. */
const W2M_PING_MS = 15_000

const decodeRefusal = Schema.decodeUnknownOption(
  Schema.fromJsonString(Schema.Struct({ error: Schema.Struct({ code: Schema.String, message: Schema.String }) })),
)
const decodeEvent = Schema.decodeUnknownOption(Schema.fromJsonString(DeviceEvent))

const asFailure = (error: unknown) => {
  if (error instanceof LinkFailure) return error
  const { code = "UNREACHABLE", message } = error as NodeJS.ErrnoException
  return new LinkFailure({ status: 0, code, message: message || code })
}

interface Call {
  readonly method: "GET" | "POST" | "PUT"
  readonly path: string
  readonly json?: unknown
  readonly file?: string
}

/** The agent's side of the wire. It only dials out, and follows no redirect, so the token goes to `url` alone. */
export const relayLink = Effect.fnUntraced(function* (url: string, token: () => string | null) {
  const client = url.startsWith("https:") ? https : http
  const agent = yield* Effect.acquireRelease(
    Effect.sync(() => new client.Agent({ keepAlive: true, noDelay: true, timeout: 4000 })),
    (agent) => Effect.sync(() => agent.destroy()),
  )

  const send = ({ method, path, json, file }: Call, signal: AbortSignal) =>
    new Promise<http.IncomingMessage>((resolve, reject) => {
      const bearer = path === "/v1/pair" ? null : token()
      const headers = {
        ...(bearer !== null && { authorization: `Bearer ${bearer}` }),
        ...(method !== "GET" && { "content-type": file ? "application/octet-stream" : "application/json" }),
      }
      const request = client.request(url + path, { method, headers, agent, signal, timeout: SILENCE_MS }, resolve)
      request.on("error", reject).on("timeout", () => request.destroy(new Error("the relay went silent")))
      if (file) pipeline(createReadStream(file), request).catch(reject)
      else request.end(json === undefined ? undefined : JSON.stringify(json))
    })

  const call = <A>(what: Call, read: (response: http.IncomingMessage) => Promise<A>) =>
    Effect.tryPromise({
      try: async (signal) => {
        const response = await send(what, signal)
        const status = response.statusCode ?? 0
        if (status >= 200 && status < 300) return read(response)
        const refusal = Option.getOrUndefined(decodeRefusal(await replyText(response)))
        throw new LinkFailure({ status, code: "HTTP", message: `HTTP ${status}`, ...refusal?.error })
      },
      catch: asFailure,
    })

  const listen = async (response: http.IncomingMessage, onEvent: (event: DeviceEvent) => void): Promise<never> => {
    const giveUpAfter = (ms: number, why: string) => setTimeout(() => response.destroy(new Error(why)), ms)
    let watchdog = giveUpAfter(READY_WITHIN_MS, "no event arrived; a proxy may be buffering the stream")
    let ready = false
    response.socket.setTimeout(0)
    const parser = Sse.makeParser(
      (frame) => {
        const event = frame._tag === "Event" ? Option.getOrUndefined(decodeEvent(frame.data)) : undefined
        if (event?.type === "ready") {
          ready = true
          clearTimeout(watchdog)
          watchdog = giveUpAfter(
            MISSED_PINGS * Math.max(event.heartbeat_ms ?? W2M_PING_MS, 500),
            "the relay went silent",
          )
        }
        if (event) onEvent(event)
      },
      { maxEventSize: 32 * 2 ** 20 },
    )
    try {
      for await (const chunk of response.setEncoding("utf8")) {
        if (ready) watchdog.refresh()
        const tooLarge = parser.feed(chunk)
        if (tooLarge) throw tooLarge
      }
      throw new Error("the relay closed the stream")
    } finally {
      clearTimeout(watchdog)
    }
  }

  return {
    url,
    post: <A>(path: string, json: unknown, reply: Schema.ConstraintDecoder<A>) =>
      call({ method: "POST", path, json }, async (response) => {
        const body = await replyText(response)
        try {
          return Schema.decodeUnknownSync(reply)(JSON.parse(body))
        } catch {
          throw new Error("the answer is not a relay's; check the URL")
        }
      }),
    upload: (sha256: string, taskId: string, file: string) =>
      call({ method: "PUT", path: `/v1/blobs/${sha256}?task_id=${taskId}`, file }, replyText),
    download: (sha256: string, file: string) =>
      call({ method: "GET", path: `/v1/blobs/${sha256}` }, (response) => pipeline(response, createWriteStream(file))),
    /** Ends only by failing. */
    stream: (machineId: string, onEvent: (event: DeviceEvent) => void) =>
      call({ method: "GET", path: `/v1/stream?machine_id=${machineId}` }, (response) => listen(response, onEvent)),
  }
})

export type RelayLink = Effect.Success<ReturnType<typeof relayLink>>
