import type * as Duration from "effect/Duration"
import * as Effect from "effect/Effect"
import * as RcMap from "effect/RcMap"
import * as Schedule from "effect/Schedule"
import * as Stream from "effect/Stream"
import {
  type RelayError,
  RelayNotConfigured,
  RelayRefused,
  RelayUnreachable,
} from "../../../domain/fleet/dispatchErrors.ts"
import { splitAddress } from "../../../domain/fleet/relayUrl.ts"
import type { RunEvent } from "../../../domain/fleet/wire/events.ts"
import { sha256 } from "../../../domain/sha256.ts"
import { RelayClient, type RelayProbe, type RunUpdate } from "../../../services/fleet/RelayClient.ts"
import type { Settings } from "../../../services/Settings.ts"
import { type Api, apiClient, linkCall, toLinkFailure } from "./apiClient.ts"
import { connectionOf } from "./connection.ts"
import { localIdentity } from "./localIdentity.ts"
import { PROXY_FAULT } from "./proxyFaults.ts"
import { backoffBetween, isPassing, type LinkFailure } from "./retry.ts"

const REQUEST_LIMIT = "30 seconds"
/** A transfer has no limit of its own: it fails when its connection falls silent. */
const NO_LIMIT = "Infinity"
const sseOptions = { maxEventSize: 2 ** 28 }

/** Shorter than an agent's, since someone is waiting. */
const backoff = backoffBetween("50 millis", "2 seconds")

const mayPass = (error: RelayError) =>
  error._tag === "RelayUnreachable" ||
  (error._tag === "RelayRefused" && isPassing(error) && error.reason !== "NO_ONLINE_DEVICE")

const explain =
  (address: string) =>
  ({ status, code, message }: LinkFailure): RelayError =>
    status === 0 || code === "HTTP"
      ? new RelayUnreachable({
          url: splitAddress(address).url,
          reason: message,
          ...(code === PROXY_FAULT && { atProxy: true }),
        })
      : new RelayRefused({ status, reason: code, detail: message })

const toUpdates = (event: RunEvent): Array<RunUpdate> => {
  if (event.type === "finished") return event.aggregate ? [{ type: "verdict", report: event.aggregate }] : []
  return event.type === "lease" || event.type === "output" || event.type === "progress" ? [event] : []
}

