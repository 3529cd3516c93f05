import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import { emptyStore, type ObservationStore, recall, record } from "../../domain/desktop/ObservationStore.ts"
import { ApprovalWaits } from "../../services/ApprovalWaits.ts"
import { Observations } from "../../services/desktop/Observations.ts"
import { Settings } from "../../services/Settings.ts"
import { ApprovalWaitsLive } from "../ApprovalWaitsLive.ts"
import { type ConversationStore, storeInMemory } from "../conversationStore.ts"

export const observationsIn = Effect.fnUntraced(function* (store: ConversationStore<ObservationStore>) {
  const { config } = yield* Settings
  return Observations.of({
    record: (host, snapshot, view) =>
      Effect.flatMap(Clock.currentTimeMillis, (now) =>
        store((kept) => record(kept, config, now, host, snapshot, view)),
      ),
    recall: Effect.fnUntraced(function* (basedOn) {
      const ageOf = yield* (yield* ApprovalWaits).ages
      return yield* Effect.fromResult(yield* store((kept) => recall(kept, config, ageOf, basedOn)))
    }),
  })
})

/** Keeps observations in memory. */
export const ObservationsLive = Layer.merge(
  Layer.effect(
    Observations,
    Effect.suspend(() => observationsIn(storeInMemory(emptyStore))),
  ),
  ApprovalWaitsLive,
)
