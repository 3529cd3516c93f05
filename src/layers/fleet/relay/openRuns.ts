import * as Clock from "effect/Clock"
import * as Deferred from "effect/Deferred"
import * as Effect from "effect/Effect"
import * as Semaphore from "effect/Semaphore"
import { Board } from "../../../domain/fleet/relay/Board.ts"
import { againstHistory, historyKey } from "../../../domain/fleet/relay/commandHistory.ts"
import { splitSecrets } from "../../../domain/fleet/relay/runSecrets.ts"
import { publicLease, type StoredLease } from "../../../domain/fleet/relay/stored.ts"
import { learn } from "../../../domain/fleet/relay/timings.ts"
import { judge } from "../../../domain/fleet/verdict/judge.ts"
import { toTime } from "../../../domain/fleet/wire/basics.ts"
import type { RelayRefusal } from "../../../domain/fleet/wire/errors.ts"
import { isOpen, type RunRecord } from "../../../domain/fleet/wire/run.ts"
import { withoutDigests } from "../../../domain/secrets/redact.ts"
import { DeviceStreams } from "../../../services/fleet/relay/DeviceStreams.ts"
import { Durability } from "../../../services/fleet/relay/Durability.ts"
import { type OutputEvent, Peers } from "../../../services/fleet/relay/Peers.ts"
import { RelayConfig } from "../../../services/fleet/relay/RelayConfig.ts"
import { RunStore, type RunState, type Step } from "../../../services/fleet/relay/RunStore.ts"
import { Audience } from "./Audience.ts"
import { LiveText } from "./LiveText.ts"

/** This process's copy of a run. The store is the truth; `version` says how much of it the board has seen. */
export interface OpenRun {
  readonly turn: Semaphore.Semaphore
  readonly audience: Audience
  readonly text: LiveText
  board: Board | undefined
  version: number
}

/** Fails only when the store does: any failure makes this process forget its copy of the run. */
type Rule<A> = (board: Board, now: number) => Step<A>

interface Batch {
  readonly rules: Array<Rule<unknown>>
  readonly values: Deferred.Deferred<ReadonlyArray<unknown>, RelayRefusal>
}

/**
 * The one way in which a run changes: lock it, catch up with the store, apply a rule, save, and only then tell
 * machines, watchers and other relays. What another relay changed is told here too, on catching up.
 */
