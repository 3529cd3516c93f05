import { open } from "node:fs/promises"
import * as Effect from "effect/Effect"
import type { Step } from "../../../../services/fleet/relay/RunStore.ts"
import { unavailable } from "./sql.ts"

/**
 * Syncs SQLite's write-ahead log, which is all that `synchronous = FULL` adds to `NORMAL`. Done here, it blocks no
 * other request, spares heartbeats, and is shared by all who ask while an earlier sync lasts.
 */
export const journalFlush = (database: string): Step => {
  let current: Promise<unknown> = Promise.resolve()
  let next: Promise<void> | undefined
  const sync = async () => {
    next = undefined
    // SQLite holds no lock on the log, so closing it here drops none.
    const log = await open(`${database}-wal`, "r+")
    await log.datasync().finally(() => log.close())
  }
  return Effect.tryPromise({ try: () => (current = next ??= current.then(sync, sync)), catch: String }).pipe(
    Effect.catch(unavailable),
  )
}
