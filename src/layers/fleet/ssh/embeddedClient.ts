import * as Clock from "effect/Clock"
import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as Schedule from "effect/Schedule"
import * as Stream from "effect/Stream"
import { RelayRefused } from "../../../domain/fleet/dispatchErrors.ts"
import { publicLease } from "../../../domain/fleet/relay/stored.ts"
import type { Report } from "../../../domain/fleet/Report.ts"
import type { RelayRefusal } from "../../../domain/fleet/wire/errors.ts"
import type { RunEvent } from "../../../domain/fleet/wire/events.ts"
import { BlobStore } from "../../../services/fleet/relay/BlobStore.ts"
import { DeviceStore } from "../../../services/fleet/relay/DeviceStore.ts"
import { Runs } from "../../../services/fleet/relay/Runs.ts"
import type { RelayClient, RunUpdate } from "../../../services/fleet/RelayClient.ts"
import type { EmbeddedRelay } from "./embeddedRelay.ts"

const POLL = "250 millis"

const NO_STORE =
  "Runs over SSH are kept in ssh-runs in Farhand's state folder, which cannot be used. Free some space there."

const refused = ({ status, code, message }: RelayRefusal) =>
  new RelayRefused({ status, reason: code, detail: code === "STORE_UNAVAILABLE" ? NO_STORE : message })
export const asClient = <A, R>(step: Effect.Effect<A, RelayRefusal, R>) => Effect.mapError(step, refused)

const verdictOf = (report: Report): RunUpdate => ({
  type: "verdict",
  report: report.tests ? { ...report, tests: { ...report.tests, runs: [] } } : report,
})

const updatesOf = (event: RunEvent): Array<RunUpdate> => {
  if (event.type === "finished") return [verdictOf(event.aggregate)]
  return event.type === "lease" || event.type === "output" || event.type === "progress" ? [event] : []
}

/** The operator's calls, made straight on an embedded relay. */
export const embeddedClient = ({ services, store, closeAbandoned }: EmbeddedRelay) => {
  const runs = Context.get(services, Runs)
  const blobs = Context.get(services, BlobStore)
  const devices = Context.get(services, DeviceStore)

  const poll = Effect.fnUntraced(function* (id: string) {
    yield* closeAbandoned
    const isOver = !(yield* store.unfinished()).includes(id)
    const leases = (yield* store.leasesSince(id, 0)).map((lease): RunUpdate => ({
      type: "lease",
      lease: publicLease(lease),
    }))
    const report = isOver && (yield* store.view(id)).aggregate
    return report ? [...leases, verdictOf(report)] : leases
  })

  const client = {
    devices: asClient(Effect.flatMap(Clock.currentTimeMillis, devices.list)),
    submit: (request) => asClient(Effect.map(runs.submit(request), ({ leases }) => ({ seq: 0, leases }))),
    watch: (id, { output }) =>
      Stream.unwrap(asClient(runs.watch(id, output))).pipe(
        Stream.flatMap((event) => Stream.fromIterable(updatesOf(event))),
      ),
    report: (id) => asClient(Effect.map(runs.current(id), ({ aggregate }) => aggregate)),
    view: (id) => asClient(store.view(id)),
    cancel: (id) => asClient(Effect.map(runs.cancel(id), ({ cancelled }) => cancelled)),
    history: (query) => asClient(store.history(query)),
    download: (sha256) => asClient(Effect.flatMap(blobs.get(sha256, null), ({ body }) => Stream.mkUint8Array(body))),
  } satisfies Partial<RelayClient["Service"]>

  /** For a run whose machines are connected to another relay, which tells this one nothing. */
  const watchStored = (id: string) =>
    Stream.fromIterableEffect(asClient(poll(id))).pipe(
      Stream.repeat(Schedule.spaced(POLL)),
      Stream.takeUntil(({ type }) => type === "verdict"),
    )

  return { client, watchStored }
}
export type EmbeddedClient = ReturnType<typeof embeddedClient>
