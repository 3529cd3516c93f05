import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, statSync } from "node:fs"
import { join } from "node:path"
import * as Effect from "effect/Effect"
import * as Option from "effect/Option"
import * as Schema from "effect/Schema"
import type { CompleteEnvelope } from "../../../domain/fleet/wire/envelope.ts"
import { sha256 } from "../../../domain/sha256.ts"
import { Offer } from "../../../domain/fleet/wire/task.ts"
import { renameInsisting, replaceFile } from "../durableFile.ts"
import { inState } from "./stateFolder.ts"

/** It goes out exactly as it was sealed, also when another release wrote it. */
const SealedEnvelope = Schema.declare((value): value is CompleteEnvelope =>
  Schema.is(Schema.Struct({ task_id: Schema.String }))(value),
)

const version = Schema.Literal(1)
const Entry = Schema.Union([
  /** Nothing has run yet. */
  Schema.Struct({ version, step: Schema.Literal("accepted"), offer: Offer }),
  /** It may have run, so it never runs again. `marker` finds its processes. */
  Schema.Struct({ version, step: Schema.Literal("started"), offer: Offer, marker: Schema.String }),
  Schema.Struct({ version, step: Schema.Literal("finished"), offer: Offer, envelope: SealedEnvelope }),
])
export type Entry = typeof Entry.Type
const decodeEntry = Schema.decodeUnknownOption(Schema.fromJsonString(Entry))

const KEPT_RESULTS = 64
const KEPT_MS = 24 * 3_600_000

export const leaseKey = ({ task_id, index, attempt, dedupe_key }: Offer) =>
  sha256(JSON.stringify([task_id, index, attempt, dedupe_key])).slice(0, 32)

/** One file a lease: `KEY.json` until the relay has its result, then `KEY.sent` for a while, to answer a repeated offer. */
export const openSpool = Effect.fnUntraced(function* (state: string) {
  const folder = join(state, "spool")
  const fileOf = (offer: Offer, ending = ".json") => join(folder, leaseKey(offer) + ending)
  const files = (ending: string) =>
    readdirSync(folder)
      .filter((name) => name.endsWith(ending))
      .map((name) => join(folder, name))
  const read = (file: string) => Option.getOrUndefined(decodeEntry(readFileSync(file, "utf8")))
  const save = (entry: Entry) =>
    inState(folder, () => replaceFile(fileOf(entry.offer), JSON.stringify(entry), { flush: entry.step !== "accepted" }))

  const prune = () => {
    const sent = files(".sent")
      .map((file) => ({ file, at: statSync(file).mtimeMs }))
      .toSorted((a, b) => b.at - a.at)
    for (const [rank, { file, at }] of sent.entries())
      if (rank >= KEPT_RESULTS || at < Date.now() - KEPT_MS) rmSync(file)
  }

  yield* inState(folder, () => {
    mkdirSync(folder, { recursive: true })
    for (const draft of files(".tmp")) rmSync(draft)
    prune()
  })

  return {
    accepted: (offer: Offer) => save({ version: 1, step: "accepted", offer }),
    started: (offer: Offer, marker: string) => save({ version: 1, step: "started", offer, marker }),
    finished: (offer: Offer, envelope: CompleteEnvelope) => save({ version: 1, step: "finished", offer, envelope }),
    sent: (offer: Offer) =>
      inState(folder, () => {
        if (existsSync(fileOf(offer))) renameInsisting(fileOf(offer), fileOf(offer, ".sent"))
        prune()
      }),
    /** `unreadable` when there is a file that this release cannot read. */
    find: (offer: Offer) =>
      inState(folder, () => {
        const file = [fileOf(offer), fileOf(offer, ".sent")].find((path) => existsSync(path))
        return file === undefined ? undefined : (read(file) ?? ("unreadable" as const))
      }),
    unsent: inState(folder, () => files(".json").map((file) => ({ file, entry: read(file) }))),
  }
})

export type Spool = Effect.Success<ReturnType<typeof openSpool>>
