import { mkdirSync, readdirSync, realpathSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import * as Effect from "effect/Effect"
import { AgentStopped } from "../../../domain/fleet/agent/errors.ts"
import { machineLock } from "./machineLock.ts"

export const inState = <A>(path: string, work: () => A) =>
  Effect.try({
    try: work,
    catch: (error) =>
      new AgentStopped({
        problem: `Cannot use ${path} (${(error as Error).message}). Free some space, or pick another --state.`,
      }),
  })

/** Makes the folder and holds it for the scope: a second agent would take this one's jobs for crashed ones. */
export const claimStateFolder = Effect.fnUntraced(function* (path: string) {
  const folder = yield* inState(path, () => {
    mkdirSync(path, { recursive: true, mode: 0o700 })
    // Inside a checkout, its files would change the fingerprint, and the token could be committed.
    if (readdirSync(path).length === 0) writeFileSync(join(path, ".gitignore"), "*\n")
    return realpathSync.native(path)
  })
  yield* Effect.mapError(
    machineLock(folder, join(folder, "lock")),
    () => new AgentStopped({ problem: `Another agent is using ${folder}. Stop it, or give this one its own --state.` }),
  )
  return folder
})
