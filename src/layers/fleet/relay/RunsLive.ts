import type * as Cause from "effect/Cause"
import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import * as Queue from "effect/Queue"
import * as Stream from "effect/Stream"
import { hidingFor } from "../../../domain/fleet/agent/hiding.ts"
import { acceptTask } from "../../../domain/fleet/relay/acceptTask.ts"
import type { Board } from "../../../domain/fleet/relay/Board.ts"
import { historyKey } from "../../../domain/fleet/relay/commandHistory.ts"
import { progressOf } from "../../../domain/fleet/relay/progress.ts"
import { hiddenEnvelope, newSecretKey, withSecretKey } from "../../../domain/fleet/relay/runSecrets.ts"
import { startRun } from "../../../domain/fleet/relay/startRun.ts"
import { publicLease } from "../../../domain/fleet/relay/stored.ts"
import { offerOf } from "../../../domain/fleet/relay/views.ts"
import { judge } from "../../../domain/fleet/verdict/judge.ts"
import { retryAfter } from "../../../domain/fleet/verdict/retries.ts"
import { toTime } from "../../../domain/fleet/wire/basics.ts"
import { refusal } from "../../../domain/fleet/wire/errors.ts"
import type { RunEvent } from "../../../domain/fleet/wire/events.ts"
import { DeviceStore } from "../../../services/fleet/relay/DeviceStore.ts"
import { DeviceStreams } from "../../../services/fleet/relay/DeviceStreams.ts"
import { Peers } from "../../../services/fleet/relay/Peers.ts"
import { RelayConfig } from "../../../services/fleet/relay/RelayConfig.ts"
import { Runs } from "../../../services/fleet/relay/Runs.ts"
import { RunStore, type Step } from "../../../services/fleet/relay/RunStore.ts"
import { makeOpenRuns } from "./openRuns.ts"
import { withSpans } from "./withSpans.ts"

/** A run that is over sooner has no progress worth telling. */
const QUIET_START_MS = 2000

const orNoLease =
  (taskId: string) =>
  <A>(step: Step<A | undefined>) =>
    Effect.filterOrFail(
      step,
      (found) => found !== undefined,
      () => refusal("NOT_FOUND", `This machine has no such lease in run ${taskId}.`),
    )

