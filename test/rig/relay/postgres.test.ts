import * as PgClient from "@effect/sql-pg/PgClient"
import { Effect, Redacted } from "effect"
import { afterAll, beforeAll, it } from "vitest"
import { FROZEN_FORMATS } from "../../relay/support/frozenFormat.ts"
import { relaySuites } from "../../relay/support/suites.ts"
import { startPostgres } from "../support/index.ts"

let postgres
beforeAll(async () => void (postgres = await startPostgres()))
afterAll(() => postgres.stop())

relaySuites(() => ({ database: postgres.createDatabase() }))

it.each(FROZEN_FORMATS)("opens a database of format %i and carries on with it", async (_, dump, check) => {
  const database = postgres.createDatabase()
  const statements = dump
    .replace("data BLOB", "data BYTEA")
    .replace(/ X'(\w+)'/g, " decode('$1', 'hex')")
    .trim()
    .split(";\n")
  await PgClient.PgClient.use((sql) => Effect.forEach(statements, (statement) => sql.unsafe(statement))).pipe(
    Effect.provide(PgClient.layer({ url: Redacted.make(database) })),
    Effect.runPromise,
  )
  await check({ database })
})
