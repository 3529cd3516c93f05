import { toIncomingMessage } from "@effect/platform-node/NodeHttpServerRequest"
import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import * as HttpServerResponse from "effect/http/HttpServerResponse"
import * as HttpApiBuilder from "effect/http-api/HttpApiBuilder"
import * as Stream from "effect/Stream"
import { summarize } from "../../../../domain/fleet/relay/views.ts"
import { joinLine } from "../../../../domain/fleet/relayUrl.ts"
import { markdownReport } from "../../../../domain/fleet/reports/markdown.ts"
import { PING_MS, toTime } from "../../../../domain/fleet/wire/basics.ts"
import { refusal } from "../../../../domain/fleet/wire/errors.ts"
import type { RunEvent } from "../../../../domain/fleet/wire/events.ts"
import { RelayApi } from "../../../../domain/fleet/wire/RelayApi.ts"
import { machineFinder } from "../../../../domain/fleet/wire/selection.ts"
import { DeviceStore } from "../../../../services/fleet/relay/DeviceStore.ts"
import { DeviceStreams } from "../../../../services/fleet/relay/DeviceStreams.ts"
import { Durability } from "../../../../services/fleet/relay/Durability.ts"
import { Peers } from "../../../../services/fleet/relay/Peers.ts"
import { RelayConfig } from "../../../../services/fleet/relay/RelayConfig.ts"
import { Runs } from "../../../../services/fleet/relay/Runs.ts"
import { RunStore } from "../../../../services/fleet/relay/RunStore.ts"
import { addressesOf } from "../addresses.ts"
import { makeMetrics } from "./metrics.ts"
import { eventStream, stamp } from "./sse.ts"

/** A suite's every test, once for each machine, is most of a large report. */
const withoutCases = (event: RunEvent): RunEvent =>
  event.type === "finished" && event.aggregate.tests
    ? { ...event, aggregate: { ...event.aggregate, tests: { ...event.aggregate.tests, runs: [] } } }
    : event

export const OperatorRoutes = HttpApiBuilder.group(
  RelayApi,
  "operator",
  Effect.fnUntraced(function* (handlers) {
    const [runs, store, devices, streams, peers] = yield* Effect.all([
      Runs,
      RunStore,
      DeviceStore,
      DeviceStreams,
      Peers,
    ])
    const { flush } = yield* Durability
    const config = yield* RelayConfig
    const { nextSeq, heartbeatMs } = config
    const metrics = yield* makeMetrics
    const listDevices = Effect.flatMap(Clock.currentTimeMillis, devices.list)
    const pings = Stream.map(Stream.drop(Stream.tick(Math.min(heartbeatMs, PING_MS)), 1), () => ({ type: "ping" }))

    return handlers.handleAll({
      submit: ({ payload }) =>
        runs.submit(payload).pipe(
          Effect.tap(flush),
          Effect.map((accepted) => ({ ...accepted, seq: nextSeq() })),
        ),

      history: ({ query }) => Effect.map(store.history(query), (tasks) => ({ ...stamp(), tasks })),

      task: ({ params }) =>
        Effect.map(runs.current(params.id), ({ run, aggregate }) => ({
          ...stamp(),
          task: summarize(run, aggregate),
          leases: run.leases,
          aggregate,
        })),

      run: ({ params, query: { wait_ms } }) =>
        Effect.andThen(
          wait_ms ? Effect.timeoutOption(runs.awaitVerdict(params.id), wait_ms) : Effect.void,
          store.view(params.id),
        ),

      watch: ({ params, query }) =>
        Effect.map(runs.watch(params.id, query.output ?? false), (events) =>
          eventStream(
            Stream.merge(query.cases === false ? Stream.map(events, withoutCases) : events, pings, {
              haltStrategy: "left",
            }),
            nextSeq,
          ),
        ),

      report: ({ params, query: { format = "json" } }) =>
        Effect.map(runs.current(params.id), ({ aggregate }) =>
          format === "json"
            ? aggregate
            : HttpServerResponse.text(markdownReport(aggregate), { contentType: "text/markdown; charset=utf-8" }),
        ),

      cancel: ({ params }) =>
        runs.cancel(params.id).pipe(
          Effect.tap(flush),
          Effect.map((outcome) => ({ task_id: params.id, ...outcome })),
        ),

      devices: () => Effect.map(listDevices, (devices) => ({ ...stamp(), devices })),

      revoke: Effect.fnUntraced(function* ({ payload }) {
        const { machine_id, machine_name } = yield* Effect.fromResult(
          machineFinder(yield* listDevices)(payload.machine),
        ).pipe(Effect.mapError((problem) => refusal("NOT_FOUND", problem)))
        yield* devices.remove(machine_id)
        yield* peers.tell({ kind: "unpaired", machineId: machine_id })
        yield* streams.recheck(machine_id)
        yield* runs.sweep
        yield* flush
        return { machine_id, machine_name }
      }, Effect.uninterruptible),

      pairingCode: Effect.fnUntraced(function* ({ request }) {
        const { code, expiresAt } = yield* devices.addCode(yield* Clock.currentTimeMillis)
        const { remote } = addressesOf(config, toIncomingMessage(request).socket.localPort ?? config.port)
        return {
          pairing_code: code,
          expires_at: toTime(expiresAt),
          ...(config.tls?.pin && { join: joinLine(remote, code) }),
        }
      }),

      metrics: () => metrics,
    })
  }),
)
