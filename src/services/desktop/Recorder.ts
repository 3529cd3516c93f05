import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import type { Host } from "../../domain/desktop/Host.ts"
import type { Entry, Recording } from "../../domain/desktop/recording/Entry.ts"

export interface RecorderShape {
  readonly add: (host: Host, entries: ReadonlyArray<Entry>) => Effect.Effect<void>
  /** The machine that was last acted on comes last. */
  readonly recordings: Effect.Effect<ReadonlyArray<Recording>>
  readonly forget: (host: Host) => Effect.Effect<void>
}

/** What the current conversation did on each desktop. It is kept beside its observations, so read this in a method. */
export const Recorder = Context.Reference<RecorderShape>("dsh-farhand/Recorder", {
  defaultValue: () => ({ add: () => Effect.void, recordings: Effect.succeed([]), forget: () => Effect.void }),
})

export const record = (host: Host, entries: ReadonlyArray<Entry>): Effect.Effect<void> =>
  entries.length === 0 ? Effect.void : Effect.flatMap(Recorder, ({ add }) => add(host, entries))
