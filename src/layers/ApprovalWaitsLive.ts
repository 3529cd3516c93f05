import { join } from "node:path"
import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import * as Option from "effect/Option"
import * as Schema from "effect/Schema"
import { ApprovalWaits, type ApprovalWaitsShape } from "../services/ApprovalWaits.ts"
import { Settings } from "../services/Settings.ts"
import { type ConversationStore, type StateFormat, storeInMemory, storeOnDisk } from "./conversationStore.ts"

/** A quicker answer came from no person. */
const SHORTEST_MS = 250
const KEPT = 100

const Stored = Schema.Struct({
  version: Schema.Literal(1),
  /** In order, and none overlapping. */
  waits: Schema.mutableKey(Schema.Array(Schema.Struct({ since: Schema.Finite, until: Schema.Finite }))),
})
type Stored = typeof Stored.Type

const none = (): Stored => ({ version: 1, waits: [] })
const decode = Schema.decodeUnknownOption(Schema.fromJsonString(Stored))
const format: StateFormat<Stored> = {
  parse: (text) => Option.getOrElse(decode(text), none),
  print: (stored) => JSON.stringify(stored),
}

const waitsIn = (store: ConversationStore<Stored>): ApprovalWaitsShape => {
  const note = (since: number, until: number) =>
    store((stored) => {
      // Two questions may be open at once, and that time counts once.
      const start = Math.min(since, stored.waits.find((wait) => wait.until >= since)?.since ?? since)
      stored.waits = [...stored.waits.filter((wait) => wait.until < since), { since: start, until }].slice(-KEPT)
    })
  return {
    during: (asking) =>
      Effect.flatMap(Clock.currentTimeMillis, (since) =>
        Effect.ensuring(
          asking,
          Effect.flatMap(Clock.currentTimeMillis, (now) =>
            now - since < SHORTEST_MS ? Effect.void : note(since, now),
          ),
        ),
      ),
    ages: Effect.zipWith(
      store(({ waits }) => waits),
      Clock.currentTimeMillis,
      (waits, now) => (seenAt) =>
        waits.reduce((age, { since, until }) => age - Math.max(0, until - Math.max(since, seenAt)), now - seenAt),
    ),
  }
}

export const ApprovalWaitsLive = Layer.sync(ApprovalWaits, () => waitsIn(storeInMemory(none)))

/** Keeps them in `waits/` under the state folder, for processes that make one call each. */
export const ApprovalWaitsOnDisk = Layer.effect(
  ApprovalWaits,
  Effect.map(Settings, ({ home }) => waitsIn(storeOnDisk(join(home, "waits"), format))),
)
