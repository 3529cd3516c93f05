import { closeSync, constants, mkdirSync, openSync, readdirSync, realpathSync, writeFileSync } from "node:fs"
import { createServer } from "node:net"
import { join } from "node:path"
import * as Effect from "effect/Effect"
import { AgentStopped } from "../../../domain/fleet/agent/errors.ts"
import { sha256 } from "../../../domain/sha256.ts"
import { onWindows } from "../findProgram.ts"

export const inState = <A>(path: string, work: () => A) =>
  Effect.try({
    try: work,
    catch: (error) =>
      new AgentStopped({
        problem: `Cannot use ${path} (${(error as Error).message}). Free some space, or pick another --state.`,
      }),
  })

/** Node passes these flags on, and names neither. */
const EXCLUSIVE_LOCK = onWindows ? 0x1000_0000 : 0x20 | constants.O_NONBLOCK

/** The system drops these locks when the process dies, so a crash or a reboot leaves none behind. */
const lock = async (folder: string): Promise<() => void> => {
  if (process.platform !== "linux") {
    const file = openSync(join(folder, "lock"), constants.O_CREAT | constants.O_RDWR | EXCLUSIVE_LOCK)
    return () => closeSync(file)
  }
  // Linux has no such flag, but has sockets whose names are not files.
  const name = `\0farhand-agent-${sha256(folder).slice(0, 32)}`
  const server = createServer((socket) => socket.destroy())
  await new Promise<void>((resolve, reject) => server.on("error", reject).listen(name, resolve))
  return () => server.close()
}

/** Makes the folder and holds it for the scope: a second agent would take this one's jobs for crashed ones. */
export const claimStateFolder = Effect.fnUntraced(function* (path: string) {
  const folder = yield* inState(path, () => {
    mkdirSync(path, { recursive: true, mode: 0o700 })
    // Inside a checkout, its files would change the fingerprint, and the token could be committed.
    if (readdirSync(path).length === 0) writeFileSync(join(path, ".gitignore"), "*\n")
    return realpathSync.native(path)
  })
  yield* Effect.acquireRelease(
    Effect.tryPromise({
      try: () => lock(folder),
      catch: () =>
        new AgentStopped({ problem: `Another agent is using ${folder}. Stop it, or give this one its own --state.` }),
    }),
    (release) => Effect.sync(release),
  )
  return folder
})
