import * as PgClient from "@effect/sql-pg/PgClient"
import { Effect, Redacted } from "effect"
import { afterAll, beforeAll, it } from "vitest"
import { checkFormat1, FORMAT_1 } from "../../relay/support/frozenFormat.ts"
import { relaySuites } from "../../relay/support/suites.ts"
import { startPostgres } from "../support/index.ts"

let postgres
beforeAll(async () => void (postgres = await startPostgres()))
afterAll(() => postgres.stop())

relaySuites(() => ({ database: postgres.createDatabase() }))

it("opens a database of format 1 and carries on with it", async () => {
  const database = postgres.createDatabase()
  const statements = FORMAT_1.replace("data BLOB", "data BYTEA")
    .replace(/ X'(\w+)'/g, " decode('$1', 'hex')")
    .trim()
    .split(";\n")
  await PgClient.PgClient.use((sql) => Effect.forEach(statements, (statement) => sql.unsafe(statement))).pipe(
    Effect.provide(PgClient.layer({ url: Redacted.make(database) })),
    Effect.runPromise,
  )
  await checkFormat1({ database })
})
