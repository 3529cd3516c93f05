import type { Retry } from "../verdict/retries.ts"
import { toTime } from "../wire/basics.ts"
import type { EnvelopeStatus } from "../wire/envelope.ts"
import { dedupeKey } from "../wire/hashes.ts"
import type { Heartbeat, HeartbeatReply } from "../wire/messages.ts"
import { isOpen, type LeaseState } from "../wire/run.ts"
import { isShared } from "./chooseMachines.ts"
import { ItemQueue } from "./ItemQueue.ts"
import { isUnanswered, type RunPlan, type StoredLease, type Worker } from "./stored.ts"

type Machine = Pick<Worker, "machine_id" | "machine_name">

/** For a machine to stop a command that was cancelled, and to report. */
const STOPPING_MS = 60_000
/** Beyond the time limits of setup and command: for fingerprints and uploads. */
const OVERTIME_MS = 3_600_000

const STATE_AFTER: Partial<Record<EnvelopeStatus, LeaseState>> = {
  refused: "refused",
  lost: "expired",
  cancelled: "cancelled",
}

const rulesOutItsMachine = ({ state, outcome }: StoredLease) =>
  state === "refused" || state === "expired" || outcome === "unverifiable"

/**
 * The leases of one run, and every rule for changing them. It does no I/O: the caller holds the run's lock and
 * saves `takeChanges()`. A change costs the same however many leases there are, except in a queue.
 */
export class Board {
  readonly plan: RunPlan
  readonly leases: Array<StoredLease> = []
  cancelled = false
  /** The verdict was given, so nothing counts any more. */
  finished = false
  readonly #leaseMs: number
  /** By machine and index, the numbers of its tries. */
  readonly #numbers = new Map<string, Map<number, Set<number>>>()
  readonly #open = new Map<number, StoredLease>()
  readonly #ruledOut = new Set<string>()
  readonly #changed = new Map<number, StoredLease>()
  readonly #asleep: Set<string>
  #anyAwake = false
  #queue: ItemQueue | undefined

  constructor(plan: RunPlan, leaseMs: number) {
    this.plan = plan
    this.#leaseMs = leaseMs
    this.#asleep = new Set(plan.workers.filter(({ asleep }) => asleep).map(({ machine_id }) => machine_id))
  }

  get idle(): boolean {
    return this.#open.size === 0
  }

  /** Takes in leases that were read from the store, in order of their numbers. */
  restore(leases: ReadonlyArray<StoredLease>): void {
    const newlyHeld = leases.flatMap(({ number, items = [] }) => (this.leases[number] ? [] : items))
    for (const lease of leases) this.#index(lease)
    if (leases.some(({ superseded }) => superseded)) this.#queue = undefined
    else this.#queue?.remove(new Set(newlyHeld))
  }

