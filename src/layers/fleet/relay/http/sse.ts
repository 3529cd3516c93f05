import * as HttpServerResponse from "effect/http/HttpServerResponse"
import * as Stream from "effect/Stream"
import { PING_MS, PROTOCOL_VERSION, toTime } from "../../../../domain/fleet/wire/basics.ts"
import type { RelayConfig } from "../../../../services/fleet/relay/RelayConfig.ts"

export const stamp = () => ({ protocol_version: PROTOCOL_VERSION, rabbit_time: toTime(Date.now()) })

/** W2M's frames, which carry the type and sequence number both as SSE fields and in the data. */
export const eventStream = (events: Stream.Stream<{ readonly type: string }>, nextSeq: () => number) => {
  const frame = (event: { readonly type: string }) => {
    const seq = nextSeq()
    const data = JSON.stringify({ ...event, seq, rabbit_time: toTime(Date.now()) })
    return `id: ${seq}\nevent: ${event.type}\ndata: ${data}\n\n`
  }
  return HttpServerResponse.stream(
    Stream.mapArray(events, (ready) => [Buffer.from(ready.map(frame).join(""))]),
    {
      contentType: "text/event-stream",
      // A proxy that buffers or compresses would hold events back.
      headers: { "cache-control": "no-cache, no-transform", "x-accel-buffering": "no" },
    },
  )
}

/** A run's events with pings between them, until they end. */
export const runEventStream = (events: Stream.Stream<{ readonly type: string }>, config: RelayConfig["Service"]) => {
  const ticks = Stream.drop(Stream.tick(Math.min(config.heartbeatMs, PING_MS)), 1)
  const pings = Stream.map(ticks, () => ({ type: "ping" }))
  return eventStream(Stream.merge(events, pings, { haltStrategy: "left" }), config.nextSeq)
}
