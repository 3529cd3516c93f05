import * as NodeHttpClient from "@effect/platform-node/NodeHttpClient"
import type * as Duration from "effect/Duration"
import * as Effect from "effect/Effect"
import * as HttpClient from "effect/http/HttpClient"
import * as HttpClientError from "effect/http/HttpClientError"
import * as HttpClientRequest from "effect/http/HttpClientRequest"
import * as HttpApiClient from "effect/http-api/HttpApiClient"
import * as Predicate from "effect/Predicate"
import * as Schedule from "effect/Schedule"
import * as Stream from "effect/Stream"
import { type RelayError, RelayRefused, RelayUnreachable } from "../../../domain/fleet/dispatchErrors.ts"
import { RelayRefusal } from "../../../domain/fleet/wire/errors.ts"
import type { RunEvent } from "../../../domain/fleet/wire/events.ts"
import { sha256 } from "../../../domain/sha256.ts"
import { RelayApi } from "../../../domain/fleet/wire/RelayApi.ts"
import type { RelayClient, RelayProbe, RunUpdate } from "../../../services/fleet/RelayClient.ts"
import type { Settings } from "../../../services/Settings.ts"
import { connectionOf } from "./connection.ts"
import { localIdentity } from "./localIdentity.ts"

const REQUEST_LIMIT = "30 seconds"
const TRANSFER_LIMIT = "30 minutes"
/** The relay pings a stream far more often, so a longer silence is a dead link. */
const SILENCE_LIMIT = "45 seconds"
const sseOptions = { maxEventSize: 2 ** 28 }

const backoff = Schedule.min([Schedule.exponential("50 millis"), Schedule.spaced("2 seconds")])

const mayPass = (error: RelayError) =>
  error._tag === "RelayUnreachable" ||
  (error._tag === "RelayRefused" &&
    [429, 500, 502, 503, 504].includes(error.status) &&
    error.reason !== "NO_ONLINE_DEVICE")

/** Never quotes the failure itself, which may hold the request and with it the token. */
const explain =
  (url: string) =>
  (failure: unknown): RelayError => {
    if (failure instanceof RelayRefusal) {
      return new RelayRefused({ status: failure.status, reason: failure.code, detail: failure.message })
    }
    if (Predicate.isTagged(failure, "TimeoutError")) return new RelayUnreachable({ url, reason: "timed out" })
    const notOurs = "is not that of a Farhand relay"
    if (!HttpClientError.isHttpClientError(failure))
      return new RelayUnreachable({ url, reason: `the reply ${notOurs}` })
    const { cause } = failure.reason
    const code = Predicate.hasProperty(cause, "code") ? String(cause.code) : undefined
    const reason = code ?? (failure.response ? `HTTP ${failure.response.status} ${notOurs}` : "the connection failed")
    return new RelayUnreachable({ url, reason })
  }

const toUpdates = (event: RunEvent): Array<RunUpdate> => {
  if (event.type === "finished") return event.aggregate ? [{ type: "verdict", report: event.aggregate }] : []
  return event.type === "lease" || event.type === "output" ? [event] : []
}

