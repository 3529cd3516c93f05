// Runs before each test file, so that none depends on an earlier one having started its rig or left it up.
import { matchesGlob, relative } from "node:path"
import { expect } from "vitest"
import { projectRoot } from "../../../scripts/lib/paths.mjs"
import { up } from "../../../scripts/rig/instance.ts"
import { upLinux } from "../../../scripts/rig/linux/instance.ts"
import { WITHOUT_DESKTOP } from "./lanes.ts"

const { testPath } = expect.getState()
if (testPath.includes("/test/rig/linux/")) await upLinux()
// CI runs these beside tests that restart the Windows rig.
else if (!WITHOUT_DESKTOP.some((glob) => matchesGlob(relative(projectRoot, testPath), glob))) await up()
