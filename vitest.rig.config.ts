import { defineConfig } from "vitest/config"

export default defineConfig({
  test: {
    include: ["test/rig/**/*.test.ts"],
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
