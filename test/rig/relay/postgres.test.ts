import { writeFileSync } from "node:fs"
import { join } from "node:path"
import * as PgClient from "@effect/sql-pg/PgClient"
import { Effect, Redacted } from "effect"
import { afterAll, beforeAll, expect, it } from "vitest"
import { ownCertificate } from "../../../src/layers/fleet/relay/ownCertificate.ts"
import { FROZEN_FORMATS } from "../../relay/support/frozenFormat.ts"
import { embeddedRelay } from "../../relay/support/relay.ts"
import { relaySuites } from "../../relay/support/suites.ts"
import { scratchFolder } from "../../support/core.ts"
import { startPostgres } from "../support/index.ts"

let postgres
beforeAll(async () => void (postgres = await startPostgres()))
afterAll(() => postgres.stop())

const execute = (database, statements) =>
  PgClient.PgClient.use((sql) => Effect.forEach(statements, (statement) => sql.unsafe(statement))).pipe(
    Effect.provide(PgClient.layer({ url: Redacted.make(database) })),
    Effect.runPromise,
  )

relaySuites(() => ({ database: postgres.createDatabase() }))

it.each(FROZEN_FORMATS)("opens a database of format %i and carries on with it", async (_, dump, check) => {
  const database = postgres.createDatabase()
  const statements = dump
    .replace("data BLOB", "data BYTEA")
    .replace(/ X'(\w+)'/g, " decode('$1', 'hex')")
    .trim()
    .split(";\n")
  await execute(database, statements)
  await check({ database })
})

it("checks the server's certificate as far as sslmode and sslrootcert ask", async () => {
  const [own, other] = [join(scratchFolder(), "own.pem"), join(scratchFolder(), "other.pem")]
  for (const file of [own, other]) writeFileSync(file, (await ownCertificate(undefined)).cert, { mode: 0o600 })
  const settings = [`ssl_cert_file = '${own}'`, `ssl_key_file = '${own}'`, "ssl = on"]
  await execute(postgres.url, [...settings.map((setting) => `ALTER SYSTEM SET ${setting}`), "SELECT pg_reload_conf()"])
  const database = postgres.createDatabase()
  const starts = (query) =>
    embeddedRelay({ database: `${database}?${query}`, operatorToken: "the-same-each-time" }).then(
      (relay) => relay.stop().then(() => "yes"),
      ({ message }) => (/certificate/i.test(message) ? "certificate" : message),
    )
  await expect.poll(() => starts("sslmode=require"), { timeout: 10_000 }).toBe("yes")
  const expected = {
    [`sslmode=require&sslrootcert=${other}`]: "certificate",
    [`sslmode=verify-ca&sslrootcert=${own}`]: "yes",
    [`sslmode=verify-ca&sslrootcert=${own}.missing`]: "certificate",
    [`sslmode=verify-full&sslrootcert=${own}`]: "certificate",
    "sslmode=verify-full": "certificate",
  }
  for (const [query, outcome] of Object.entries(expected)) expect(await starts(query), query).toBe(outcome)
})
