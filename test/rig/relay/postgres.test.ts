import { afterAll, beforeAll } from "vitest"
import { relaySuites } from "../../relay/support/suites.ts"
import { startPostgres } from "../support/index.ts"

let postgres
beforeAll(async () => void (postgres = await startPostgres()))
afterAll(() => postgres.stop())

relaySuites(() => ({ database: postgres.createDatabase() }))
