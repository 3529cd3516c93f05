import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import { emptyStore, type ObservationStore, recall, record, recordFile } from "../../domain/desktop/ObservationStore.ts"
import { ApprovalWaits } from "../../services/ApprovalWaits.ts"
import { Observations } from "../../services/desktop/Observations.ts"
import { Settings } from "../../services/Settings.ts"
import { ApprovalWaitsLive } from "../ApprovalWaitsLive.ts"
import { type ConversationStore, storeInMemory } from "../conversationStore.ts"
import { GrantsLive } from "./GrantsLive.ts"
import { RecorderLive } from "./RecorderLive.ts"

export const observationsIn = Effect.fnUntraced(function* (store: ConversationStore<ObservationStore>) {
  const { config } = yield* Settings
  return Observations.of({
    record: Effect.fn("Observations.record")(function* (host, snapshot, view) {
      const now = yield* Clock.currentTimeMillis
      return yield* store((kept) => record(kept, config, now, host, snapshot, view))
    }),
    recall: Effect.fn("Observations.recall")(function* (basedOn) {
      const ageOf = yield* (yield* ApprovalWaits).ages
      return yield* Effect.fromResult(yield* store((kept) => recall(kept, config, ageOf, basedOn)))
    }),
    recordFile: Effect.fn("Observations.recordFile")((host, path, checksum) =>
      store((kept) => recordFile(kept, { hostId: host.id, path, checksum })),
    ),
    files: Effect.fn("Observations.files")((host) =>
      store(
        ({ files }) =>
          new Map(files.filter(({ hostId }) => hostId === host.id).map(({ path, checksum }) => [path, checksum])),
      ),
    ),
  })
})

/** Keeps observations in memory, and with them the conversation's grants and recording. */
export const ObservationsLive = Layer.mergeAll(
  Layer.effect(
    Observations,
    Effect.suspend(() => observationsIn(storeInMemory(emptyStore))),
  ),
  ApprovalWaitsLive,
  GrantsLive,
  RecorderLive,
)
