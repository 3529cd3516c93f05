/** Keeps a push from replacing what somebody wrote into a file after the conversation read its text. */
import { crc32 } from "node:zlib"
import * as Effect from "effect/Effect"
import * as Option from "effect/Option"
import { StaleObservation } from "../../domain/desktop/errors.ts"
import type { Host } from "../../domain/desktop/Host.ts"
import { quotedLabel } from "../../domain/desktop/labels.ts"
import { fileNameOf } from "../../domain/desktop/windowRules.ts"
import { Observations } from "../../services/desktop/Observations.ts"
import { Settings } from "../../services/Settings.ts"
import { request } from "./request.ts"

// An app that embeds only the file tools need not keep observations.
const observations = Effect.map(Effect.serviceOption(Observations), Option.getOrUndefined)

/** Windows ignores the case of a path. */
const keyOf = (path: string) => (path.startsWith("/") ? path : path.toLowerCase())

export const noteText = (host: Host, path: string, bytes: Uint8Array) =>
  Effect.flatMap(observations, (kept) => kept?.recordFile(host, keyOf(path), crc32(bytes)) ?? Effect.void)

/** Says whether the conversation has read that file. It is fetched only if one of its name was. */
export const requireUnchanged = Effect.fnUntraced(function* (host: Host, path: string) {
  const read = (yield* (yield* observations)?.files(host) ?? Effect.undefined) ?? new Map<string, number>()
  const name = fileNameOf(path).toLowerCase()
  if (![...read.keys()].some((known) => fileNameOf(known).toLowerCase() === name)) return false
  const { maxFilesystemTransferBytes: maxBytes } = (yield* Settings).config
  const now = yield* request(host, "fileRead", { path, maxBytes }).pipe(
    Effect.map(({ result, bytes }) => ({ path: result.path, checksum: crc32(bytes) })),
    Effect.catchTags({
      NotFound: () => Effect.undefined,
      FileTooLarge: (error) => Effect.succeed({ path: error.path, checksum: undefined }),
    }),
  )
  const checksum = now && read.get(keyOf(now.path))
  if (now === undefined || checksum === undefined) return false
  if (checksum === now.checksum) return true
  return yield* new StaleObservation({
    reason: "file",
    detail: `${quotedLabel(now.path)} has changed since it was pulled`,
  })
})
