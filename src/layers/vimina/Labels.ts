import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import * as Option from "effect/Option"
import * as Schema from "effect/Schema"
import { LabelBook, type Seen, type Source, assignLabels, emptyBook } from "../../domain/vimina/labels.ts"
import type { ConversationStore, StateFormat } from "../conversationStore.ts"

const StoredLabels = Schema.Struct({ version: Schema.Literal(2), book: Schema.mutableKey(LabelBook) })
export type StoredLabels = typeof StoredLabels.Type

export const noLabels = (): StoredLabels => ({ version: 2, book: emptyBook })

const decode = Schema.decodeUnknownOption(Schema.fromJsonString(StoredLabels))

export const labelsFormat: StateFormat<StoredLabels> = {
  parse: (text) => Option.getOrElse(decode(text), noLabels),
  print: (stored) => JSON.stringify(stored),
}

/** The calling conversation's labels. */
export const labelsIn = (store: ConversationStore<StoredLabels>) => ({
  book: store(({ book }) => book),
  assign: Effect.fnUntraced(function* (source: Source, seen: ReadonlyArray<Seen>, replace: boolean) {
    const now = yield* Clock.currentTimeMillis
    return yield* store((stored) => {
      const { book, labelled } = assignLabels(stored.book, source, seen, now, replace)
      stored.book = book
      return labelled
    })
  }),
})
export type Labels = ReturnType<typeof labelsIn>
