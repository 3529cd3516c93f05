import { join } from "node:path"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import type { SqlClient } from "effect/sql/SqlClient"
import type { RelayCannotStart } from "../../../../domain/fleet/relay/errors.ts"
import type { Durability } from "../../../../services/fleet/relay/Durability.ts"
import type { Peers } from "../../../../services/fleet/relay/Peers.ts"
import { RelayConfig } from "../../../../services/fleet/relay/RelayConfig.ts"
import { BlobStoreSql } from "./BlobStoreSql.ts"
import { DeviceStoreSql } from "./DeviceStoreSql.ts"
import { RunStoreSql } from "./RunStoreSql.ts"

/** Node 22 calls its SQLite experimental when it first loads, which nobody who runs a relay can act on. */
export const loadSqlite = () => {
  const { emitWarning } = process
  process.emitWarning = () => {}
  try {
    process.getBuiltinModule("node:sqlite")
  } finally {
    process.emitWarning = emitWarning
  }
  return import("./sqlite.ts")
}

const chooseDatabase = async ({
  database,
  state,
  persist,
}: RelayConfig["Service"]): Promise<Layer.Layer<SqlClient | Peers | Durability, RelayCannotStart, RelayConfig>> => {
  if (database !== undefined) return (await import("./postgres.ts")).postgresDatabase(database)
  const { IN_MEMORY, sqliteDatabase } = await loadSqlite()
  return sqliteDatabase(state === undefined || persist === false ? IN_MEMORY : join(state, "relay.db"))
}

/** The three stores on the configured database. Only its own driver is loaded. */
export const StoresLive = Layer.mergeAll(RunStoreSql, DeviceStoreSql, BlobStoreSql).pipe(
  Layer.provideMerge(Layer.unwrap(RelayConfig.use((config) => Effect.promise(() => chooseDatabase(config))))),
)
