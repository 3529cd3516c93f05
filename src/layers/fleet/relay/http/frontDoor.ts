import * as ByteSize from "effect/ByteSize"
import * as Cause from "effect/Cause"
import * as Effect from "effect/Effect"
import * as HttpServerError from "effect/http/HttpServerError"
import { HttpServerRequest, MaxBodySize } from "effect/http/HttpServerRequest"
import * as HttpServerResponse from "effect/http/HttpServerResponse"
import { HttpApiSchemaError } from "effect/http-api/HttpApiError"
import { LIMITS } from "../../../../domain/fleet/wire/basics.ts"
import { errorBody, refusal, RelayRefusal } from "../../../../domain/fleet/wire/errors.ts"
import { RelayConfig } from "../../../../services/fleet/relay/RelayConfig.ts"
import { ResponseCounts } from "./metrics.ts"

const SMALL_BODY_BYTES = 64 * 1024
const PROFILE_BYTES = 2 ** 20
const PROBLEM_CHARACTERS = 600

/** Routes that stream their bodies set their own limits. */
const bodyLimit = (path: string): number | undefined => {
  if (/^\/v1\/(?:blobs|desktop)\//.test(path)) return undefined
  if (path === "/v1/hello") return PROFILE_BYTES
  if (path === "/v1/result") return LIMITS.resultBytes
  return /^\/v1\/(?:task|output)$/.test(path) ? LIMITS.bodyBytes : SMALL_BODY_BYTES
}

const answer = (error: RelayRefusal) => HttpServerResponse.jsonUnsafe(errorBody(error), { status: error.status })

const explain = (error: unknown, request: string, limit: number | undefined): RelayRefusal | undefined => {
  if (error instanceof RelayRefusal) return error
  if (HttpApiSchemaError.is(error) && error.kind !== "Body") {
    const problem = error.cause.message.replace(/\s+/g, " ").slice(0, PROBLEM_CHARACTERS)
    return refusal("BAD_REQUEST", `Invalid ${error.kind === "Payload" ? "body" : error.kind.toLowerCase()}: ${problem}`)
  }
  if (!HttpServerError.isHttpServerError(error)) return undefined
  const { reason } = error
  if (reason._tag === "RouteNotFound")
    return refusal("NOT_FOUND", `There is no route ${request}. /openapi.json lists them.`)
  if (reason._tag !== "RequestParseError") return undefined
  return reason.reason === "BodyTooLarge"
    ? refusal("FRAME_TOO_LARGE", `The body of ${request} may have ${limit} bytes. Store anything larger as a blob.`)
    : refusal("BAD_REQUEST", "The request's body could not be read. Send it again.")
}

/** Round every route: the base path, the body limit, and an error body that names the cause. */
export const frontDoor = Effect.fnUntraced(function* <E, R>(
  routes: Effect.Effect<HttpServerResponse.HttpServerResponse, E, R>,
) {
  const { basePath } = yield* RelayConfig
  const counts = yield* ResponseCounts

  const serve = (received: HttpServerRequest) => {
    if (basePath !== "" && received.url === basePath) return Effect.succeed(HttpServerResponse.redirect(`${basePath}/`))
    // The root is served too: some proxies strip the prefix, and W2M's clients always do.
    const url = received.url.startsWith(`${basePath}/`) ? received.url.slice(basePath.length) : received.url
    const [path = ""] = url.split("?", 1)
    const limit = bodyLimit(path)
    return routes.pipe(
      Effect.provideService(HttpServerRequest, url === received.url ? received : received.modify({ url })),
      Effect.provideService(MaxBodySize, limit === undefined ? undefined : ByteSize.bytes(limit)),
      Effect.map((response) =>
        response.status === 415
          ? answer(refusal("BAD_REQUEST", "Send the body with Content-Type: application/json."))
          : response,
      ),
      Effect.catchCause((cause) => {
        if (Cause.hasInterruptsOnly(cause)) return Effect.failCause(cause as Cause.Cause<never>)
        const known = explain(Cause.squash(cause), `${received.method} ${path.slice(0, 200)}`, limit)
        return known
          ? Effect.succeed(answer(known))
          : Effect.as(Effect.logError(cause), answer(refusal("INTERNAL", "The relay failed. Its log has the cause.")))
      }),
    )
  }

  return Effect.map(HttpServerRequest.use(serve), (response) => {
    counts.set(response.status, (counts.get(response.status) ?? 0) + 1)
    return response
  })
})
