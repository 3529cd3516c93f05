import { join } from "node:path"
import { DatabaseSync } from "node:sqlite"
import { it } from "vitest"
import { scratchFolder } from "../support/core.ts"
import { checkFormat1, FORMAT_1 } from "./support/frozenFormat.ts"
import { relaySuites } from "./support/suites.ts"

relaySuites(() => ({ state: scratchFolder() }))

it("opens a database of format 1 and carries on with it", async () => {
  const state = scratchFolder()
  const database = new DatabaseSync(join(state, "relay.db"))
  database.exec(FORMAT_1)
  database.close()
  await checkFormat1({ state })
})
