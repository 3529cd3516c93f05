import { join } from "node:path"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import type { SqlClient } from "effect/sql/SqlClient"
import type { RelayCannotStart } from "../../../../domain/fleet/relay/errors.ts"
import type { Peers } from "../../../../services/fleet/relay/Peers.ts"
import { RelayConfig } from "../../../../services/fleet/relay/RelayConfig.ts"
import { BlobStoreSql } from "./BlobStoreSql.ts"
import { DeviceStoreSql } from "./DeviceStoreSql.ts"
import { RunStoreSql } from "./RunStoreSql.ts"

const chooseDatabase = async (
  { database, state, persist }: RelayConfig["Service"],
): Promise<Layer.Layer<SqlClient | Peers, RelayCannotStart, RelayConfig>> => {
  if (database !== undefined) return (await import("./postgres.ts")).postgresDatabase(database)
  const { IN_MEMORY, sqliteDatabase } = await import("./sqlite.ts")
  return sqliteDatabase(state === undefined || persist === false ? IN_MEMORY : join(state, "relay.db"))
}

/** The three stores on the configured database. Only its own driver is loaded. */
export const StoresLive = Layer.mergeAll(RunStoreSql, DeviceStoreSql, BlobStoreSql).pipe(
  Layer.provideMerge(Layer.unwrap(RelayConfig.use((config) => Effect.promise(() => chooseDatabase(config))))),
)
