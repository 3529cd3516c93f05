import * as Clock from "effect/Clock"
import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as HttpServerResponse from "effect/http/HttpServerResponse"
import * as Layer from "effect/Layer"
import { RunStatus } from "../../../../domain/fleet/Report.ts"
import { BlobStore } from "../../../../services/fleet/relay/BlobStore.ts"
import { DeviceStore } from "../../../../services/fleet/relay/DeviceStore.ts"
import { DeviceStreams } from "../../../../services/fleet/relay/DeviceStreams.ts"
import { RunStore } from "../../../../services/fleet/relay/RunStore.ts"

/** How many responses this process has sent, by HTTP status. */
export class ResponseCounts extends Context.Service<ResponseCounts, Map<number, number>>()(
  "dsh-farhand/ResponseCounts",
) {
  static readonly layer = Layer.sync(ResponseCounts, () => new Map())
}

/** No label holds anything that a user or a machine wrote. */
const family = (
  name: string,
  help: string,
  samples: number | ReadonlyArray<readonly [labels: string, value: number]>,
) => [
  `# HELP ${name} ${help}`,
  `# TYPE ${name} ${name.endsWith("_total") ? "counter" : "gauge"}`,
  ...(typeof samples === "number"
    ? [`${name} ${samples}`]
    : samples.map(([labels, value]) => `${name}{${labels}} ${value}`)),
]

/** Makes the handler of `/metrics`. */
export const makeMetrics = Effect.gen(function* () {
  const [runs, devices, blobs, streams, responses] = yield* Effect.all([
    RunStore,
    DeviceStore,
    BlobStore,
    DeviceStreams,
    ResponseCounts,
  ])
  return Effect.gen(function* () {
    const machines = yield* devices.list(yield* Clock.currentTimeMillis)
    const online = machines.filter((machine) => machine.online).length
    const counts = yield* runs.counts
    const cpu = process.cpuUsage()
    const lines = [
      family("farhand_machines", "Paired machines.", [
        [`state="online"`, online],
        [`state="offline"`, machines.length - online],
      ]),
      family(
        "farhand_runs",
        "Stored runs.",
        RunStatus.literals.map((status) => [`status="${status}"`, counts.runs.get(status) ?? 0]),
      ),
      family("farhand_results", "Stored results.", counts.results),
      family("farhand_blob_bytes", "Bytes of stored blobs.", yield* blobs.totalBytes),
      family("farhand_streams", "Machine streams that this relay holds.", streams.count()),
      family(
        "farhand_http_responses_total",
        "Responses of this relay.",
        [...responses].map(([status, n]) => [`status="${status}"`, n]),
      ),
      family("process_resident_memory_bytes", "Resident memory.", process.memoryUsage.rss()),
      family("process_cpu_seconds_total", "User and system CPU time.", (cpu.user + cpu.system) / 1e6),
    ]
    return HttpServerResponse.text(`${lines.flat().join("\n")}\n`, {
      contentType: "text/plain; version=0.0.4; charset=utf-8",
    })
  })
})
