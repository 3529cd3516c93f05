import { defineConfig } from "vitest/config"

export default defineConfig({
  test: {
    include: ["test/**/*.test.ts"],
    exclude: ["test/rig/**"],
    // Most tests wait for git or another process, so every core gets a worker.
    maxWorkers: "100%",
    testTimeout: 120_000,
    hookTimeout: 120_000,
    expect: { poll: { timeout: 60_000 } },
    // Loading Effect once per worker, not once per file, halves the run.
    isolate: false,
    setupFiles: "test/support/forgetSecrets.ts",
  },
})
