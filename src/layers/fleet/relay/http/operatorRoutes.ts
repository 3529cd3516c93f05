import { toIncomingMessage } from "@effect/platform-node/NodeHttpServerRequest"
import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import * as HttpServerResponse from "effect/http/HttpServerResponse"
import * as HttpApiBuilder from "effect/http-api/HttpApiBuilder"
import * as Option from "effect/Option"
import * as Stream from "effect/Stream"
import { requestAgain } from "../../../../domain/fleet/relay/requestAgain.ts"
import { matchesSearch, summarize } from "../../../../domain/fleet/relay/views.ts"
import { joinLine } from "../../../../domain/fleet/relayUrl.ts"
import { markdownReport } from "../../../../domain/fleet/reports/markdown.ts"
import { toTime } from "../../../../domain/fleet/wire/basics.ts"
import { refusal } from "../../../../domain/fleet/wire/errors.ts"
import type { RunEvent } from "../../../../domain/fleet/wire/events.ts"
import { RelayApi } from "../../../../domain/fleet/wire/RelayApi.ts"
import { machineFinder } from "../../../../domain/fleet/wire/selection.ts"
import type { TaskRequest } from "../../../../domain/fleet/wire/task.ts"
import { DeviceStore } from "../../../../services/fleet/relay/DeviceStore.ts"
import { DeviceStreams } from "../../../../services/fleet/relay/DeviceStreams.ts"
import { Durability } from "../../../../services/fleet/relay/Durability.ts"
import { Peers } from "../../../../services/fleet/relay/Peers.ts"
import { RelayConfig } from "../../../../services/fleet/relay/RelayConfig.ts"
import { Runs } from "../../../../services/fleet/relay/Runs.ts"
import { HISTORY_PAGE, type HistoryQuery, RunStore } from "../../../../services/fleet/relay/RunStore.ts"
import { addressesOf } from "../addresses.ts"
import { makeMetrics } from "./metrics.ts"
import { runEventStream, stamp } from "./sse.ts"

const SEARCH_PAGE = 200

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
    const { nextSeq } = config
    const metrics = yield* makeMetrics
    const listDevices = Effect.flatMap(Clock.currentTimeMillis, devices.list)

    const submit = (request: TaskRequest) =>
      runs.submit(request).pipe(
        Effect.tap(flush),
        Effect.map((accepted) => ({ ...accepted, seq: nextSeq() })),
      )

    /** Reads on through the history until it has enough. */
    const searchRuns = (search: string, { limit = HISTORY_PAGE, ...filter }: HistoryQuery) =>
      Stream.paginate(filter, (query) =>
        Effect.map(Effect.andThen(Effect.yieldNow, store.history({ ...query, limit: SEARCH_PAGE })), (page) => {
          const last = Option.fromNullishOr(page[SEARCH_PAGE - 1])
          return [page, Option.map(last, ({ task_id }) => ({ ...query, before: task_id }))] as const
        }),
      ).pipe(Stream.filter(matchesSearch(search)), Stream.take(limit), Stream.runCollect)

    return handlers.handleAll({
      submit: ({ payload }) => submit(payload),

      again: Effect.fnUntraced(function* ({ params }) {
        const [{ run }, paired] = [yield* store.view(params.id), yield* listDevices]
        return yield* Effect.fromResult(requestAgain(run.task, paired)).pipe(
          Effect.mapError((problem) => refusal("BAD_REQUEST", problem)),
          Effect.flatMap(submit),
        )
      }),

      history: ({ query: { search = "", ...query } }) =>
        Effect.map(search.trim() ? searchRuns(search, query) : store.history(query), (tasks) => ({
          ...stamp(),
          tasks,
        })),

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
          runEventStream(query.cases === false ? Stream.map(events, withoutCases) : events, config),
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