export const RunsLive = Layer.effect(
  Runs,
  Effect.gen(function* () {
    const [store, devices, streams, peers] = yield* Effect.all([RunStore, DeviceStore, DeviceStreams, Peers])
    const { leaseMs, sweepMs } = yield* RelayConfig
    const { begin, change, changeTogether, show, evidence, scrubIfDue, open } = yield* makeOpenRuns
    const inspect = <A>(taskId: string, look: (board: Board) => A) =>
      change(taskId, (board) => Effect.sync(() => look(board)))
    const refresh = (taskId: string) => Effect.ignore(inspect(taskId, () => {}))

    const tellProgress = (taskId: string, now: number) => {
      const { board, audience } = open.get(taskId) ?? {}
      if (!board || !audience || audience.isEmpty || now < Date.parse(board.plan.task.created_at) + QUIET_START_MS)
        return
      audience.tell({ type: "progress", ...progressOf(board.plan, board.leases, now) })
    }

    // While this relay was down, asleep or without its database, no machine could renew a lease.
    let sweptAt = 0
    let expireNotBefore = 0

    const watch = Effect.fnUntraced(function* (
      taskId: string,
      { leases, output }: { leases: boolean; output: boolean },
    ) {
      const events = yield* Queue.make<RunEvent, Cause.Done>()
      yield* Effect.addFinalizer(() => Effect.sync(() => open.get(taskId)?.audience.leave(events)))
      yield* inspect(taskId, (board) => {
        if (leases)
          Queue.offerAllUnsafe(
            events,
            board.leases.map((lease) => ({ type: "lease", lease: publicLease(lease) })),
          )
        open.get(taskId)?.audience.join(events, output)
      })
      return Stream.fromQueue(events)
    })

    yield* Effect.forkScoped(
      Stream.runForEachArray(
        peers.messages,
        Effect.fnUntraced(function* (messages) {
          // Output first: a refresh can end the run, and with it the watchers' streams.
          const changed = new Set<string>()
          for (const message of messages) {
            if (message.kind === "output") {
              if (!open.has(message.taskId)) yield* refresh(message.taskId)
              const run = open.get(message.taskId)
              if (run) show(run, message.event)
            } else if (message.kind === "run") changed.add(message.taskId)
            else if (message.kind === "notice") streams.notify(message.machineId, message.message)
            else yield* Effect.ignore(streams.recheck(message.kind === "unpaired" ? message.machineId : undefined))
          }
          yield* Effect.forEach(changed, refresh, { discard: true })
        }),
      ),
    )

    return Runs.of({
      submit: Effect.fnUntraced(function* (request) {
        const now = yield* Clock.currentTimeMillis
        const task = yield* Effect.mapError(
          Effect.map(Effect.fromResult(acceptTask(request, now)), withSecretKey),
          (problem) => refusal("BAD_REQUEST", problem),
        )
        const timings = task.split === "queue" ? yield* store.timings(task.command_hash) : []
        const took = new Map((yield* store.commandHistory(historyKey(task))).took)
        const board = yield* Effect.fromResult(
          startRun(task, { devices: yield* devices.list(now), timings, took, now, leaseMs }),
        ).pipe(
          // A retry must learn that its first try was accepted, whoever is online by now.
          Effect.tapError(() => store.requireNew(task.task_id)),
        )
        const leases = board.leases.map(publicLease)
        yield* begin(board)
        return { task_id: task.task_id, leases }
      }),

      heartbeat: (machineId, taskId, beat) =>
        changeTogether(taskId, (board, now) =>
          Effect.sync(() => {
            const lease = board.find(machineId, beat)
            return lease && board.heartbeat(lease, beat, now)
          }),
        ).pipe(orNoLease(taskId)),

      output: Effect.fnUntraced(function* (machineId, { task_id: taskId, index, chunks }) {
        const find = (board: Board | undefined) => {
          const lease = board?.find(machineId, { index })
          return board && lease && { lease, task: board.plan.task }
        }
        const { lease, task } = find(open.get(taskId)?.board) ?? (yield* orNoLease(taskId)(inspect(taskId, find)))
        const run = open.get(taskId)
        if (!run || lease.outcome !== undefined) return
        const source = { type: "output" as const, machine_id: machineId, machine_name: lease.machine_name, index }
        const events = chunks.flatMap((chunk) =>
          run.text.hide({ ...source, ...chunk }, () => hidingFor(offerOf(task, lease))),
        )
        for (const event of events) show(run, event)
        for (const event of events) yield* peers.tell({ kind: "output", taskId, event })
      }),

      current: Effect.fnUntraced(function* (taskId) {
        const { run, aggregate } = yield* store.view(taskId)
        if (aggregate) return { run, aggregate }
        const soFar = yield* evidence(taskId, open.get(taskId)?.board)
        return { run, aggregate: judge({ ...soFar, finished_at: null }, toTime(yield* Clock.currentTimeMillis)) }
      }),

      report: (machineId, envelope, validation_errors) =>
        changeTogether(
          envelope.task_id,
          Effect.fnUntraced(function* (board, now) {
            const lease = board.find(machineId, envelope)
            if (!lease) return undefined
            const result = {
              outcome: envelope.status ?? "unverifiable",
              refusal_reason: envelope.refusal_reason ?? null,
              validation_errors,
            }
            const retry = retryAfter(board.plan.task, lease, envelope, validation_errors)
            const fate = board.report(lease, result, now, retry)
            if (fate !== "repeat") {
              // After the verdict the run's key is gone, and nothing is compared any more.
              const task = board.finished ? { ...board.plan.task, secret_key: newSecretKey() } : board.plan.task
              yield* store.saveEnvelope(envelope.task_id, lease.number, hiddenEnvelope(envelope, offerOf(task, lease)))
            }
            return { dedupe_key: lease.dedupe_key, deduped: fate === "repeat", late: fate === "late" }
          }),
        ).pipe(orNoLease(envelope.task_id)),

      cancel: (taskId) =>
        change(taskId, (board, now) =>
          Effect.sync(() => {
            board.cancel(now)
            return { cancelled: board.cancelled, leases: board.leases.map(publicLease) }
          }),
        ),

      redeliver: Effect.fnUntraced(function* (machineId) {
        for (const taskId of yield* store.unfinished(machineId)) {
          yield* inspect(taskId, (board) => {
            for (const lease of board.leasesOf(machineId)) streams.deliver(board.plan.task, lease, board.cancelled)
          })
        }
      }),

      requireLease: (machineId, taskId) =>
        Effect.asVoid(
          orNoLease(taskId)(inspect(taskId, (board) => (board.finished ? undefined : board.find(machineId, {})))),
        ),

      watch: (taskId, output) => watch(taskId, { leases: true, output }),

      awaitVerdict: (taskId) => Stream.runDrain(Stream.unwrap(watch(taskId, { leases: false, output: false }))),

      sweep: Effect.gen(function* () {
        const taskIds = new Set([...open.keys(), ...(yield* store.unfinished())])
        const busyAt = taskIds.size === 0 ? new Map<string, number>() : yield* devices.busyAt
        const now = yield* Clock.currentTimeMillis
        if (now - sweptAt > Math.max(5 * sweepMs, leaseMs / 4)) expireNotBefore = now + leaseMs
        sweptAt = now
        for (const taskId of taskIds) {
          yield* Effect.ignoreCause(inspect(taskId, (board) => board.expire(now, busyAt, expireNotBefore)))
          tellProgress(taskId, now)
        }
        yield* scrubIfDue
      }),
    })
  }).pipe(Effect.flatMap(withSpans("Runs"))),
)
