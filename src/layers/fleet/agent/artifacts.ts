import * as Effect from "effect/Effect"
import { envelopeFor, type Findings, merged } from "../../../domain/fleet/agent/envelope.ts"
import { commandHash } from "../../../domain/fleet/wire/hashes.ts"
import type { Offer } from "../../../domain/fleet/wire/task.ts"
import { listed } from "../../../domain/fleet/wording.ts"
import { sha256 as hashOf } from "../../../domain/sha256.ts"
import { AgentMachine } from "../../../services/fleet/agent/AgentMachine.ts"
import type { Job } from "../../../services/fleet/agent/Job.ts"
import { RelayLink } from "../../../services/fleet/agent/RelayLink.ts"
import { Spool } from "../../../services/fleet/agent/Spool.ts"
import { hashFile, marksOf, type Watched } from "./collectFiles.ts"

const MAX_ARTIFACTS = 10_000

const TOO_MANY = {
  warnings: ["TOO_MANY_ARTIFACTS"],
  message: `Only the first ${MAX_ARTIFACTS} artifacts were collected. Narrow the glob.`,
}

const REMEMBERED_COMMANDS = 16

/**
 * A build tool leaves alone what is up to date, so every file that matches is compared. But a glob counts as matched
 * only by a file that this command is known to write, now or in an earlier run: old files alone prove nothing.
 */
export const makeArtifactCheck = () => {
  const builtBy = new Map<string, Set<string>>()
  return (offer: Offer, { all, written, untouched, globsWithout }: Watched) => {
    const command = commandHash(offer.command_argv, offer.cwd_rel)
    // Sync has cleared away all that its setup did not make.
    const earlier = offer.sync ? all : untouched.filter(({ mark }) => builtBy.get(command)?.has(mark))
    const built = marksOf([...written, ...earlier])
    if (all.length > 0) {
      builtBy.delete(command)
      builtBy.set(command, built)
    }
    if (builtBy.size > REMEMBERED_COMMANDS) builtBy.delete(builtBy.keys().next().value!)
    const old = all.filter(({ mark }) => !built.has(mark)).map(({ path }) => path)
    return {
      unmatched: globsWithout(built),
      findings: old.length > 0 && {
        notes: [
          `The command did not write these older artifacts: ${listed(old)}. Remove them to have them built afresh.`,
        ],
      },
    }
  }
}

/** Adds a job's files to its findings, and uploads them. */
export const makeArtifactSender = Effect.gen(function* () {
  const { profile } = yield* AgentMachine
  const relay = yield* RelayLink
  const spool = yield* Spool
  /** The later slices of a split find the files of the earlier ones, and need not send them again. */
  let sent = { taskId: "", marks: new Set<string>() }

  return Effect.fnUntraced(function* ({ offer, cancelled }: Job, findings: Findings, { all }: Watched) {
    if (sent.taskId !== offer.task_id) sent = { taskId: offer.task_id, marks: new Set() }
    const { marks } = sent
    const files = all.filter(({ mark }) => !marks.has(mark))
    const hashed = []
    let unreadable = false
    for (const { file, path, bytes, mark, link, withheld } of files.slice(0, MAX_ARTIFACTS)) {
      const sha256 =
        link !== undefined ? hashOf(`link to ${link}`) : yield* Effect.orElseSucceed(hashFile(file), () => undefined)
      if (sha256 === undefined) unreadable = true
      else
        hashed.push({
          file,
          mark,
          sendable: link === undefined && !withheld,
          artifact: { path, bytes, sha256, stored: false },
        })
    }
    const result = merged(
      findings,
      { artifacts: hashed.map(({ artifact }) => artifact) },
      unreadable && { warnings: ["ARTIFACT_UNREADABLE"] },
      files.length > MAX_ARTIFACTS && TOO_MANY,
    )
    // The uploads may take long, and a crash during them must not lose the result.
    yield* Effect.ignore(spool.finished(offer, envelopeFor(offer, profile, result)))
    const uploads = hashed
      .filter(({ sendable }) => sendable)
      .map(({ file, mark, artifact }) =>
        relay.upload(artifact.sha256, offer.task_id, file).pipe(
          Effect.map(() => {
            artifact.stored = true
            if (offer.mode === "split" && findings.status === "ok") marks.add(mark)
          }),
          Effect.ignore,
        ),
      )
    yield* Effect.raceFirst(Effect.all(uploads, { concurrency: 4 }), cancelled)
    return result
  })
})
