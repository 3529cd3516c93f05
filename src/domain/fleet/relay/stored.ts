import * as Struct from "effect/Struct"
import type { Absentee } from "../wire/device.ts"
import type { Lease } from "../wire/run.ts"
import type { Task } from "../wire/task.ts"

// The store keeps these as JSON, so a change here must still read what earlier releases wrote.

/** A machine that was chosen for a run and passed the gate. */
export interface Worker {
  readonly machine_id: string
  readonly machine_name: string
  readonly slots: number
  /** How long it takes over an item of weight 1. */
  readonly pace: number
  /** It was offline when the run began, and the run waits for it. */
  readonly asleep?: boolean
  /** How long it took over this command, or one slice of it, the last time. */
  readonly last_ms?: number
}

/** The part of a run that never changes. */
export interface RunPlan {
  readonly task: Task
  readonly workers: ReadonlyArray<Worker>
  readonly absent: ReadonlyArray<Absentee>
  readonly unmatched?: ReadonlyArray<string>
  /** The expected cost of each of the task's items; null when no earlier run timed any. */
  readonly weights: ReadonlyArray<number> | null
}

export interface StoredLease extends Lease {
  /** Its place in the run, from 0. */
  readonly number: number
  /** When it expires, in epoch milliseconds. */
  readonly until: number
  /** Past this time a heartbeat no longer renews it, so that a hung agent cannot hold the verdict back. */
  readonly overdue_at?: number
  readonly validation_errors?: ReadonlyArray<string>
  readonly reported_late?: boolean
  /** Offered to a machine that had not woken yet. */
  readonly held?: boolean
  /** Its work failed on this machine before, so a pass on another would prove nothing. */
  readonly pinned?: boolean
}

/** The machine of a held offer has given no sign since. */
export const isUnanswered = ({ held, started_at, outcome, reported_late }: StoredLease): boolean =>
  held === true && started_at === null && outcome === undefined && !reported_late

export const publicLease = (stored: StoredLease): Lease =>
  Struct.omit(stored, ["number", "until", "overdue_at", "validation_errors", "reported_late", "held", "pinned"])
