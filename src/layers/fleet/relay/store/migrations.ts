import * as Effect from "effect/Effect"
import { SqlClient } from "effect/sql/SqlClient"
import { RelayCannotStart } from "../../../../domain/fleet/relay/errors.ts"
import { transactionsOn } from "./sql.ts"

/**
 * Entry N takes a database from format N to N + 1. Add entries; never edit one that was released.
 * Times are epoch milliseconds in DOUBLE PRECISION, which both drivers return as a number.
 */
const migrations = (bytes: string): ReadonlyArray<ReadonlyArray<string>> => [
  [
    `CREATE TABLE settings (name TEXT PRIMARY KEY, value TEXT NOT NULL)`,
    `CREATE TABLE pairing_codes (code_hash TEXT PRIMARY KEY, expires_at DOUBLE PRECISION NOT NULL)`,
    `CREATE TABLE devices (
    machine_id TEXT PRIMARY KEY, token_hash TEXT NOT NULL UNIQUE, profile TEXT NOT NULL, seq DOUBLE PRECISION NOT NULL,
    paired_at DOUBLE PRECISION NOT NULL, seen_at DOUBLE PRECISION, busy_at DOUBLE PRECISION NOT NULL DEFAULT 0)`,
    `CREATE TABLE streams (
    machine_id TEXT NOT NULL, relay_id TEXT NOT NULL, held INTEGER NOT NULL, lapses_at DOUBLE PRECISION NOT NULL,
    PRIMARY KEY (machine_id, relay_id))`,
    `CREATE TABLE runs (
    task_id TEXT PRIMARY KEY, seq DOUBLE PRECISION NOT NULL, version INTEGER NOT NULL, cancelled INTEGER NOT NULL,
    status TEXT NOT NULL, finished_at DOUBLE PRECISION)`,
    `CREATE INDEX runs_by_seq ON runs (seq)`,
    `CREATE INDEX runs_by_status ON runs (status, seq)`,
    // Apart from `runs`, so that the row that every heartbeat rewrites stays small.
    `CREATE TABLE run_documents (
    task_id TEXT PRIMARY KEY REFERENCES runs ON DELETE CASCADE, summary TEXT, plan TEXT NOT NULL, report TEXT)`,
    `CREATE TABLE leases (
    task_id TEXT NOT NULL REFERENCES runs ON DELETE CASCADE, number INTEGER NOT NULL, version INTEGER NOT NULL,
    open_on TEXT, lease TEXT NOT NULL, PRIMARY KEY (task_id, number))`,
    `CREATE INDEX leases_by_open_machine ON leases (open_on) WHERE open_on IS NOT NULL`,
    `CREATE TABLE envelopes (
    task_id TEXT NOT NULL REFERENCES runs ON DELETE CASCADE, number INTEGER NOT NULL, envelope TEXT NOT NULL,
    PRIMARY KEY (task_id, number))`,
    `CREATE TABLE timings (command_hash TEXT PRIMARY KEY, saved_at DOUBLE PRECISION NOT NULL, timings TEXT NOT NULL)`,
    // `sha256` is null while the upload lasts.
    `CREATE TABLE blobs (
    blob_id TEXT PRIMARY KEY, sha256 TEXT UNIQUE, bytes DOUBLE PRECISION NOT NULL, stored_at DOUBLE PRECISION NOT NULL)`,
    `CREATE TABLE blob_chunks (
    blob_id TEXT NOT NULL REFERENCES blobs ON DELETE CASCADE, number INTEGER NOT NULL, data ${bytes} NOT NULL,
    PRIMARY KEY (blob_id, number))`,
    `CREATE TABLE blob_uses (
    task_id TEXT NOT NULL REFERENCES runs ON DELETE CASCADE, machine_id TEXT NOT NULL, sha256 TEXT NOT NULL,
    purpose TEXT NOT NULL, PRIMARY KEY (task_id, machine_id, sha256))`,
    `CREATE INDEX blob_uses_by_hash ON blob_uses (sha256, machine_id)`,
  ],
  [
    // What a run needs only until its verdict, apart from the rest so that it can be erased.
    `CREATE TABLE run_secrets (task_id TEXT PRIMARY KEY REFERENCES runs ON DELETE CASCADE, secrets TEXT NOT NULL)`,
    // 0 for a run whose documents were stored with their secrets in them.
    `ALTER TABLE runs ADD COLUMN hidden INTEGER NOT NULL DEFAULT 0`,
    // How often a dispatcher has stored the blob, less the runs that it then started with it. Null for any other blob.
    `ALTER TABLE blobs ADD COLUMN awaited INTEGER`,
    `CREATE INDEX blobs_no_longer_awaited ON blobs (sha256) WHERE awaited <= 0`,
    // The agent process that speaks for the machine, and those that tried to while it did.
    `ALTER TABLE devices ADD COLUMN instance TEXT NOT NULL DEFAULT ''`,
    `CREATE TABLE rival_instances (
    machine_id TEXT NOT NULL REFERENCES devices ON DELETE CASCADE, instance TEXT NOT NULL,
    since DOUBLE PRECISION NOT NULL, PRIMARY KEY (machine_id, instance))`,
  ],
  [`CREATE TABLE command_histories (id TEXT PRIMARY KEY, saved_at DOUBLE PRECISION NOT NULL, history TEXT NOT NULL)`],
]

/** Any number that no other program on the database locks. */
const MIGRATION_LOCK = 7_261_626

/** Brings the database to the newest format, in one transaction, and refuses one from a later release. */
export const migrate = Effect.gen(function* () {
  const sql = yield* SqlClient
  const steps = migrations(sql.onDialectOrElse({ pg: () => "BYTEA", orElse: () => "BLOB" }))
  yield* transactionsOn(sql)(
    Effect.gen(function* () {
      yield* sql.onDialectOrElse({
        pg: () => Effect.asVoid(sql`SELECT 1 FROM pg_advisory_xact_lock(${MIGRATION_LOCK})`),
        orElse: () => Effect.void,
      })
      yield* sql`CREATE TABLE IF NOT EXISTS farhand_format (format INTEGER PRIMARY KEY)`
      const format =
        (yield* sql<{ format: number | null }>`SELECT max(format) AS format FROM farhand_format`)[0]?.format ?? 0
      if (format > steps.length) {
        return yield* new RelayCannotStart({
          problem: `its database has format ${format}, and this release reads up to ${steps.length}. Upgrade Farhand.`,
        })
      }
      for (const statement of steps.slice(format).flat()) yield* sql.unsafe(statement)
      if (format < steps.length) yield* sql`INSERT INTO farhand_format VALUES (${steps.length})`
    }),
  )
})
