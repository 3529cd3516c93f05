import * as Context from "effect/Context"
import type * as Effect from "effect/Effect"
import type * as Scope from "effect/Scope"
import type * as Stream from "effect/Stream"
import type { Report } from "../../../domain/fleet/Report.ts"
import type { Envelope } from "../../../domain/fleet/wire/envelope.ts"
import type { RelayRefusal } from "../../../domain/fleet/wire/errors.ts"
import type { RunEvent } from "../../../domain/fleet/wire/events.ts"
import type { Heartbeat, HeartbeatReply, LiveOutput } from "../../../domain/fleet/wire/messages.ts"
import type { Lease, RunRecord } from "../../../domain/fleet/wire/run.ts"
import type { TaskRequest } from "../../../domain/fleet/wire/task.ts"
import type { Step } from "./RunStore.ts"

/** Everything that can happen to a run. Each change is stored before anyone hears of it. */
export class Runs extends Context.Service<
  Runs,
  {
    readonly submit: (request: TaskRequest) => Step<{ readonly task_id: string; readonly leases: ReadonlyArray<Lease> }>
    readonly heartbeat: (machineId: string, taskId: string, beat: Heartbeat) => Step<HeartbeatReply>
    readonly output: (machineId: string, output: LiveOutput) => Step
    readonly report: (
      machineId: string,
      envelope: Envelope,
      validationErrors: ReadonlyArray<string>,
    ) => Step<{ readonly dedupe_key: string; readonly deduped: boolean; readonly late: boolean }>
    /** The run with the verdict that it was given, or with a `pending` report of how it stands. */
    readonly current: (taskId: string) => Step<{ readonly run: RunRecord; readonly aggregate: Report }>
    readonly cancel: (taskId: string) => Step<{ readonly cancelled: boolean; readonly leases: ReadonlyArray<Lease> }>
    /** Sends a machine what its open leases call for. */
    readonly redeliver: (machineId: string) => Step
    /** Fails unless the machine has a lease in this run and the run has no verdict yet. */
    readonly requireLease: (machineId: string, taskId: string) => Step
    readonly awaitVerdict: (taskId: string) => Step
    readonly watch: (
      taskId: string,
      output: boolean,
    ) => Effect.Effect<Stream.Stream<RunEvent>, RelayRefusal, Scope.Scope>
    /** Expires leases, gives overdue verdicts, erases the secrets of judged runs and catches up with other relays. */
    readonly sweep: Step
  }
>()("dsh-farhand/Runs") {}
