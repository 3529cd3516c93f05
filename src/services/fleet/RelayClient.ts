import * as Context from "effect/Context"
import type * as Effect from "effect/Effect"
import type * as Stream from "effect/Stream"
import type { RelayError } from "../../domain/fleet/dispatchErrors.ts"
import type { Report } from "../../domain/fleet/Report.ts"
import type { Device } from "../../domain/fleet/wire/device.ts"
import type { RunEvent } from "../../domain/fleet/wire/events.ts"
import type { Health } from "../../domain/fleet/wire/messages.ts"
import type { Lease, RunSummary, RunView } from "../../domain/fleet/wire/run.ts"
import type { TaskRequest } from "../../domain/fleet/wire/task.ts"

export type OutputUpdate = Extract<RunEvent, { type: "output" }>

export type RunUpdate =
  | Extract<RunEvent, { type: "lease" | "progress" }>
  | OutputUpdate
  | { readonly type: "disconnected"; readonly problem: string }
  | { readonly type: "verdict"; readonly report: Report }

export interface RelayProbe {
  readonly url: string | null
  readonly health: typeof Health.Type | null
  readonly httpStatus: number | null
  /** What stands between this dispatcher and a run, a missing or wrong token included. */
  readonly problem: string | null
}

/** The agent's identity on this machine, if it has one. */
export interface LocalIdentity {
  readonly file: string
  readonly present: boolean
  readonly machineId: string | null
  readonly machineName: string | null
  readonly paired: boolean
  readonly problem: string | null
}

export interface HistoryQuery {
  readonly limit: number
  readonly status?: string
  readonly before?: string
}

/** The relay, as its operator sees it. It asks nobody for approval and takes no anchors. */
export class RelayClient extends Context.Service<
  RelayClient,
  {
    readonly probe: Effect.Effect<RelayProbe>
    readonly identity: Effect.Effect<LocalIdentity>
    readonly devices: Effect.Effect<ReadonlyArray<Device>, RelayError>
    /** Starts one run at most for each `task_id`, however often it is sent. */
    readonly submit: (
      request: TaskRequest & { readonly task_id: string },
    ) => Effect.Effect<{ readonly seq: number; readonly leases: ReadonlyArray<Lease> }, RelayError>
    /** The leases as they stand, each change, and last the verdict, less `tests.runs`. It dials again while the relay is away. */
    readonly watch: (taskId: string, options: { readonly output: boolean }) => Stream.Stream<RunUpdate, RelayError>
    /** The report as it stands: `pending` until there is a verdict. */
    readonly report: (taskId: string) => Effect.Effect<Report, RelayError>
    /** The run as it is stored, with every result. */
    readonly view: (taskId: string) => Effect.Effect<RunView, RelayError>
    /** False when the run already had its verdict. */
    readonly cancel: (taskId: string) => Effect.Effect<boolean, RelayError>
    /** Newest first. */
    readonly history: (query: HistoryQuery) => Effect.Effect<ReadonlyArray<RunSummary>, RelayError>
    /** Gives the bytes' SHA-256, which names them on the relay. */
    readonly upload: (data: Uint8Array) => Effect.Effect<string, RelayError>
    /** Only ever the bytes that have this hash. */
    readonly download: (sha256: string) => Effect.Effect<Uint8Array, RelayError>
    readonly pairingCode: Effect.Effect<
      { readonly pairing_code: string; readonly expires_at: string; readonly join?: string },
      RelayError
    >
    readonly revoke: (
      machine: string,
    ) => Effect.Effect<{ readonly machine_id: string; readonly machine_name: string }, RelayError>
    /**
     * Passes one frame to a paired machine's helper and gives the bytes of its answer, which are empty if the agent left.
     * Sent once: `RelayUnreachable` means that it may have arrived, and status 421 that the agent is not connected.
     */
    readonly callDesktop: (machineId: string, id: number, frame: Uint8Array) => Effect.Effect<Uint8Array, RelayError>
    /** Passes on a frame that has no answer. */
    readonly tellDesktop: (machineId: string, frame: Uint8Array) => Effect.Effect<void, RelayError>
  }
>()("dsh-farhand/RelayClient") {}
