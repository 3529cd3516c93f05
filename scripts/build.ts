// Builds dist/. Every package is bundled, so an install downloads nothing and runs no script.
import { execFileSync } from "node:child_process"
import { copyFileSync, rmSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { fileURLToPath, pathToFileURL } from "node:url"
import { gzipSync } from "node:zlib"
import { build, type InlineConfig } from "tsdown"
import { engineFiles, readEngineFile, runtimeLoader } from "../src/layers/desktop/ocr/engineFiles.ts"
import { projectRoot } from "./lib/paths.mjs"
import { writeNotices } from "./notices.ts"

const dist = join(projectRoot, "dist")
const bundledModules = new Set<string>()

/** The chunk that starts the worker is in a folder directly under dist/, whichever bundle it belongs to. */
const packedWorkerFile = 'export const workerFile = new URL("../ocr/worker.mjs", import.meta.url)'
const packedEngineFiles = `
  import { readFile } from "node:fs/promises"
  import { promisify } from "node:util"
  import { gunzip } from "node:zlib"
  export const readEngineFile = (name) => readFile(new URL(name + ".gz", import.meta.url)).then(promisify(gunzip))
  export const runtimeLoader = new URL("runtime.mjs", import.meta.url)`
const packedLoadCatalog = `
  import { createRequire } from "node:module"
  const load = createRequire(import.meta.url)
  export const loadCatalog = () => load("./plugin/catalog.mjs")`

/** The source reads helper/ and the pages' scripts from disk, and bundles the agent for SSH; a bundle carries the same values inside it. */
const inlineFiles = {
  name: "inline-files",
  async load(id: string) {
    bundledModules.add(id)
    if (id.endsWith("workerFile.ts")) return packedWorkerFile
    if (id.endsWith("engineFiles.ts")) return packedEngineFiles
    if (id.endsWith("loadCatalog.ts")) return packedLoadCatalog
    const name = /\b(helperFiles|helperVersion|pageFiles|agentFile)\.ts$/.exec(id)?.[1]
    if (!name) return undefined
    return `export const ${name} = ${JSON.stringify((await import(pathToFileURL(id).href))[name])}`
  },
}

/** In a single file, an import would load SQLite at once, before its warning can be held back. */
const lazySqlite = {
  name: "lazy-sqlite",
  resolveId: { order: "pre" as const, handler: (id: string) => (id === "node:sqlite" ? "\0sqlite" : undefined) },
  load: (id: string) =>
    id === "\0sqlite" ? 'export const { backup, DatabaseSync } = process.getBuiltinModule("node:sqlite")' : undefined,
}

const packedMain = {
  name: "packed-main",
  load: (id: string) =>
    id.endsWith("main.ts")
      ? `import module from "node:module"
         const load = module.createRequire(import.meta.url)
         const [main, folder] = [load.resolve("./cli/main.cjs"), module.getCompileCacheDir()]
         folder ? load("./cli/cachedCode.cjs").runCached(main, folder) : load(main)`
      : undefined,
}

/** ssh2 always loads its HTTP agents, which nothing here uses, and with them Node's HTTP and TLS. */
const noHttpAgents = {
  name: "no-http-agents",
  load: (id: string) => (/[\\/]ssh2[\\/]lib[\\/]http-agents\.js$/.test(id) ? "module.exports = {}" : undefined),
}

// ssh2 tries these native add-ons and works without them.
const nativeAddOns = ["cpu-features", /\.node$/]
const hostEffect = /^effect(\/|$)/

const bundle = (
  entry: Record<string, string>,
  { external = [] as Array<RegExp>, ...options }: InlineConfig & { external?: Array<RegExp> } = {},
) =>
  build({
    config: false,
    cwd: projectRoot,
    entry,
    outDir: dist,
    platform: "node",
    target: "node22.19",
    clean: false,
    dts: false,
    minify: true,
    shims: true,
    fixedExtension: true,
    logLevel: "error",
    plugins: [lazySqlite, noHttpAgents, inlineFiles],
    deps: {
      neverBundle: [...nativeAddOns, ...external],
      alwaysBundle: (id) => !external.some((pattern) => pattern.test(id)),
      onlyBundle: false,
    },
    ...options,
  })

const chunksIn = (folder: string) => ({ outputOptions: { chunkFileNames: `${folder}/[name]-[hash].mjs` } })
const singleFile = { outputOptions: { codeSplitting: false } }

rmSync(dist, { recursive: true, force: true })
await bundle({ plugin: "src/programs/dsh/plugin.ts", "plugin/catalog": "src/tools/catalog.ts" }, chunksIn("plugin"))
// DSH's page loads a plugin's browser half as a CommonJS factory.
const factory = {
  banner: 'window.__ModuleLoader__.load({id:"dsh-farhand",factory(require){const exports={};',
  footer: ";return exports}})",
}
await bundle(
  { card: "src/programs/dsh/card/main.ts" },
  { external: [/^react$/], format: "cjs", platform: "browser", shims: false, minify: false, ...factory },
)
// Node loads a hundred small CommonJS files sooner than as many ES modules. Under cachedCode.ts they have no `import()`.
await bundle(
  { "cli/main": "src/programs/cli/main.ts" },
  {
    format: "cjs",
    outputOptions: { chunkFileNames: "cli/[name]-[hash].cjs", strict: true, dynamicImportInCjs: false },
  },
)
await bundle({ "cli/cachedCode": "src/programs/cli/cachedCode.ts" }, { ...singleFile, format: "cjs" })
await bundle({ farhand: "src/programs/cli/bin.ts" }, { ...singleFile, plugins: [packedMain] })
await bundle({ relay: "src/programs/relay/main.ts" }, singleFile)
await bundle({ agent: "src/programs/agent/main.ts" }, singleFile)
await bundle(
  { effect: "src/programs/effect.ts", testing: "src/programs/testing.ts" },
  { external: [hostEffect], minify: false, ...chunksIn("library") },
)
await bundle({ "ocr/worker": "src/layers/desktop/ocr/worker.ts" }, singleFile)
copyFileSync(runtimeLoader, join(dist, "ocr/runtime.mjs"))
for (const [name, file] of Object.entries(engineFiles)) {
  writeFileSync(join(dist, `ocr/${name}.gz`), gzipSync(await readEngineFile(name as keyof typeof engineFiles)))
  bundledModules.add(fileURLToPath(file))
}
execFileSync(process.execPath, ["node_modules/typescript/bin/tsc", "-p", "tsconfig.types.json"], {
  cwd: projectRoot,
  stdio: ["ignore", 2, 2],
})
writeNotices(bundledModules, join(dist, "THIRD-PARTY-NOTICES.txt"))