  takeChanges(): Array<StoredLease> {
    const changes = [...this.#changed.values()].toSorted((a, b) => a.number - b.number)
    this.#changed.clear()
    return changes
  }

  leasesOf(machineId: string): Array<StoredLease> {
    return [...(this.#numbers.get(machineId)?.values() ?? [])].flatMap((tries) => this.#numbered(tries))
  }

  /** A W2M heartbeat names no index: it means the lease that runs, or else the next in line. */
  find(machineId: string, { index, attempt }: Pick<Heartbeat, "index" | "attempt">): StoredLease | undefined {
    const all =
      index === undefined ? this.leasesOf(machineId) : this.#numbered(this.#numbers.get(machineId)?.get(index))
    const fitting = all.filter((lease) => (attempt ?? lease.attempt) === lease.attempt)
    return fitting.find((lease) => lease.state === "running") ?? fitting.find(isOpen) ?? fitting.at(-1)
  }

  offer({ machine_id, machine_name }: Machine, index: number, now: number, more: Partial<StoredLease> = {}): void {
    const { created_at, timeout_ms } = this.plan.task
    this.#put({
      number: this.leases.length,
      machine_id,
      machine_name,
      index,
      attempt: 1,
      state: "offered",
      refusal_reason: null,
      dedupe_key: dedupeKey(this.plan.task, index),
      phase: null,
      progress: null,
      offered_at: toTime(now),
      started_at: null,
      ended_at: null,
      until: now + this.#leaseMs,
      ...(this.#asleep.has(machine_id) && { held: true, until: Date.parse(created_at) + timeout_ms }),
      ...more,
    })
  }

  /** A machine that wakes up gets its expired lease back, unless the work was handed on or judged. */
  heartbeat(lease: StoredLease, beat: Heartbeat, now: number): HeartbeatReply {
    const stop = (reason: string) => ({ lease_until: null, cancel: true, reason })
    if (lease.superseded) return stop("LEASE_EXPIRED_TAKEN_OVER")
    if (!this.#awaitsResult(lease) || (this.cancelled && !isOpen(lease))) {
      return stop(this.cancelled ? "CANCELLED" : "LEASE_CLOSED")
    }
    if (now > (lease.overdue_at ?? Infinity)) return stop("OVERDUE")
    const { message: _whyItExpired, ...revived } = lease
    const limit = beat.phase !== "preparing" && { overdue_at: now + 2 * this.plan.task.timeout_ms + OVERTIME_MS }
    const until = now + this.#leaseMs
    const phase = beat.phase ?? lease.phase
    const progress = typeof beat.progress === "number" ? beat.progress / (beat.progress > 1 ? 100 : 1) : lease.progress
    const started_at = lease.started_at ?? toTime(now)
    this.#put({ ...limit, ...revived, state: "running", until, phase, progress, started_at, ended_at: null })
    return this.cancelled ? stop("CANCELLED") : { lease_until: toTime(until), cancel: false, phase, progress }
  }

  /** A lease's first result counts if it is still awaited, and is kept as late if not. `retry` is what its failure calls for. */
  report(
    lease: StoredLease,
    result: Required<Pick<StoredLease, "outcome" | "refusal_reason" | "validation_errors">>,
    now: number,
    retry?: Retry,
  ): "counted" | "late" | "repeat" {
    if (lease.outcome !== undefined || lease.reported_late) return "repeat"
    if (!this.#awaitsResult(lease)) {
      this.#put({ ...lease, reported_late: true })
      return "late"
    }
    const { message: _whyItExpired, ...reported } = lease
    // First, so that the retry has the slot before the queue fills it.
    if (retry && !this.cancelled) {
      const next = { attempt: lease.attempt + 1, retry: (lease.retry ?? 0) + 1, pinned: true }
      this.offer(lease, lease.index, now, { ...retry, ...next })
    }
    this.#close([{ ...reported, ...result, state: STATE_AFTER[result.outcome] ?? "done" }], now)
    return "counted"
  }

  /**
   * `busyAt` tells when each paired machine last worked on anything: an offer may wait for as long as its machine
   * is busy. Nothing expires before `notBefore`, except the leases of a machine that is no longer paired.
   */
  expire(now: number, busyAt: ReadonlyMap<string, number>, notBefore: number): void {
    const lost = [...this.#open.values()].flatMap((lease): Array<StoredLease> => {
      const busy = busyAt.get(lease.machine_id)
      if (busy === undefined) return [{ ...lease, state: "expired", message: "The machine was revoked." }]
      const offered = lease.state === "offered"
      if (now <= Math.max(this.#dueAt(lease), notBefore, offered ? busy + this.#leaseMs : 0)) return []
      const message = offered
        ? "The machine never took up the offer."
        : "The machine did not report; the command may have run."
      return [{ ...lease, state: "expired", message }]
    })
    if (lost.length > 0) this.#close(lost, now)
  }

  /** A running lease stays open until its machine has stopped it and reported. */
  cancel(now: number): void {
    if (this.finished || this.cancelled) return
    this.cancelled = true
    for (const lease of this.#open.values()) {
      const running = lease.state === "running"
      this.#put(
        running ? { ...lease, overdue_at: now + STOPPING_MS } : { ...lease, state: "cancelled", ended_at: toTime(now) },
      )
    }
  }

  /** Gives each free slot of a queue run its next batch, the fastest machines first. */
  fillSlots(now: number): void {
    if (this.plan.task.split !== "queue" || this.cancelled) return
    const queue = (this.#queue ??= new ItemQueue(
      this.plan,
      new Set([
        ...Object.values(this.plan.task.pinned_items ?? {}).flat(),
        ...this.leases.flatMap((lease) => (lease.superseded ? [] : (lease.items ?? []))),
      ]),
    ))
    if (queue.isEmpty) return
    const open = this.#openByMachine()
    const workers = this.#fitWorkers().toSorted((a, b) => a.pace - b.pace)
    const outlook = { workInFlight: 0, speed: 0, fastestPace: workers[0]?.pace ?? 1 }
    for (const { machine_id, slots, pace } of workers) {
      outlook.speed += slots / pace
      for (const { items = [], offered_at } of open.get(machine_id) ?? []) {
        outlook.workInFlight += Math.max(
          0,
          queue.weightOf(items) - (queue.isTimed ? (now - Date.parse(offered_at)) / pace : 0),
        )
      }
    }
    // Round by round, so that a few items spread over the machines before they fill the slots of one.
    let free = workers.map((worker) => ({ worker, left: worker.slots - (open.get(worker.machine_id)?.length ?? 0) }))
    while ((free = free.filter(({ left }) => left > 0)).length > 0) {
      for (const slot of free) {
        const items = queue.take(slot.worker, outlook)
        slot.left = items.length === 0 ? 0 : slot.left - 1
        outlook.workInFlight += queue.weightOf(items)
        if (items.length > 0) this.offer(slot.worker, this.leases.length, now, { items })
      }
    }
  }

  /** An offer is held only while its machine sleeps, and the first machine to wake takes all of a shared split. */
  #dueAt(lease: StoredLease): number {
    if (!isUnanswered(lease)) return lease.until
    return this.#asleep.has(lease.machine_id) && !(this.#anyAwake && isShared(this.plan.task)) ? lease.until : 0
  }

