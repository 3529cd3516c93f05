import * as Effect from "effect/Effect"
import type { SqlClient } from "effect/sql/SqlClient"
import * as SqlError from "effect/sql/SqlError"
import { refusal, type RelayRefusal } from "../../../../domain/fleet/wire/errors.ts"

/** Each number of rows makes another prepared statement, and the database keeps them all. */
export const ROWS_AT_ONCE = 64

export const describeSqlError = ({ reason }: SqlError.SqlError): string =>
  reason.cause instanceof Error && reason.cause.message ? reason.cause.message : (reason.message ?? reason._tag)

/** The cause goes to the log only: it can name the database's host and user. */
export const unavailable = (cause: string) =>
  Effect.andThen(
    Effect.logWarning(`The database failed: ${cause}`),
    Effect.fail(refusal("STORE_UNAVAILABLE", "The relay's database failed. Try again; the relay's log has the cause.")),
  )

export const orUnavailable = <A, R>(effect: Effect.Effect<A, SqlError.SqlError | RelayRefusal, R>) =>
  Effect.catchIf(effect, SqlError.isSqlError, (error) => unavailable(describeSqlError(error)))

/** PostgreSQL returns counts and sums as bigint or text. */
export const firstNumber = (rows: ReadonlyArray<{ readonly n: unknown }>): number => Number(rows[0]?.n ?? 0)

/**
 * A relay that freezes inside a transaction must not keep rows locked against the others. The limit is set in each
 * transaction, because PgBouncer refuses it as a parameter of the connection.
 */
export const transactionsOn = (sql: SqlClient) => {
  const limit = sql.onDialectOrElse({
    pg: () => Effect.asVoid(sql`SET LOCAL idle_in_transaction_session_timeout = '30s'`),
    orElse: () => Effect.void,
  })
  return <A, E, R>(work: Effect.Effect<A, E, R>) => sql.withTransaction(Effect.andThen(limit, work))
}
