import { closeSync, openSync } from "node:fs"
import * as SqliteClient from "@effect/sql-sqlite-node/SqliteClient"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import { SqlClient } from "effect/sql/SqlClient"
import type { SqlError } from "effect/sql/SqlError"
import * as Stream from "effect/Stream"
import { RelayCannotStart } from "../../../../domain/fleet/relay/errors.ts"
import { Durability } from "../../../../services/fleet/relay/Durability.ts"
import { Peers } from "../../../../services/fleet/relay/Peers.ts"
import { journalFlush } from "./journal.ts"
import { migrate } from "./migrations.ts"
import { describeSqlError, orUnavailable } from "./sql.ts"

export const IN_MEMORY = ":memory:"

const prepare = Effect.fnUntraced(function* (shared: boolean) {
  const sql = yield* SqlClient
  // A second relay on this file would never hear of this one's runs, so it must not start.
  if (!shared) yield* sql`PRAGMA locking_mode = EXCLUSIVE`
  yield* sql`PRAGMA journal_mode = WAL`
  // Safe against a killed process and never corrupt. `Durability` does the rest, where it matters.
  yield* sql`PRAGMA synchronous = NORMAL`
  yield* sql`PRAGMA journal_size_limit = 67108864`
  yield* sql`PRAGMA foreign_keys = ON`
  yield* sql`PRAGMA secure_delete = ON`
  yield* migrate
  yield* sql`DELETE FROM streams`
})

const explain = (filename: string, error: SqlError) =>
  new RelayCannotStart({
    problem:
      error.reason._tag === "LockTimeoutError"
        ? `another relay is using ${filename}. Stop it, choose another --state, or share a PostgreSQL with --database.`
        : `${filename} cannot be opened (${describeSqlError(error)}). Restore it from a backup or choose another --state.`,
  })

/** SQLite gives its journal the mode of the database, which holds source code and output. */
const createPrivately = (filename: string) =>
  Effect.try({
    try: () => filename === IN_MEMORY || closeSync(openSync(filename, "a", 0o600)),
    catch: (error) =>
      new RelayCannotStart({ problem: `${filename} cannot be written (${error}). Choose another --state.` }),
  })

const durability = (filename: string) =>
  Layer.effect(
    Durability,
    Effect.map(SqlClient, (sql) => ({
      flush: filename === IN_MEMORY ? Effect.void : journalFlush(filename),
      // `secure_delete` has overwritten the rows, but the log still holds the pages as they were.
      scrub: orUnavailable(Effect.asVoid(sql`PRAGMA wal_checkpoint(TRUNCATE)`)),
    })),
  )

/** With `shared`, several processes may open the file. Each then keeps to its own runs. */
export const sqliteDatabase = (filename: string, { shared = false } = {}) =>
  Layer.merge(Layer.effectDiscard(prepare(shared)), durability(filename)).pipe(
    Layer.provideMerge(
      SqliteClient.layer({ filename, disableWAL: !shared, busyTimeout: shared ? "20 seconds" : "1 second" }),
    ),
    Layer.catchTag("SqlError", (error) =>
      Layer.effectContext<SqlClient | Durability, RelayCannotStart, never>(Effect.fail(explain(filename, error))),
    ),
    Layer.provide(Layer.effectDiscard(createPrivately(filename))),
    Layer.merge(Layer.succeed(Peers, { tell: () => Effect.void, messages: Stream.empty })),
  )