/** `RelayClient` over HTTP. */
export const operatorClient = Effect.fnUntraced(function* (settings: Settings["Service"]) {
  const connection = connectionOf(settings)
  // A relay that restarts may have another address or token. Neither can hold a line break.
  const clients = yield* RcMap.make({
    idleTimeToLive: "10 minutes",
    lookup: (key: string) => {
      const [url = "", token] = key.split("\n")
      const headers = () => (token ? { authorization: `Bearer ${token}` } : {})
      return Effect.mapError(
        apiClient({ url, headers, env: settings.env }),
        ({ message }) => new RelayNotConfigured({ problem: `${message}.` }),
      )
    },
  })

  const connect = Effect.gen(function* () {
    const url = yield* connection.url
    return { url, api: yield* RcMap.get(clients, `${url}\n${yield* connection.tokenFor(url)}`) }
  })

  const once = <A, E>(request: (api: Api) => Effect.Effect<A, E>, limit: Duration.Input = REQUEST_LIMIT) =>
    Effect.scoped(
      Effect.flatMap(connect, ({ api, url }) =>
        request(api).pipe(Effect.timeout(limit), linkCall, Effect.mapError(explain(url))),
      ),
    )

  /** For what is safe to repeat: a kept-alive connection may have been closed just as we used it. */
  const call = <A, E>(request: (api: Api) => Effect.Effect<A, E>, limit?: Duration.Input) =>
    Effect.retry(once(request, limit), {
      while: (error) => mayPass(error) && !(error._tag === "RelayUnreachable" && error.reason === "timed out"),
      schedule: backoff,
      times: 2,
    })

  const history: RelayClient["Service"]["history"] = (query) =>
    call((api) => Effect.map(api.operator.history({ query }), ({ tasks }) => tasks))

  const probe = Effect.gen(function* () {
    const address = yield* connection.url
    const { url } = splitAddress(address)
    const { open } = yield* RcMap.get(clients, address)
    const health = yield* open.health().pipe(Effect.timeout("5 seconds"), linkCall, Effect.result)
    if (health._tag === "Failure") {
      const failure = explain(url)(health.failure)
      const httpStatus = failure._tag === "RelayRefused" ? failure.status : null
      return { url, health: null, httpStatus, problem: failure.message }
    }
    const problem = yield* Effect.match(history({ limit: 1 }), {
      onFailure: (error) => error.message,
      onSuccess: () => null,
    })
    return { url, health: health.success, httpStatus: 200, problem }
  }).pipe(
    Effect.scoped,
    Effect.catch(({ message }) =>
      Effect.succeed<RelayProbe>({ url: null, health: null, httpStatus: null, problem: message }),
    ),
  )

  const submit: RelayClient["Service"]["submit"] = (payload) =>
    once((api) => api.operator.submit({ payload })).pipe(
      Effect.catchIf(
        (error) => error._tag === "RelayRefused" && error.reason === "TASK_EXISTS",
        () =>
          once((api) =>
            Effect.map(api.operator.task({ params: { id: payload.task_id } }), ({ leases }) => ({ seq: 0, leases })),
          ),
      ),
      Effect.retry({ while: mayPass, schedule: Schedule.upTo(backoff, { duration: "20 seconds" }) }),
      Effect.catchTag(
        "RelayUnreachable",
        ({ url, reason, atProxy }) =>
          new RelayUnreachable({ url, reason, ...(atProxy && { atProxy }), taskId: payload.task_id }),
      ),
    )

  const watchOnce = (id: string, output: boolean) =>
    Stream.unwrap(
      Effect.map(connect, ({ api, url }) =>
        Stream.unwrap(api.operator.watch({ params: { id }, query: { output, cases: false }, sseOptions })).pipe(
          Stream.mapError((failure) => explain(url)(toLinkFailure(failure))),
          Stream.flatMap((event) => Stream.fromIterable(toUpdates(event))),
          Stream.concat(
            Stream.fail(
              new RelayUnreachable({ url: splitAddress(url).url, reason: "the stream ended before the verdict" }),
            ),
          ),
        ),
      ),
    )

  const badBlob = (hash: string) =>
    new RelayRefused({ status: 200, reason: "BAD_BLOB", detail: `The bytes that came do not have the hash ${hash}.` })

  return RelayClient.of({
    probe,
    identity: localIdentity(settings),
    devices: call((api) => Effect.map(api.operator.devices(), ({ devices }) => devices)),
    submit,
    watch: (id, { output }) =>
      watchOnce(id, output).pipe(
        Stream.catchIf(mayPass, (error): Stream.Stream<RunUpdate> =>
          Stream.succeed({ type: "disconnected", problem: error.message }),
        ),
        Stream.repeat(backoff),
        Stream.takeUntil(({ type }) => type === "verdict"),
      ),
    report: (id) => call((api) => Effect.map(api.operator.task({ params: { id } }), ({ aggregate }) => aggregate)),
    view: (id) => call((api) => api.operator.run({ params: { id }, query: {} })),
    cancel: (id) => call((api) => Effect.map(api.operator.cancel({ params: { id } }), ({ cancelled }) => cancelled)),
    history,
    upload: (data) => {
      const params = { sha256: sha256(data) }
      const sending = call((api) => api.blobs.upload({ params, query: {}, payload: Stream.succeed(data) }), NO_LIMIT)
      return Effect.as(sending, params.sha256)
    },
    download: (hash) =>
      Effect.filterOrFail(
        call((api) => Effect.flatMap(api.blobs.download({ params: { sha256: hash } }), Stream.mkUint8Array), NO_LIMIT),
        (data) => sha256(data) === hash,
        () => badBlob(hash),
      ),
    pairingCode: call((api) => api.operator.pairingCode()),
    revoke: (machine) => once((api) => api.operator.revoke({ payload: { machine } })),
    callDesktop: (machine, id, payload) =>
      once((api) => api.desktop.call({ params: { machine, id }, payload }), NO_LIMIT),
    tellDesktop: (machine, payload) => once((api) => api.desktop.tell({ params: { machine }, payload })),
  })
})
