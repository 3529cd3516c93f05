import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import type { Report } from "../../../domain/fleet/Report.ts"
import { listed } from "../../../domain/fleet/wording.ts"
import { Attachments } from "../../../services/Attachments.ts"
import { RelayClient } from "../../../services/fleet/RelayClient.ts"

const LIMITS = { files: 1000, fileBytes: 256 * 2 ** 20, allBytes: 2 ** 30 }

export const FetchedFile = Schema.Struct({
  path: Schema.String,
  /** The executions that made these very bytes. */
  labels: Schema.Array(Schema.String),
  sha256: Schema.String,
  /** Where it is on this machine; null when `problem` says why not. */
  saved: Schema.NullOr(Schema.String),
  problem: Schema.NullOr(Schema.String),
})
export type FetchedFile = typeof FetchedFile.Type

export const fetchedLine = ({ path, labels, saved, problem }: FetchedFile) =>
  `${path} of ${listed(labels, 3)} ${saved === null ? `was not fetched: ${problem}` : `is at ${saved}`}`

/** Saves each distinct copy of each artifact. A file that cannot be had does not cost the caller the verdict. */
export const fetchArtifacts = Effect.fnUntraced(function* (report: Report) {
  const [relay, attachments] = [yield* RelayClient, yield* Attachments]
  const versions = report.artifacts.flatMap(({ path, copies }) =>
    [...Map.groupBy(copies, ({ sha256 }) => sha256)].map(([sha256, equal]) => ({ path, sha256, equal })),
  )
  const fetched: Array<FetchedFile> = []
  let total = 0
  for (const { path, sha256, equal } of versions) {
    const bytes = equal[0]?.bytes ?? 0
    const tooMuch = fetched.length >= LIMITS.files || bytes > LIMITS.fileBytes || total + bytes > LIMITS.allBytes
    const fetching: Effect.Effect<{ readonly path: string }, { readonly message: string }> = tooMuch
      ? Effect.fail({ message: "the limits are 256 MiB a file, and 1 GiB or 1,000 files a run." })
      : !equal.some(({ stored }) => stored)
        ? Effect.fail({
            message:
              "the agent did not send it: it is a link, a dot file that looks like credentials, or its upload failed.",
          })
        : Effect.flatMap(relay.download(sha256), (data) => attachments.saveFile(path, data))
    if (!tooMuch) total += bytes
    const outcome = yield* Effect.match(fetching, {
      onSuccess: (file) => ({ saved: file.path, problem: null }),
      onFailure: ({ message }) => ({ saved: null, problem: message }),
    })
    fetched.push({ path, labels: equal.map(({ label }) => label), sha256, ...outcome })
  }
  return fetched
})
