import { fileURLToPath } from "node:url"
import { defineConfig } from "vitest/config"

const here = (path: string) => fileURLToPath(new URL(path, import.meta.url))

export default defineConfig({
  root: here("../../../.."),
  resolve: { alias: [{ find: /^.*\/(guest|paths|components)\.ts$/, replacement: here("onWindows.ts") }] },
  test: {
    include: ["test/rig/{helper,uia}/*.test.ts", "test/rig/uia/*.windows.ts"],
    exclude: ["**/*.wine.test.ts"],
    fileParallelism: false,
    testTimeout: 180_000,
    hookTimeout: 180_000,
  },
})
