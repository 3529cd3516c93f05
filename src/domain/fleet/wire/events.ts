import * as Schema from "effect/Schema"
import * as SchemaTransformation from "effect/SchemaTransformation"
import { Report } from "../Report.ts"
import { Id } from "./basics.ts"
import { Lease } from "./run.ts"
import { Offer } from "./task.ts"

const { optionalKey } = Schema

const event = <const Type extends string, Fields extends Schema.Struct.Fields>(type: Type, fields: Fields) =>
  Schema.Struct({ type: Schema.Literal(type), ...fields })

/** Sent on every stream each `heartbeat_ms` or sooner, so that a silent stream is a dead one. */
const Ping = event("ping", {})

/** An event of another release, or a malformed one. Ignore it. */
const Unknown = Schema.Unknown.pipe(
  Schema.decodeTo(
    event("unknown", { data: Schema.Unknown }),
    SchemaTransformation.transform({
      decode: (data) => ({ type: "unknown" as const, data }),
      encode: ({ data }) => data,
    }),
  ),
)

/** On a device's stream. On the wire each also has `seq` and `rabbit_time`; delivery does not depend on them. */
export const DeviceEvent = Schema.Union([
  event("ready", {
    protocol_version: Schema.Int,
    machine_id: Id,
    relay_id: optionalKey(Schema.String),
    heartbeat_ms: optionalKey(Schema.Natural),
  }),
  event("task.offer", Offer.fields),
  /** Stop every lease of this task. */
  event("task.cancel", { task_id: Id, reason: Schema.String }),
  /** For the agent's log. */
  event("notice", { message: Schema.String }),
  Ping,
  Unknown,
])
export type DeviceEvent = typeof DeviceEvent.Type

export const OutputChunk = Schema.Struct({ stream: Schema.Literals(["stdout", "stderr"]), text: Schema.String })
export type OutputChunk = typeof OutputChunk.Type

/** How far a run has come. */
export const Progress = Schema.Struct({
  unit: Schema.Literals(["machine", "slice", "item"]),
  done: Schema.Natural,
  total: Schema.Natural,
  /** Executions that have exited with an error and are not being retried. */
  failed: Schema.Natural,
  elapsed_ms: Schema.Finite,
  /** An estimate; null when there is nothing to go by. */
  left_ms: Schema.NullOr(Schema.Finite),
})
export type Progress = typeof Progress.Type

/** On a run's stream: its leases as they stand, then each change, then `finished`, which ends the stream. */
export const RunEvent = Schema.Union([
  event("lease", { lease: Lease }),
  /** Best effort: a slow reader misses some. The envelope is the record. */
  event("output", {
    machine_id: Id,
    machine_name: Schema.String,
    index: Schema.Natural,
    /** Counts this machine's pieces from 0, in the relay process that sends it, so that a gap or a repeat shows. */
    number: optionalKey(Schema.Natural),
    ...OutputChunk.fields,
  }),
  /** About once a second, after the run's first few. */
  event("progress", Progress.fields),
  event("finished", { aggregate: Report }),
  Ping,
  Unknown,
])
export type RunEvent = typeof RunEvent.Type
