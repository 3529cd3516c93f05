import { join } from "node:path"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import * as Option from "effect/Option"
import * as Schema from "effect/Schema"
import { emptyStore, type ObservationStore } from "../../domain/desktop/ObservationStore.ts"
import { Observation, SeenFile } from "../../domain/desktop/Observation.ts"
import { Observations } from "../../services/desktop/Observations.ts"
import { Settings } from "../../services/Settings.ts"
import { ApprovalWaitsOnDisk } from "../ApprovalWaitsLive.ts"
import { type StateFormat, storeOnDisk } from "../conversationStore.ts"
import { observationsIn } from "./ObservationsLive.ts"
import { RecorderOnDisk } from "./RecorderLive.ts"

const Stored = Schema.Struct({
  version: Schema.Literal(1),
  lastId: Schema.Int,
  ids: Schema.Array(Schema.Tuple([Schema.String, Schema.Int])),
  observations: Schema.Array(Observation),
  files: Schema.optionalKey(Schema.Array(SeenFile)),
})
const decode = Schema.decodeUnknownOption(Schema.fromJsonString(Stored))

const format: StateFormat<ObservationStore> = {
  parse: (text) =>
    Option.match(decode(text), {
      onNone: emptyStore,
      onSome: ({ lastId, ids, observations, files = [] }) => ({ lastId, ids: new Map(ids), observations, files }),
    }),
  print: ({ lastId, ids, observations, files }) =>
    JSON.stringify({ version: 1, lastId, ids: [...ids], observations, files } satisfies typeof Stored.Type),
}

/** Keeps observations in `observations/` under the state folder, so that what one process saw can back an action of the next. */
export const ObservationsOnDisk = Layer.effect(
  Observations,
  Effect.flatMap(Settings, ({ home }) => observationsIn(storeOnDisk(join(home, "observations"), format))),
).pipe(Layer.merge(ApprovalWaitsOnDisk), Layer.merge(RecorderOnDisk))
