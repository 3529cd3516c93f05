import * as Clock from "effect/Clock"
import * as Deferred from "effect/Deferred"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import * as Stream from "effect/Stream"
import { RelayRefused } from "../../domain/fleet/dispatchErrors.ts"
import { acceptTask } from "../../domain/fleet/relay/acceptTask.ts"
import type { CommandHistory } from "../../domain/fleet/relay/commandHistory.ts"
import { startRun } from "../../domain/fleet/relay/startRun.ts"
import { summarize } from "../../domain/fleet/relay/views.ts"
import { PROTOCOL_VERSION, RELAY_REVISION, toTime } from "../../domain/fleet/wire/basics.ts"
import { refusal, type RelayRefusal } from "../../domain/fleet/wire/errors.ts"
import { sha256 } from "../../domain/sha256.ts"
import { machineFinder } from "../../domain/fleet/wire/selection.ts"
import type { TaskRequest } from "../../domain/fleet/wire/task.ts"
import { RelayClient, type RunUpdate } from "../../services/fleet/RelayClient.ts"
import { deviceOf, type FakeFleetMachine, FakeRun } from "./fleet/FakeRun.ts"

const refused = ({ status, code, message }: RelayRefusal) => new RelayRefused({ status, reason: code, detail: message })
const notFound = (what: string) => refused(refusal("NOT_FOUND", `There is no ${what}.`))
const noDesktop = (machineId: string) => Effect.fail(notFound(`desktop on ${machineId}`))

/**
 * A `RelayClient` whose machines are functions. It chooses machines, shares out work and judges by the real relay's
 * own rules; nothing is spawned and no time passes.
 */
export const fakeRelay = (machines: ReadonlyArray<FakeFleetMachine>) => {
  let devices = machines.map(deviceOf)
  const submitted: Array<TaskRequest> = []
  const runs = new Map<string, FakeRun>()
  const histories = new Map<string, CommandHistory>()
  const blobs = new Map<string, Uint8Array>()
  const store = (data: Uint8Array) => (blobs.set(sha256(data), data), sha256(data))
  const runOf = (id: string) =>
    Effect.suspend(() => Effect.mapError(Effect.fromNullishOr(runs.get(id)), () => notFound(`run ${id}`)))

  const submit = Effect.fnUntraced(function* (request: TaskRequest & { readonly task_id: string }) {
    const known = runs.get(request.task_id)
    if (known) return { seq: 0, leases: known.leases() }
    const now = yield* Clock.currentTimeMillis
    const task = yield* Effect.mapError(Effect.fromResult(acceptTask(request, now)), (problem) =>
      refused(refusal("BAD_REQUEST", problem)),
    )
    const board = yield* Effect.mapError(
      Effect.fromResult(startRun(task, { devices, timings: [], now, leaseMs: 0 })),
      refused,
    )
    const run = new FakeRun(board, machines, store, histories)
    const leases = run.leases()
    runs.set(task.task_id, run)
    submitted.push(request)
    run.advance(now)
    return { seq: runs.size, leases }
  })

  const layer = Layer.succeed(RelayClient, {
    probe: Effect.map(Clock.currentTimeMillis, (now) => ({
      url: "http://127.0.0.1/fake",
      httpStatus: 200,
      problem: null,
      health: {
        ok: true,
        protocol_version: PROTOCOL_VERSION,
        rabbit_time: toTime(now),
        revision: RELAY_REVISION,
        uptime_ms: 0,
        seq: runs.size,
        buffered_events: 0,
        devices: devices.length,
        tasks: runs.size,
        results: 0,
        pairing_codes: 0,
      },
    })),
    identity: Effect.succeed({
      file: "device.json",
      present: false,
      machineId: null,
      machineName: null,
      paired: false,
      problem: null,
    }),
    devices: Effect.sync(() => devices),
    submit,
    watch: (id, { output }) =>
      Stream.unwrap(
        Effect.map(runOf(id), (run) =>
          Stream.concat(
            Stream.fromIterable<RunUpdate>([
              ...run.leases().map((lease) => ({ type: "lease" as const, lease })),
              ...(output ? run.printed : []),
            ]),
            Stream.fromEffect(
              Effect.map(Deferred.await(run.verdict), (report): RunUpdate => ({ type: "verdict", report })),
            ),
          ),
        ),
      ),
    report: (id) => Effect.map(runOf(id), (run) => run.report()),
    view: (id) =>
      Effect.map(runOf(id), (run) => {
        const record = run.record()
        return { run: record, aggregate: record.finished_at === null ? null : run.report() }
      }),
    cancel: (id) => Effect.zipWith(runOf(id), Clock.currentTimeMillis, (run, now) => run.cancel(now)),
    history: ({ limit, status, before }) =>
      Effect.sync(() => {
        const all = [...runs.values()].map((run) => summarize(run.record(), run.report())).toReversed()
        const older = all.slice(all.findIndex(({ task_id }) => task_id === before) + 1)
        return older.filter((run) => status === undefined || run.status === status).slice(0, limit)
      }),
    upload: (data) => Effect.sync(() => store(data)),
    download: (hash) =>
      Effect.suspend(() => Effect.mapError(Effect.fromNullishOr(blobs.get(hash)), () => notFound(`blob ${hash}`))),
    pairingCode: Effect.map(Clock.currentTimeMillis, (now) => ({
      pairing_code: `PAIR-${crypto.randomUUID().slice(0, 8).toUpperCase()}`,
      expires_at: toTime(now + 86_400_000),
    })),
    revoke: Effect.fnUntraced(function* (name) {
      const device = yield* Effect.mapError(Effect.fromResult(machineFinder(devices)(name)), (problem) =>
        refused(refusal("NOT_FOUND", problem)),
      )
      devices = devices.filter((other) => other !== device)
      return { machine_id: device.machine_id, machine_name: device.machine_name }
    }),
    callDesktop: noDesktop,
    tellDesktop: noDesktop,
  })

  return { layer, /** Each request that started a run. */ submitted }
}
