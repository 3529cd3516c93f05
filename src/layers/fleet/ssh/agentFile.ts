import { fileURLToPath } from "node:url"
import { gzipSync } from "node:zlib"
import { build } from "tsdown"
import { sha256 } from "../../../domain/sha256.ts"

const { bundles } = await build({
  config: false,
  cwd: fileURLToPath(new URL("../../../../", import.meta.url)),
  entry: "src/programs/sshAgent/main.ts",
  format: "cjs",
  platform: "node",
  target: "node20",
  write: false,
  clean: false,
  dts: false,
  minify: true,
  logLevel: "error",
  deps: { alwaysBundle: () => true, neverBundle: [/desktop\/relay\/bridge\.ts$/], onlyBundle: false },
  outputOptions: { codeSplitting: false, dynamicImportInCjs: false },
})
const { code } = bundles[0]!.chunks.find((chunk) => chunk.type === "chunk")!

/** The agent that SSH starts, as one file for Node 20. The build replaces this module with its value. */
export const agentFile = { sha256: sha256(code), gzipped: gzipSync(code).toString("base64") }
