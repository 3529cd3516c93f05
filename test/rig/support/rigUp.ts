// Runs before each test file, so that none depends on an earlier one having started its rig or left it up.
import { expect } from "vitest"
import { up } from "../../../scripts/rig/instance.ts"
import { upLinux } from "../../../scripts/rig/linux/instance.ts"

const { testPath } = expect.getState()
if (testPath.includes("/test/rig/linux/")) await upLinux()
// CI runs the runners beside tests that restart the Windows rig.
else if (!testPath.endsWith("/fleet/runners.test.ts")) await up()
