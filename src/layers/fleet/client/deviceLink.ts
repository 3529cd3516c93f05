import { randomUUID } from "node:crypto"
import { createReadStream, createWriteStream } from "node:fs"
import * as NodeSink from "@effect/platform-node/NodeSink"
import * as NodeStream from "@effect/platform-node/NodeStream"
import * as Effect from "effect/Effect"
import * as Stream from "effect/Stream"
import { INSTANCE_HEADER } from "../../../domain/fleet/wire/auth.ts"
import type { Profile } from "../../../domain/fleet/wire/device.ts"
import type { Envelope } from "../../../domain/fleet/wire/envelope.ts"
import type { DeviceEvent } from "../../../domain/fleet/wire/events.ts"
import type { Heartbeat, LiveOutput, PairRequest } from "../../../domain/fleet/wire/messages.ts"
import { apiClient, type ApiOptions, linkCall, toLinkFailure } from "./apiClient.ts"
import { LinkFailure } from "./retry.ts"

const MISSED_PINGS = 3
/** Below the keep-alive time of any server or proxy, so that no request meets a connection as it closes. */
const IDLE_MS = 4000
const sseOptions = { maxEventSize: 32 * 2 ** 20 }

const broken = (message: string) => new LinkFailure({ status: 0, code: "UNREACHABLE", message })
const fileFailure = (error: unknown) => broken(String(error))

export interface DeviceLinkOptions extends Pick<ApiOptions, "url" | "env"> {
  readonly token: () => string | null
}

/** The relay, as an agent sees it. Each link has an id of its own, by which the relay tells two copies of a machine apart. */
export const deviceLink = Effect.fnUntraced(function* ({ url, env, token }: DeviceLinkOptions) {
  const instance = randomUUID()
  let streamSilenceMs: number | undefined
  const api = yield* apiClient({
    url,
    env,
    idleMs: IDLE_MS,
    headers: () => ({ authorization: `Bearer ${token()}`, [INSTANCE_HEADER]: instance }),
    silenceMs: (path) => (path.includes("/v1/stream") ? streamSilenceMs : undefined),
  })

  const endless = <A, E1, E2>(opening: Effect.Effect<Stream.Stream<A, E1>, E2>): Stream.Stream<A, LinkFailure> =>
    Stream.unwrap(linkCall(opening)).pipe(
      Stream.mapError(toLinkFailure),
      Stream.concat(Stream.fail(broken("the relay closed the stream"))),
    )

  return {
    url,
    /** Sends no token: the address may be a new relay's, which should not see the old one's. */
    pair: Effect.fn("DeviceLink.pair")(function* (payload: PairRequest) {
      const { open } = yield* apiClient({ url, env, headers: () => ({}) })
      return yield* linkCall(open.pair({ payload }))
    }, Effect.scoped),
    hello: Effect.fn("DeviceLink.hello")(function* (payload: Profile) {
      const reply = yield* linkCall(api.device.hello({ payload }))
      streamSilenceMs = MISSED_PINGS * Math.max(reply.heartbeat_ms, 500)
      return reply
    }),
    heartbeat: Effect.fn("DeviceLink.heartbeat")((payload: Heartbeat) => linkCall(api.device.heartbeat({ payload }))),
    output: Effect.fn("DeviceLink.output")((payload: LiveOutput) => linkCall(api.device.output({ payload }))),
    result: Effect.fn("DeviceLink.result")((payload: Envelope) => linkCall(api.device.result({ payload }))),
    upload: Effect.fn("DeviceLink.upload")((sha256: string, task_id: string, file: string) => {
      const payload = NodeStream.fromReadable<Uint8Array, LinkFailure>({
        evaluate: () => createReadStream(file),
        onError: fileFailure,
      })
      return linkCall(api.blobs.upload({ params: { sha256 }, query: { task_id }, payload }))
    }),
    download: Effect.fn("DeviceLink.download")(function* (sha256: string, file: string) {
      const bytes = yield* api.blobs.download({ params: { sha256 } })
      yield* Stream.run(bytes, NodeSink.fromWritable({ evaluate: () => createWriteStream(file), onError: fileFailure }))
    }, linkCall),
    /** Ends only by failing. */
    events: (machine_id: string): Stream.Stream<DeviceEvent, LinkFailure> =>
      Stream.suspend(() => {
        const since = Date.now()
        let heard = false
        const buffered = () => !heard && streamSilenceMs !== undefined && Date.now() - since >= streamSilenceMs
        return endless(api.device.stream({ query: { machine_id }, sseOptions })).pipe(
          Stream.map((event) => ((heard = true), event)),
          Stream.mapError((error) =>
            buffered() ? broken("no event arrived; a proxy may be buffering the stream") : error,
          ),
        )
      }),
    /** The bytes of the helper frames that callers send to this machine. Ends only by failing. */
    desktopRequests: endless(api.desktop.link()),
    desktopReply: Effect.fn("DeviceLink.desktopReply")((id: number, payload: Uint8Array) =>
      linkCall(api.desktop.reply({ params: { id }, payload })),
    ),
  }
})

export type DeviceLink = Effect.Success<ReturnType<typeof deviceLink>>
