import type { Agent, ClientRequest, IncomingMessage } from "node:http"
import * as NodeHttpClient from "@effect/platform-node/NodeHttpClient"
import * as ByteSize from "effect/ByteSize"
import * as Effect from "effect/Effect"
import * as HttpClient from "effect/http/HttpClient"
import * as HttpClientError from "effect/http/HttpClientError"
import * as HttpClientRequest from "effect/http/HttpClientRequest"
import { MaxBodySize } from "effect/http/HttpIncomingMessage"
import * as HttpApiClient from "effect/http-api/HttpApiClient"
import * as Predicate from "effect/Predicate"
import * as Schedule from "effect/Schedule"
import * as Schema from "effect/Schema"
import { MISDIRECTED, RELAY_SILENCE_MS } from "../../../domain/desktop/relayRules.ts"
import { proxyFor } from "../../../domain/fleet/proxy.ts"
import { certificatePem, splitAddress } from "../../../domain/fleet/relayUrl.ts"
import { PING_MS } from "../../../domain/fleet/wire/basics.ts"
import { RelayRefusal } from "../../../domain/fleet/wire/errors.ts"
import { ClientApi } from "../../../domain/fleet/wire/RelayApi.ts"
import { blamingLogin, blamingProxy } from "./proxyFaults.ts"
import { backoffBetween, LinkFailure } from "./retry.ts"
import { dialThroughSocks } from "./socks.ts"

const SILENCE_MS = 3 * PING_MS
/** For replies that are read whole. A wrong address can lead to a server whose reply never ends. */
const MAX_REPLY = ByteSize.mebibytes(256)

export interface ApiOptions {
  /** As `relayBaseUrl` gives it, so perhaps with a certificate to pin. */
  readonly url: string
  /** Read for each request. */
  readonly headers: () => Readonly<Record<string, string>>
  /** For `HTTPS_PROXY` and its kin. */
  readonly env: Readonly<Record<string, string | undefined>>
  /** How long a connection may carry nothing before a request to this path fails. */
  readonly silenceMs?: (path: string) => number | undefined
  /** How long an unused connection is kept. Default: until the other end closes it. */
  readonly idleMs?: number
}

const NOT_OURS = "is not that of a Farhand relay"
const NOT_PINNED = "the address pins no certificate, or another than the one it has; use the address that it prints"
const unanswered = (message: string) => new LinkFailure({ status: 0, code: "UNREACHABLE", message })
const badProxy = (message: string) => new LinkFailure({ status: 400, code: "BAD_PROXY", message })

/** Never quotes the failure itself, which may hold the request's token or the proxy's password. */
export const toLinkFailure = (failure: unknown): LinkFailure => {
  if (failure instanceof LinkFailure) return failure
  if (failure instanceof RelayRefusal) {
    return new LinkFailure({ status: failure.status, code: failure.code, message: failure.message })
  }
  if (Predicate.isTagged(failure, "TimeoutError")) return unanswered("timed out")
  if (!HttpClientError.isHttpClientError(failure)) return unanswered(`the reply ${NOT_OURS}`)
  const { cause } = failure.reason
  if (cause instanceof LinkFailure) return cause
  if (Predicate.hasProperty(cause, "code")) {
    if (cause.code === "DEPTH_ZERO_SELF_SIGNED_CERT") return unanswered(`${cause.code}: ${NOT_PINNED}`)
    return unanswered(String(cause.code))
  }
  const status = failure.response?.status
  if (status === undefined) return unanswered("the connection failed")
  return new LinkFailure({ status: status < 300 ? 0 : status, code: "HTTP", message: `HTTP ${status} ${NOT_OURS}` })
}

/** Effect's client does not show its sockets, so each request is set up where Node's pool takes it in. */
const onEachRequest = (agent: Agent, prepare: (request: ClientRequest) => void) => {
  const pool = agent as Agent & { addRequest(request: ClientRequest, options: unknown): void }
  const add = pool.addRequest.bind(pool)
  pool.addRequest = (request, options) => {
    prepare(request)
    add(request, options)
  }
}

