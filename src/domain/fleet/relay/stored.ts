import * as Struct from "effect/Struct"
import type { Absentee } from "../wire/device.ts"
import type { EnvelopeStatus } from "../wire/envelope.ts"
import type { Lease } from "../wire/run.ts"
import type { Task } from "../wire/task.ts"

// The store keeps these as JSON, so a change here must still read what earlier releases wrote.

/** A machine that was online and passed the gate when the run began. */
export interface Worker {
  readonly machine_id: string
  readonly machine_name: string
  readonly slots: number
  /** How long it takes over an item of weight 1. */
  readonly pace: number
}

/** The part of a run that never changes. */
export interface RunPlan {
  readonly task: Task
  readonly workers: ReadonlyArray<Worker>
  readonly absent: ReadonlyArray<Absentee>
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
  /** The status of the result that counts. */
  readonly outcome?: EnvelopeStatus
  readonly validation_errors?: ReadonlyArray<string>
  readonly reported_late?: boolean
}

export const publicLease = (stored: StoredLease): Lease =>
  Struct.omit(stored, ["number", "until", "overdue_at", "outcome", "validation_errors", "reported_late"])
