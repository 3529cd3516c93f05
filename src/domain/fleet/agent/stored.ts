/** What an agent keeps on disk. Later releases must read all of it. */
import * as Schema from "effect/Schema"
import { sha256 } from "../../sha256.ts"
import { Id, NullableString } from "../wire/basics.ts"
import type { CompleteEnvelope } from "../wire/envelope.ts"
import { Offer } from "../wire/task.ts"

const version = Schema.Literal(1)

/** W2M's `device.json`, which has no `version`, is version 1 too. */
export const Identity = Schema.Struct({
  version: Schema.optionalKey(version),
  machine_id: Id,
  machine_name: Schema.optionalKey(NullableString),
  device_token: Schema.optionalKey(NullableString),
  rabbit_url: Schema.optionalKey(NullableString),
})
export type Identity = typeof Identity.Type

/** It goes out exactly as it was sealed, also when another release wrote it. */
const SealedEnvelope = Schema.declare((value): value is CompleteEnvelope =>
  Schema.is(Schema.Struct({ task_id: Schema.String }))(value),
)

export const leaseKey = ({ task_id, index, attempt, dedupe_key }: Offer) =>
  sha256(JSON.stringify([task_id, index, attempt, dedupe_key])).slice(0, 32)

export const SpoolEntry = Schema.Union([
  /** Nothing has run yet. */
  Schema.Struct({ version, step: Schema.Literal("accepted"), offer: Offer }),
  /** It may have run, so it never runs again. `marker` finds its processes. */
  Schema.Struct({ version, step: Schema.Literal("started"), offer: Offer, marker: Schema.String }),
  Schema.Struct({ version, step: Schema.Literal("finished"), offer: Offer, envelope: SealedEnvelope }),
])
export type SpoolEntry = typeof SpoolEntry.Type
