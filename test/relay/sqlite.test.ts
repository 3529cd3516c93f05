import { scratchFolder } from "../support/core.ts"
import { relaySuites } from "./support/suites.ts"

relaySuites(() => ({ state: scratchFolder() }))
