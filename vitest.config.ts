import { defineConfig } from "vitest/config"

export default defineConfig({
  test: {
    include: ["test/**/*.test.ts"],
    exclude: ["test/rig/**"],
    testTimeout: 60_000,
    hookTimeout: 60_000,
    // Loading Effect once per worker, not once per file, halves the run.
    isolate: false,
  },
})