export const makeRelayHttp = Effect.fnUntraced(function* (settings: Settings["Service"]) {
  const agent = yield* NodeHttpClient.makeAgent({ keepAlive: true })
  const http = (yield* Effect.provideService(NodeHttpClient.makeNodeHttp, NodeHttpClient.HttpAgent, agent)).pipe(
    HttpClient.transformResponse(Effect.provideService(HttpClient.TracerDisabledWhen, () => true)),
  )
  const connection = connectionOf(settings)
  const makeApi = (baseUrl: string, token: string) =>
    HttpApiClient.makeWith(RelayApi, {
      baseUrl,
      httpClient: HttpClient.mapRequest(http, HttpClientRequest.bearerToken(token)),
    })
  type Api = Effect.Success<ReturnType<typeof makeApi>>

  let current: { readonly url: string; readonly token: string; readonly api: Api } | undefined
  const connect = Effect.gen(function* () {
    const url = yield* connection.url
    const token = yield* connection.tokenFor(url)
    if (current?.url !== url || current.token !== token) current = { url, token, api: yield* makeApi(url, token) }
    return current
  })

  const once = <A, E>(request: (api: Api) => Effect.Effect<A, E>, limit: Duration.Input = REQUEST_LIMIT) =>
    Effect.flatMap(connect, ({ api, url }) => request(api).pipe(Effect.timeout(limit), Effect.mapError(explain(url))))

  /** For what is safe to repeat: a kept-alive connection may have been closed just as we used it. */
  const call = <A, E>(request: (api: Api) => Effect.Effect<A, E>, limit?: Duration.Input) =>
    Effect.retry(once(request, limit), {
      while: (error) => mayPass(error) && !(error._tag === "RelayUnreachable" && error.reason === "timed out"),
      schedule: backoff,
      times: 2,
    })

  const history: RelayClient["Service"]["history"] = (query) =>
    Effect.map(
      call((api) => api.operator.history({ query })),
      ({ tasks }) => tasks,
    )

  const probe = Effect.gen(function* () {
    const url = yield* connection.url
    const { open } = yield* HttpApiClient.makeWith(RelayApi, { baseUrl: url, httpClient: http })
    const health = yield* open.health().pipe(Effect.timeout("5 seconds"), Effect.mapError(explain(url)), Effect.result)
    if (health._tag === "Failure") {
      const { failure } = health
      return {
        url,
        health: null,
        httpStatus: failure._tag === "RelayRefused" ? failure.status : null,
        problem: failure.message,
      }
    }
    const problem = yield* Effect.match(history({ limit: 1 }), {
      onFailure: (error) => error.message,
      onSuccess: () => null,
    })
    return { url, health: health.success, httpStatus: 200, problem }
  }).pipe(
    Effect.catch(({ message }) =>
      Effect.succeed<RelayProbe>({ url: null, health: null, httpStatus: null, problem: message }),
    ),
  )

  const submit: RelayClient["Service"]["submit"] = (payload) =>
    once((api) => api.operator.submit({ payload })).pipe(
      Effect.catchIf(
        (error) => error._tag === "RelayRefused" && error.reason === "TASK_EXISTS",
        () =>
          Effect.map(
            once((api) => api.operator.task({ params: { id: payload.task_id } })),
            ({ leases }) => ({ seq: 0, leases }),
          ),
      ),
      Effect.retry({ while: mayPass, schedule: Schedule.upTo(backoff, { duration: "20 seconds" }) }),
      Effect.catchTag(
        "RelayUnreachable",
        ({ url, reason }) => new RelayUnreachable({ url, reason, taskId: payload.task_id }),
      ),
    )

  const watchOnce = (id: string, output: boolean) =>
    Stream.unwrap(
      Effect.map(connect, ({ api, url }) =>
        Stream.unwrap(api.operator.watch({ params: { id }, query: { output }, sseOptions })).pipe(
          Stream.mapError(explain(url)),
          Stream.timeoutOrElse({ duration: SILENCE_LIMIT, orElse: () => Stream.empty }),
          Stream.flatMap((event) => Stream.fromIterable(toUpdates(event))),
          Stream.concat(Stream.fail(new RelayUnreachable({ url, reason: "the stream ended before the verdict" }))),
        ),
      ),
    )

  const watch: RelayClient["Service"]["watch"] = (id, { output }) =>
    watchOnce(id, output).pipe(
      Stream.catchIf(mayPass, (error): Stream.Stream<RunUpdate> =>
        Stream.succeed({ type: "disconnected", problem: error.message }),
      ),
      Stream.repeat(backoff),
      Stream.takeUntil(({ type }) => type === "verdict"),
    )

  const download = (hash: string) =>
    call(
      (api) => Effect.flatMap(api.blobs.download({ params: { sha256: hash } }), Stream.mkUint8Array),
      TRANSFER_LIMIT,
    ).pipe(
      Effect.filterOrFail(
        (data) => sha256(data) === hash,
        () =>
          new RelayRefused({
            status: 200,
            reason: "BAD_BLOB",
            detail: `The bytes that came do not have the hash ${hash}.`,
          }),
      ),
    )

  const client: RelayClient["Service"] = {
    probe,
    identity: localIdentity(settings),
    devices: Effect.map(
      call((api) => api.operator.devices()),
      ({ devices }) => devices,
    ),
    submit,
    watch,
    report: (id) =>
      Effect.map(
        call((api) => api.operator.task({ params: { id } })),
        ({ aggregate }) => aggregate,
      ),
    cancel: (id) =>
      Effect.map(
        call((api) => api.operator.cancel({ params: { id } })),
        ({ cancelled }) => cancelled,
      ),
    history,
    upload: (data) => {
      const params = { sha256: sha256(data) }
      const sending = call(
        (api) => api.blobs.upload({ params, query: {}, payload: Stream.succeed(data) }),
        TRANSFER_LIMIT,
      )
      return Effect.as(sending, params.sha256)
    },
    download,
    pairingCode: call((api) => api.operator.pairingCode()),
    revoke: (machine) => once((api) => api.operator.revoke({ payload: { machine } })),
  }
  return client
})
