import { existsSync, readdirSync, readFileSync, rmSync, statSync } from "node:fs"
import { join } from "node:path"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import * as Option from "effect/Option"
import * as Schema from "effect/Schema"
import { forTheRecord, holdsSecrets } from "../../../domain/fleet/agent/hiding.ts"
import { leaseKey, SpoolEntry } from "../../../domain/fleet/agent/stored.ts"
import type { Offer } from "../../../domain/fleet/wire/task.ts"
import { AgentMachine } from "../../../services/fleet/agent/AgentMachine.ts"
import { Spool } from "../../../services/fleet/agent/Spool.ts"
import { ownedFolder } from "../../ownedFolder.ts"
import { renameInsisting, replaceFile } from "../../replaceFile.ts"
import { inState } from "./stateFolder.ts"

const decodeEntry = Schema.decodeUnknownOption(Schema.fromJsonString(SpoolEntry))

const ENTRY_NAME = /^[0-9a-f]{32}\.(json|sent|json\.[0-9a-f-]{36}\.tmp)$/
const KEPT_RESULTS = 64
const KEPT_MS = 24 * 3_600_000

/** One file a lease: `KEY.json` until the relay has its result, then `KEY.sent` for a while, to answer a repeated offer. */
export const openSpool = Effect.fnUntraced(function* (state: string) {
  const path = join(state, "spool")
  const folder = yield* inState(path, () => ownedFolder(path, (names) => names.some((name) => ENTRY_NAME.test(name))))
  const fileOf = (offer: Offer, ending = ".json") => join(folder, leaseKey(offer) + ending)
  const files = (ending: string) =>
    readdirSync(folder)
      .filter((name) => ENTRY_NAME.test(name) && name.endsWith(ending))
      .map((name) => join(folder, name))
  const read = (file: string) => Option.getOrUndefined(decodeEntry(readFileSync(file, "utf8")))
  const save = (entry: SpoolEntry) =>
    inState(folder, () => replaceFile(fileOf(entry.offer), JSON.stringify(entry), { flush: entry.step !== "accepted" }))

  const prune = () => {
    const sent = files(".sent")
      .map((file) => ({ file, at: statSync(file).mtimeMs }))
      .toSorted((a, b) => b.at - a.at)
    for (const [rank, { file, at }] of sent.entries()) {
      if (rank >= KEPT_RESULTS || at < Date.now() - KEPT_MS) rmSync(file)
    }
  }

  yield* inState(folder, () => {
    for (const draft of files(".tmp")) rmSync(draft)
    prune()
  })

  return Spool.of({
    accepted: Effect.fn("Spool.accepted")((offer) =>
      // Such an offer is not written down, so after a crash it runs only if the relay offers it again.
      holdsSecrets(offer) ? Effect.void : save({ version: 1, step: "accepted", offer }),
    ),
    started: Effect.fn("Spool.started")((offer, marker) =>
      save({ version: 1, step: "started", offer: forTheRecord(offer), marker }),
    ),
    finished: Effect.fn("Spool.finished")((offer, envelope) =>
      save({ version: 1, step: "finished", offer: forTheRecord(offer), envelope }),
    ),
    sent: Effect.fn("Spool.sent")((offer) =>
      inState(folder, () => {
        if (existsSync(fileOf(offer))) renameInsisting(fileOf(offer), fileOf(offer, ".sent"))
        prune()
      }),
    ),
    find: Effect.fn("Spool.find")((offer) =>
      inState(folder, () => {
        const file = [fileOf(offer), fileOf(offer, ".sent")].find((path) => existsSync(path))
        return file === undefined ? undefined : (read(file) ?? ("unreadable" as const))
      }),
    ),
    unsent: inState(folder, () => files(".json").map((file) => ({ file, entry: read(file) }))),
  })
})

export const SpoolLive = Layer.effect(
  Spool,
  AgentMachine.use(({ state }) => openSpool(state)),
)
