import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import { emptyLedger, type Ledger, recall, record } from "../../domain/desktop/ledger.ts"
import { ApprovalWaits } from "../../services/ApprovalWaits.ts"
import { Observations } from "../../services/desktop/Observations.ts"
import { Settings } from "../../services/Settings.ts"
import { ApprovalWaitsLive } from "../ApprovalWaitsLive.ts"
import { type ConversationStore, storeInMemory } from "../conversationStore.ts"

export const observationsIn = Effect.fnUntraced(function* (store: ConversationStore<Ledger>) {
  const { config } = yield* Settings
  return Observations.of({
    record: (host, snapshot, view) =>
      Effect.flatMap(Clock.currentTimeMillis, (now) =>
        store((ledger) => record(ledger, config, now, host, snapshot, view)),
      ),
    recall: Effect.fnUntraced(function* (basedOn) {
      const ageOf = yield* (yield* ApprovalWaits).ages
      return yield* Effect.fromResult(yield* store((ledger) => recall(ledger, config, ageOf, basedOn)))
    }),
  })
})

/** Keeps observations in memory. */
export const ObservationsLive = Layer.merge(
  Layer.effect(
    Observations,
    Effect.suspend(() => observationsIn(storeInMemory(emptyLedger))),
  ),
  ApprovalWaitsLive,
)
