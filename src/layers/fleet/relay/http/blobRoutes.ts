import * as Effect from "effect/Effect"
import * as HttpServerResponse from "effect/http/HttpServerResponse"
import * as HttpApiBuilder from "effect/http-api/HttpApiBuilder"
import * as Stream from "effect/Stream"
import { Principal } from "../../../../domain/fleet/wire/auth.ts"
import { refusal } from "../../../../domain/fleet/wire/errors.ts"
import { RelayApi } from "../../../../domain/fleet/wire/RelayApi.ts"
import { BlobStore } from "../../../../services/fleet/relay/BlobStore.ts"
import { Runs } from "../../../../services/fleet/relay/Runs.ts"

export const BlobRoutes = HttpApiBuilder.group(
  RelayApi,
  "blobs",
  Effect.fnUntraced(function* (handlers) {
    const [blobs, runs] = yield* Effect.all([BlobStore, Runs])

    const ownerOf = Effect.fnUntraced(function* (taskId: string | undefined) {
      const machineId = yield* Principal
      if (machineId === null) return undefined
      if (taskId === undefined)
        return yield* refusal("FORBIDDEN", "A machine stores blobs only for a run: add ?task_id=.")
      yield* runs.requireLease(machineId, taskId)
      return { taskId, machineId }
    })

    return (
      handlers
        // Raw, so that any content type will do.
        .handleRaw(
          "upload",
          Effect.fnUntraced(function* ({ params: { sha256 }, query, request }) {
            const body = Stream.mapError(request.stream, () =>
              refusal("BAD_REQUEST", "The upload broke off. Send it again."),
            )
            return { sha256, bytes: yield* blobs.put(sha256, body, yield* ownerOf(query.task_id)) }
          }),
        )
        .handle(
          "download",
          Effect.fnUntraced(function* ({ params }) {
            const { bytes, body } = yield* blobs.get(params.sha256, yield* Principal)
            return HttpServerResponse.stream(body, { contentType: "application/octet-stream", contentLength: bytes })
          }),
        )
    )
  }),
)
