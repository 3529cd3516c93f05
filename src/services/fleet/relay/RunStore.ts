import * as Context from "effect/Context"
import type * as Effect from "effect/Effect"
import type { CommandHistory } from "../../../domain/fleet/relay/commandHistory.ts"
import type { RunPlan, StoredLease } from "../../../domain/fleet/relay/stored.ts"
import type { Timings } from "../../../domain/fleet/relay/timings.ts"
import type { Report } from "../../../domain/fleet/Report.ts"
import type { Envelope } from "../../../domain/fleet/wire/envelope.ts"
import type { RelayRefusal } from "../../../domain/fleet/wire/errors.ts"
import type { RunRecord, RunSummary, RunView } from "../../../domain/fleet/wire/run.ts"

/** The outcome of a step on the relay. A store that does not answer is `STORE_UNAVAILABLE`. */
export type Step<A = void> = Effect.Effect<A, RelayRefusal>

export interface RunState {
  /** Rises with each save. */
  readonly version: number
  readonly cancelled: boolean
  readonly finished: boolean
}

export const HISTORY_PAGE = 50

export interface HistoryQuery {
  /** Default: `HISTORY_PAGE`. */
  readonly limit?: number
  readonly status?: string
  /** A task id: only runs older than that one. */
  readonly before?: string
}

/** Runs, leases, results and verdicts. It keeps them; the rules for changing them are the `Board`'s. */
export class RunStore extends Context.Service<
  RunStore,
  {
    /** Fails with `TASK_EXISTS`. */
    readonly requireNew: (taskId: string) => Step
    /** At version 1. Fails with `TASK_EXISTS`, or `BAD_REQUEST` when a sync pack is not stored. */
    readonly create: (plan: RunPlan, leases: ReadonlyArray<StoredLease>) => Step
    /** One transaction, during which no relay can change the run. Fails with `NOT_FOUND`. */
    readonly locked: <A>(taskId: string, use: (state: RunState) => Step<A>) => Step<A>
    /** With the task's secrets, for as long as the run has no verdict. Nothing else that is read here has them. */
    readonly plan: (taskId: string) => Step<RunPlan>
    readonly leasesSince: (taskId: string, version: number) => Step<ReadonlyArray<StoredLease>>
    /** Within `locked`, as are the next two. */
    readonly save: (taskId: string, state: Omit<RunState, "finished">, leases: ReadonlyArray<StoredLease>) => Step
    readonly saveEnvelope: (taskId: string, lease: number, envelope: Envelope) => Step
    /** Also deletes the run's secrets. */
    readonly finish: (run: RunRecord, report: Report) => Step
    /** For the judge: exactly what was stored. `view` also hides the secrets that an earlier release stored. */
    readonly record: (taskId: string) => Step<RunRecord>
    readonly view: (taskId: string) => Step<RunView>
    readonly history: (query: HistoryQuery) => Step<ReadonlyArray<RunSummary>>
    /** The ids of runs without a verdict, oldest first; with a machine, those where it has an open lease. */
    readonly unfinished: (machineId?: string) => Step<ReadonlyArray<string>>
    readonly timings: (commandHash: string) => Step<Timings>
    readonly saveTimings: (commandHash: string, timings: Timings, now: number) => Step
    /** By `historyKey`. */
    readonly commandHistory: (key: string) => Step<CommandHistory>
    readonly saveCommandHistory: (key: string, history: CommandHistory, now: number) => Step
    /** Deletes finished runs that are older than `before`, or not among the newest `keep`. */
    readonly prune: (limits: { readonly before: number; readonly keep: number }) => Step
    readonly counts: Step<{ readonly results: number; readonly runs: ReadonlyMap<string, number> }>
  }
>()("dsh-farhand/RunStore") {}
