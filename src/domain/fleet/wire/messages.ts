import * as Schema from "effect/Schema"
import { Id, NullableString, Time } from "./basics.ts"
import { Profile } from "./device.ts"
import { OutputChunk } from "./events.ts"
import { Phase } from "./run.ts"

const { optionalKey } = Schema

export const stamp = { protocol_version: Schema.Int, rabbit_time: Time }

export const Health = Schema.Struct({
  ...stamp,
  ok: Schema.Boolean,
  relay_id: optionalKey(Schema.String),
  /** `RELAY_REVISION`. A relay of release 0.1 or of W2M leaves it out. */
  revision: optionalKey(Schema.Natural),
  uptime_ms: Schema.Finite,
  seq: Schema.Finite,
  buffered_events: Schema.Natural,
  devices: Schema.Natural,
  tasks: Schema.Natural,
  results: Schema.Natural,
  pairing_codes: Schema.Natural,
})

export const PairRequest = Schema.Struct({
  pairing_code: Schema.String,
  machine_id: Id,
  ...Profile.fields,
  /** Needed to pair an id that is already paired: the token that it holds now. */
  device_token: optionalKey(Schema.String),
})
export type PairRequest = typeof PairRequest.Type

/** Without `task_id` it only says that the machine is awake. Without `index` it is for its oldest open lease. */
export const Heartbeat = Schema.Struct({
  task_id: optionalKey(Id),
  machine_id: optionalKey(Id),
  index: optionalKey(Schema.Natural),
  attempt: optionalKey(Schema.Natural),
  phase: optionalKey(Phase),
  /** 0 to 1; above 1 it is read as a percentage. */
  progress: optionalKey(Schema.NullOr(Schema.Finite.check(Schema.isBetween({ minimum: 0, maximum: 100 })))),
})
export type Heartbeat = typeof Heartbeat.Type

export const HeartbeatReply = Schema.Struct({
  lease_until: NullableString,
  /** Do not start, or stop, this lease. */
  cancel: Schema.Boolean,
  reason: optionalKey(Schema.String),
  phase: optionalKey(Schema.NullOr(Phase)),
  progress: optionalKey(Schema.NullOr(Schema.Finite)),
})
export type HeartbeatReply = typeof HeartbeatReply.Type

export const ResultReply = Schema.Struct({
  task_id: Id,
  dedupe_key: NullableString,
  seq: Schema.Finite,
  /** The relay already had a result for this lease. */
  deduped: Schema.Boolean,
  /** It came too late to count. */
  late: optionalKey(Schema.Boolean),
})

export const LiveOutput = Schema.Struct({ task_id: Id, index: Schema.Natural, chunks: Schema.Array(OutputChunk) })
export type LiveOutput = typeof LiveOutput.Type
