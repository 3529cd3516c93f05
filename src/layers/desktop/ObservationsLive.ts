import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import { emptyLedger, excuse, type Ledger, recall, record } from "../../domain/desktop/ledger.ts"
import { Observations } from "../../services/desktop/Observations.ts"
import { Settings } from "../../services/Settings.ts"
import { type ConversationStore, storeInMemory } from "../conversationStore.ts"

export const observationsIn = Effect.fnUntraced(function* (store: ConversationStore<Ledger>) {
  const { config } = yield* Settings
  const withLedger = <A>(use: (ledger: Ledger, now: number) => A) =>
    Effect.flatMap(Clock.currentTimeMillis, (now) => store((ledger) => use(ledger, now)))
  return Observations.of({
    record: (host, snapshot, view) => withLedger((ledger, now) => record(ledger, config, now, host, snapshot, view)),
    recall: (basedOn) =>
      Effect.flatMap(
        withLedger((ledger, now) => recall(ledger, config, now, basedOn)),
        (found) => Effect.fromResult(found),
      ),
    excuse: (since) => withLedger((ledger, now) => excuse(ledger, since, now)),
  })
})

/** Keeps observations in memory. */
export const ObservationsLive = Layer.effect(Observations, Effect.suspend(() => observationsIn(storeInMemory(emptyLedger))))
