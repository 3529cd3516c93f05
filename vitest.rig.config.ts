import { defineConfig } from "vitest/config"
import { LANES } from "./test/rig/support/lanes.ts"

export default defineConfig({
  test: {
    ...LANES[process.env.FARHAND_RIG_LANE ?? "all"],
    globalSetup: "test/rig/support/globalSetup.ts",
    setupFiles: "test/rig/support/rigUp.ts",
    // There is one desktop, with one focus and one pointer.
    fileParallelism: false,
    testTimeout: 180_000,
    expect: { poll: { timeout: 60_000 } },
    // A hook may have to install a component first.
    hookTimeout: 900_000,
  },
})