export const makeOpenRuns = Effect.gen(function* () {
  const [store, streams, peers] = yield* Effect.all([RunStore, DeviceStreams, Peers])
  const { leaseMs } = yield* RelayConfig
  const { scrub } = yield* Durability
  const open = new Map<string, OpenRun>()
  // The last process may have stopped between a verdict and its scrub.
  let scrubDue = true

  const entry = (taskId: string): OpenRun => {
    const run = open.get(taskId) ?? {
      turn: Semaphore.makeUnsafe(1),
      audience: new Audience(),
      text: new LiveText(),
      board: undefined,
      version: 0,
    }
    open.set(taskId, run)
    return run
  }

  const catchUp = Effect.fnUntraced(function* (taskId: string, run: OpenRun, state: RunState) {
    const seen = run.board ? run.version : 0
    const board = run.board ?? new Board(yield* store.plan(taskId), leaseMs)
    // Until the transaction is known to have committed, the board may be ahead of the store.
    run.board = undefined
    const news = state.version === seen ? [] : yield* store.leasesSince(taskId, seen)
    board.restore(news)
    board.cancelled = state.cancelled
    board.finished = state.finished
    return { board, news: seen === 0 && state.finished ? [] : news }
  })

  /** Output whose secrets are hidden. */
  const show = (run: OpenRun, event: OutputEvent) => {
    run.text.keep(event)
    run.audience.output({ ...event, text: withoutDigests(event.text) })
  }

  const announce = (run: OpenRun, board: Board, leases: ReadonlyArray<StoredLease>) => {
    for (const lease of new Map(leases.map((one) => [one.number, one])).values()) {
      streams.deliver(board.plan.task, lease, board.cancelled)
      if (!isOpen(lease)) for (const rest of run.text.end(lease)) show(run, rest)
      // An agent that was restarted reports its lease as lost, and no longer has the output.
      if (lease.outcome !== undefined && lease.outcome !== "lost") run.text.forget(lease)
      run.audience.tell({ type: "lease", lease: publicLease(lease) })
    }
  }

  const commit = Effect.fnUntraced(function* <A>(taskId: string, run: OpenRun, rule: Rule<A>) {
    const done = yield* store.locked(
      taskId,
      Effect.fnUntraced(function* (state) {
        const { board, news } = yield* catchUp(taskId, run, state)
        const value = yield* rule(board, yield* Clock.currentTimeMillis)
        const changes = board.takeChanges()
        const changed = changes.length > 0 || board.cancelled !== state.cancelled
        const version = state.version + Number(changed)
        if (changed) yield* store.save(taskId, { version, cancelled: board.cancelled }, changes)
        return { value, board, version, changed, leases: [...news, ...changes] }
      }),
    )
    run.board = done.board
    run.version = done.version
    announce(run, done.board, done.leases)
    if (done.changed) yield* peers.tell({ kind: "run", taskId })
    return done
  })

  /** The stored record, with what only this process knows: the key of its digests, and the output of silent leases. */
  const evidence = Effect.fnUntraced(function* (taskId: string, board: Board | undefined) {
    const { task, leases, ...rest } = yield* store.record(taskId)
    const [secret_key, text] = [board?.plan.task.secret_key, open.get(taskId)?.text]
    const record: RunRecord = {
      ...rest,
      task: { ...task, ...(secret_key && { secret_key }) },
      leases: text ? leases.map((lease) => text.addTo(lease)) : leases,
    }
    return record
  })

  const giveVerdict = Effect.fnUntraced(function* (taskId: string, board: Board, now: number) {
    const run = { ...(yield* evidence(taskId, board)), finished_at: toTime(now) }
    const key = historyKey(run.task)
    const [aggregate, history] = againstHistory(judge(run, run.finished_at), yield* store.commandHistory(key))
    yield* store.finish(run, aggregate)
    yield* store.saveCommandHistory(key, history, now)
    const { split, command_hash } = run.task
    if (split === "queue") yield* store.saveTimings(command_hash, learn(yield* store.timings(command_hash), run), now)
    return aggregate
  })

  /** A transaction of its own, so that a result is safe even if judging fails. The sweep then tries again. */
  const conclude = Effect.fnUntraced(function* (taskId: string, run: OpenRun) {
    const { value: given, board } = yield* commit(taskId, run, (board, now) =>
      board.idle && !board.finished ? giveVerdict(taskId, board, now) : Effect.undefined,
    )
    if (!board.idle) return
    scrubDue ||= given !== undefined
    // A scrub syncs the disk. A key can wait for the next sweep, but a password is gone before anyone hears the verdict.
    const { secrets } = splitSecrets(board.plan.task)
    if (given && (secrets?.commands || secrets?.items || secrets?.env)) yield* Effect.ignore(scrub)
    const aggregate = run.audience.isEmpty ? null : (given ?? (yield* store.view(taskId)).aggregate)
    if (aggregate) run.audience.tell({ type: "finished", aggregate })
    open.delete(taskId)
    if (given) yield* peers.tell({ kind: "run", taskId })
  })

  /** Fails with `NOT_FOUND` for an unknown run. A client that hangs up does not interrupt it. */
  const change = <A>(taskId: string, rule: Rule<A>): Step<A> =>
    Effect.uninterruptible(
      Effect.suspend(() => {
        const run = entry(taskId)
        return run.turn.withPermit(
          Effect.gen(function* () {
            // The run was concluded while this call waited for its turn.
            if (open.get(taskId) !== run) return yield* change(taskId, rule)
            const { value, board } = yield* Effect.tapError(commit(taskId, run, rule), ({ code }) =>
              Effect.sync(() => code === "NOT_FOUND" && open.delete(taskId) && run.audience.dismiss()),
            )
            if (board.idle) yield* Effect.ignoreCause(conclude(taskId, run), { log: true })
            return value
          }),
        )
      }),
    )

  const gathering = new Map<string, Batch>()

  const applyBatch = (taskId: string, batch: Batch) => {
    const close = Effect.sync(() => gathering.get(taskId) === batch && gathering.delete(taskId))
    const all: Rule<Array<unknown>> = (board, now) =>
      Effect.andThen(
        close,
        Effect.forEach(batch.rules, (rule) => rule(board, now)),
      )
    return Effect.andThen(Effect.yieldNow, change(taskId, all)).pipe(
      Effect.ensuring(close),
      Deferred.into(batch.values),
    )
  }

  /**
   * A `change` that shares its transaction with the others that arrive before the run is locked, as a fleet's answers
   * do. So its rule sees changes that are not saved yet, and must tell nobody of them.
   */
  const changeTogether = <A>(taskId: string, rule: Rule<A>): Step<A> =>
    Effect.uninterruptible(
      Effect.gen(function* () {
        const batch: Batch = gathering.get(taskId) ?? { rules: [], values: Deferred.makeUnsafe() }
        gathering.set(taskId, batch)
        const place = batch.rules.push(rule) - 1
        if (place === 0) yield* applyBatch(taskId, batch)
        return (yield* Deferred.await(batch.values))[place] as A
      }),
    )

  /** Stores a new run. */
  const begin = (board: Board): Step =>
    Effect.uninterruptible(
      Effect.gen(function* () {
        const taskId = board.plan.task.task_id
        const leases = board.takeChanges()
        yield* store.create(board.plan, leases)
        if (!open.has(taskId)) announce(Object.assign(entry(taskId), { board, version: 1 }), board, leases)
        yield* peers.tell({ kind: "run", taskId })
        if (board.idle) yield* change(taskId, () => Effect.void)
      }),
    )

  const scrubIfDue = Effect.suspend(() => {
    if (!scrubDue) return Effect.void
    scrubDue = false
    return Effect.tapError(scrub, () => Effect.sync(() => (scrubDue = true)))
  })

  return { begin, change, changeTogether, show, evidence, scrubIfDue, open: open as ReadonlyMap<string, OpenRun> }
})