/** Quick tries find the right one of several relays; the slow ones wait for an agent that is dialling again. */
const otherRelays = Schedule.concat(
  Schedule.recurs(6),
  Schedule.upTo(backoffBetween("10 millis", "1 second"), { duration: "2500 millis" }),
)

/**
 * The one HTTP client of a relay, for dispatchers, agents and paired desktops. It only dials out and follows no
 * redirect, so a token goes to `url` alone. Map its failures with `toLinkFailure`.
 */
export const apiClient = Effect.fnUntraced(function* ({ url: address, headers, env, silenceMs, idleMs }: ApiOptions) {
  const { url, certificate } = splitAddress(address)
  const relay = new URL(url)
  const proxy = yield* Effect.mapError(Effect.fromResult(proxyFor(relay, env)), badProxy)
  const isSocks = proxy?.url.protocol.startsWith("socks")
  const options = {
    // As the only authority, the certificate admits nobody but the holder of its key, under any name.
    ...(certificate && {
      ca: certificatePem(certificate) ?? [],
      rejectUnauthorized: true,
      checkServerIdentity: () => undefined,
    }),
    keepAlive: true,
    noDelay: true,
    ...(idleMs && { timeout: idleMs }),
    ...(proxy && !isSocks && { proxyEnv: { HTTP_PROXY: proxy.url.href, HTTPS_PROXY: proxy.url.href } }),
  }
  const agent = yield* Effect.catchDefect(NodeHttpClient.makeAgent(options), () =>
    Effect.fail(badProxy(`${proxy?.variable} is not a URL`)),
  )
  for (const pool of [agent.http, agent.https]) {
    if (proxy && isSocks) yield* dialThroughSocks(pool, proxy)
    onEachRequest(pool, (request) => {
      const desktop = request.path.includes("/v1/desktop/")
      Object.assign(request, { timeout: silenceMs?.(request.path) ?? (desktop ? RELAY_SILENCE_MS : SILENCE_MS) })
      let exchange: ClientRequest | IncomingMessage = request
      request.on("timeout", () => exchange.destroy(unanswered("the relay went silent"))).on("error", () => {})
      request.on("response", (response) => {
        exchange = response.on("error", () => {})
        // A balancer picks a relay for each connection, so the next try needs a new one.
        if (response.statusCode === MISDIRECTED) response.destroy()
      })
    })
  }
  const http = yield* Effect.provideService(NodeHttpClient.makeNodeHttp, NodeHttpClient.HttpAgent, agent)
  const httpClient = http.pipe(
    HttpClient.mapRequest((request) => HttpClientRequest.setHeaders(request, headers())),
    HttpClient.filterOrFail(
      ({ status }) => status !== MISDIRECTED,
      () => new LinkFailure({ status: MISDIRECTED, code: "MISDIRECTED", message: "No relay holds the other end." }),
    ),
    HttpClient.retry({ while: (error) => error._tag === "LinkFailure", schedule: otherRelays }),
    HttpClient.transformResponse(Effect.mapError((error) => blamingProxy(proxy, error) ?? error)),
    HttpClient.transformResponse(Effect.provideService(HttpClient.TracerDisabledWhen, () => true)),
  )
  return yield* HttpApiClient.makeWith(ClientApi, {
    baseUrl: url,
    httpClient,
    transformResponse: (reply) =>
      reply.pipe(
        Effect.provideService(MaxBodySize, MAX_REPLY),
        Effect.mapError((failure) => blamingLogin(proxy, relay, toLinkFailure(failure))),
      ),
  })
})
export type Api = Effect.Success<ReturnType<typeof apiClient>>

/** One call. Replies were mapped as they were decoded, so a `SchemaError` that is left is about the request. */
export const linkCall = <A, E, R>(request: Effect.Effect<A, E, R>): Effect.Effect<A, LinkFailure, R> =>
  Effect.mapError(request, (failure) =>
    Schema.isSchemaError(failure)
      ? new LinkFailure({ status: 400, code: "BAD_REQUEST", message: failure.message.slice(0, 600) })
      : toLinkFailure(failure),
  )
