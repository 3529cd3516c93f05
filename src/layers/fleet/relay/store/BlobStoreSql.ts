import { createHash, randomUUID } from "node:crypto"
import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import { SqlClient } from "effect/sql/SqlClient"
import * as Stream from "effect/Stream"
import { refusal } from "../../../../domain/fleet/wire/errors.ts"
import { BlobStore } from "../../../../services/fleet/relay/BlobStore.ts"
import { RelayConfig } from "../../../../services/fleet/relay/RelayConfig.ts"
import { firstNumber, orUnavailable } from "./sql.ts"
import { withSpans } from "../withSpans.ts"

const CHUNK_BYTES = 256 * 1024
const CHUNKS_AT_ONCE = 16
/** Time for a dispatcher to submit the run that uses what it has just stored. */
const FRESH_MS = 15 * 60_000

interface BlobRow {
  readonly blob_id: string
  readonly bytes: number
}

/** In the database, in chunks, so that every relay on it can serve every blob. */
export const BlobStoreSql = Layer.effect(
  BlobStore,
  Effect.gen(function* () {
    const sql = yield* SqlClient
    const { maxBlobBytes, maxStorageBytes } = yield* RelayConfig
    const totalBytes = Effect.map(sql<{ n: unknown }>`SELECT sum(bytes) AS n FROM blobs`, firstNumber)
    /** A few chunks at a time, because SQLite overwrites what it deletes and serves nobody meanwhile. */
    const remove = Effect.fnUntraced(function* (blobId: string) {
      yield* sql`UPDATE blobs SET sha256 = NULL WHERE blob_id = ${blobId}`
      const [last] = yield* sql<{ n: unknown }>`SELECT max(number) AS n FROM blob_chunks WHERE blob_id = ${blobId}`
      for (let from = Number(last?.n) - CHUNKS_AT_ONCE; from > 0; from -= CHUNKS_AT_ONCE) {
        yield* sql`DELETE FROM blob_chunks WHERE blob_id = ${blobId} AND number >= ${from}`
        yield* Effect.yieldNow
      }
      yield* sql`DELETE FROM blobs WHERE blob_id = ${blobId}`
    })
    const removeAll = (rows: ReadonlyArray<BlobRow>) =>
      Effect.forEach(rows, (row) => Effect.andThen(remove(row.blob_id), Effect.yieldNow), { discard: true })

    /** Gives up the oldest blobs of finished runs before it refuses a new one. */
    const stayWithinQuota = Effect.fnUntraced(function* (now: number) {
      let excess = (yield* totalBytes) - maxStorageBytes
      if (excess <= 0) return
      const spare =
        yield* sql<BlobRow>`SELECT blob_id, bytes FROM blobs WHERE stored_at < ${now - FRESH_MS} AND NOT EXISTS
      (SELECT 1 FROM blob_uses JOIN runs USING (task_id) WHERE blob_uses.sha256 = blobs.sha256 AND finished_at IS NULL)
      ORDER BY stored_at`
      for (const { blob_id, bytes } of spare) {
        yield* remove(blob_id)
        if ((excess -= bytes) <= 0) return
      }
      return yield* refusal(
        "STORAGE_FULL",
        `The relay's ${maxStorageBytes} bytes for blobs are in use. Raise --max-storage-mb.`,
      )
    })

    const receive = Effect.fnUntraced(function* (blobId: string, body: Parameters<BlobStore["Service"]["put"]>[1]) {
      const hash = createHash("sha256")
      let held: Array<Uint8Array> = []
      let [bytes, written, chunks] = [0, 0, 0]
      const flush = Effect.gen(function* () {
        const now = yield* Clock.currentTimeMillis
        yield* sql`UPDATE blobs SET bytes = ${bytes}, stored_at = ${now} WHERE blob_id = ${blobId}`
        yield* stayWithinQuota(now)
        yield* sql`INSERT INTO blob_chunks VALUES (${blobId}, ${chunks++}, ${Buffer.concat(held)})`
        held = []
        written = bytes
      })
      yield* Stream.runForEach(body, (piece) => {
        bytes += piece.length
        if (bytes > maxBlobBytes) {
          return Effect.fail(
            refusal("FRAME_TOO_LARGE", `A blob may have ${maxBlobBytes} bytes. Raise the relay's --max-blob-mb.`),
          )
        }
        hash.update(piece)
        held.push(piece)
        return bytes - written >= CHUNK_BYTES ? orUnavailable(flush) : Effect.void
      })
      if (bytes > written) yield* flush
      return { bytes, actual: hash.digest("hex") }
    })

    return BlobStore.of({
      totalBytes: orUnavailable(totalBytes),

      put: Effect.fnUntraced(
        function* (sha256, body, owner) {
          const blobId = randomUUID()
          yield* Effect.acquireRelease(
            sql`INSERT INTO blobs (blob_id, sha256, bytes, stored_at) VALUES (${blobId}, NULL, 0, ${yield* Clock.currentTimeMillis})`,
            () => Effect.ignore(sql`DELETE FROM blobs WHERE blob_id = ${blobId} AND sha256 IS NULL`),
          )
          const { bytes, actual } = yield* receive(blobId, body)
          if (actual !== sha256)
            return yield* refusal("BAD_REQUEST", `The bytes have the SHA-256 ${actual}, not ${sha256}.`)
          const now = yield* Clock.currentTimeMillis
          const awaited = sql.literal(owner ? "awaited" : "coalesce(awaited, 0) + 1")
          const renew = sql`UPDATE blobs SET stored_at = ${now}, awaited = ${awaited} WHERE sha256 = ${sha256} RETURNING blob_id`
          // If the same bytes were there first, they stay and this copy goes.
          while ((yield* renew).length === 0) {
            yield* sql`UPDATE blobs SET sha256 = ${sha256}, stored_at = ${now} WHERE blob_id = ${blobId} RETURNING blob_id`.pipe(
              Effect.filterOrFail(
                (rows) => rows.length > 0,
                () => refusal("STORE_UNAVAILABLE", "The upload stalled for too long. Send it again."),
              ),
              Effect.catchReason("SqlError", "UniqueViolation", () => Effect.void),
            )
          }
          if (owner) {
            yield* sql`INSERT INTO blob_uses VALUES (${owner.taskId}, ${owner.machineId}, ${sha256}, 'result')
          ON CONFLICT (task_id, machine_id, sha256) DO UPDATE SET purpose = 'result'`
          }
          return bytes
        },
        Effect.scoped,
        orUnavailable,
      ),

      get: Effect.fnUntraced(function* (sha256, machineId) {
        const allowed =
          machineId === null ||
          (yield* sql`SELECT 1 FROM blob_uses WHERE sha256 = ${sha256} AND machine_id = ${machineId} LIMIT 1`).length >
            0
        const [blob] = allowed ? yield* sql<BlobRow>`SELECT blob_id, bytes FROM blobs WHERE sha256 = ${sha256}` : []
        const missing = refusal("NOT_FOUND", `The relay has no blob ${sha256} for you. It may have been pruned.`)
        if (!blob) return yield* missing
        const body = Stream.unfold(
          { number: 0, sent: 0 },
          Effect.fnUntraced(function* ({ number, sent }) {
            if (sent >= blob.bytes) return undefined
            const [row] = yield* sql<{ data: Uint8Array }>`SELECT data FROM blob_chunks
          WHERE blob_id = ${blob.blob_id} AND number = ${number}`
            if (!row) return yield* missing
            return [row.data, { number: number + 1, sent: sent + row.data.length }] as const
          }, orUnavailable),
        )
        return { bytes: blob.bytes, body }
      }, orUnavailable),

      prune: (now) =>
        sql<BlobRow>`SELECT blob_id FROM blobs WHERE stored_at < ${now - FRESH_MS}
        AND NOT EXISTS (SELECT 1 FROM blob_uses WHERE blob_uses.sha256 = blobs.sha256)`.pipe(
          Effect.flatMap(removeAll),
          orUnavailable,
        ),

      // One statement takes their names, so that a dispatcher who stores the same bytes now gets a copy of its own.
      dropSpentPacks: sql<BlobRow>`UPDATE blobs SET sha256 = NULL WHERE awaited <= 0 AND sha256 IS NOT NULL
      AND NOT EXISTS (SELECT 1 FROM blob_uses WHERE blob_uses.sha256 = blobs.sha256) RETURNING blob_id`.pipe(
        Effect.flatMap(removeAll),
        orUnavailable,
      ),
    })
  }).pipe(Effect.flatMap(withSpans("BlobStore"))),
)
