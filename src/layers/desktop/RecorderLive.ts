import { join } from "node:path"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import * as Option from "effect/Option"
import * as Schema from "effect/Schema"
import { extended, Recording } from "../../domain/desktop/recording/Entry.ts"
import { Recorder } from "../../services/desktop/Recorder.ts"
import { Settings } from "../../services/Settings.ts"
import { type ConversationStore, storeInMemory, storeOnDisk } from "../conversationStore.ts"

const none = (): { recordings: ReadonlyArray<Recording> } => ({ recordings: [] })

const recorderIn = (store: ConversationStore<ReturnType<typeof none>>) =>
  Recorder.of({
    add: Effect.fn("Recorder.add")((host, entries) =>
      store((kept) => {
        const own = kept.recordings.find((recording) => recording.host.id === host.id)
        const others = kept.recordings.filter((recording) => recording !== own)
        kept.recordings = [...others, extended(own ?? { host, entries: [] }, entries)]
      }),
    ),
    recordings: Effect.withSpan(
      store(({ recordings }) => recordings),
      "Recorder.recordings",
    ),
    forget: Effect.fn("Recorder.forget")((host) =>
      store((kept) => void (kept.recordings = kept.recordings.filter((recording) => recording.host.id !== host.id))),
    ),
  })

export const RecorderLive = Layer.sync(Recorder, () => recorderIn(storeInMemory(none)))

const Stored = Schema.Struct({ version: Schema.Literal(1), recordings: Schema.Array(Recording) })

/** In `recordings/` under the state folder, for processes that make one call each. */
export const RecorderOnDisk = Layer.effect(
  Recorder,
  Effect.map(Settings, ({ home }) =>
    recorderIn(
      storeOnDisk(join(home, "recordings"), {
        parse: (text) => ({
          ...Option.getOrElse(Schema.decodeUnknownOption(Schema.fromJsonString(Stored))(text), none),
        }),
        print: ({ recordings }) => JSON.stringify({ version: 1, recordings }),
      }),
    ),
  ),
)
