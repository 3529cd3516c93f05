// Runs before each test file, so that none depends on an earlier one having started its rig or left it up.
import { expect } from "vitest"
import { up } from "../../../scripts/rig/instance.ts"
import { upLinux } from "../../../scripts/rig/linux/instance.ts"

await (expect.getState().testPath.includes("/test/rig/linux/") ? upLinux() : up())
