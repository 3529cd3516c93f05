import { dirname, resolve } from "node:path"
import { fileURLToPath } from "node:url"
import { defineConfig } from "vitest/config"

const here = (path: string) => fileURLToPath(new URL(path, import.meta.url))

const rigFiles = ["guest", "paths", "components"].map((name) => here(`../../../../scripts/rig/${name}.ts`))
const withoutTheRig = (source: string, importer = "") =>
  rigFiles.includes(resolve(dirname(importer), source)) ? here("onWindows.ts").replaceAll("\\", "/") : undefined

export default defineConfig({
  root: here("../../../.."),
  plugins: [{ name: "without-the-rig", enforce: "pre", resolveId: withoutTheRig }],
  test: {
    include: ["test/rig/{helper,uia}/*.test.ts", "test/rig/uia/*.windows.ts"],
    exclude: ["**/*.wine.test.ts"],
    fileParallelism: false,
    testTimeout: 180_000,
    hookTimeout: 180_000,
  },
})