  #awaitsResult(lease: StoredLease): boolean {
    return !this.finished && !lease.superseded && lease.outcome === undefined && lease.state !== "refused"
  }

  /** Work that may have run moves only in a queue, or when the caller asked for that with `halt`. */
  #movesOn(lease: StoredLease): boolean {
    const { task } = this.plan
    if (this.cancelled || lease.pinned || !isShared(task)) return false
    const mayRunAgain = task.split === "queue" || task.halt === "now" || isUnanswered(lease)
    return lease.state === "refused" || (lease.state === "expired" && mayRunAgain)
  }

  #close(leases: ReadonlyArray<StoredLease>, now: number): void {
    const closed = leases.map((lease) => this.#put({ ...lease, ended_at: toTime(now) }))
    const moving = closed.filter((lease) => this.#movesOn(lease))
    const takers = moving.length === 0 ? [] : this.#fitWorkers()
    for (const lease of moving) {
      const taker = takers[lease.index % takers.length]
      if (!taker) break
      this.#put({ ...lease, superseded: true })
      if (lease.items) this.#queue = undefined
      else this.offer(taker, lease.index, now, { attempt: lease.attempt + 1 })
    }
    this.fillSlots(now)
  }

  #numbered(numbers: Iterable<number> = []): Array<StoredLease> {
    return [...numbers].flatMap((number) => this.leases[number] ?? [])
  }

  #fitWorkers(): Array<Worker> {
    return this.plan.workers.filter((worker) => !this.#ruledOut.has(worker.machine_id))
  }

  #openByMachine(): Map<string, Array<StoredLease>> {
    return Map.groupBy(this.#open.values(), (lease) => lease.machine_id)
  }

  #put(lease: StoredLease): StoredLease {
    this.#index(lease)
    this.#changed.set(lease.number, lease)
    return lease
  }

  #index(lease: StoredLease): void {
    const { number, machine_id, index } = lease
    this.leases[number] = lease
    const byIndex = this.#numbers.get(machine_id) ?? new Map<number, Set<number>>()
    this.#numbers.set(machine_id, byIndex.set(index, (byIndex.get(index) ?? new Set<number>()).add(number)))
    if (isOpen(lease)) this.#open.set(number, lease)
    else this.#open.delete(number)
    if (rulesOutItsMachine(lease)) this.#ruledOut.add(machine_id)
    if (lease.started_at !== null) {
      this.#asleep.delete(machine_id)
      this.#anyAwake = true
    }
  }
}
