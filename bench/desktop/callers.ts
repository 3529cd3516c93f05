// The ways to call a tool. Each `call` gives `{ text }`, what a model would read, and throws if the call failed.
import { mkdtempSync, rmSync } from "node:fs"
import { tmpdir } from "node:os"
import { join } from "node:path"
import { fileURLToPath } from "node:url"
import { Effect, Layer, ManagedRuntime } from "effect"
import { Toolset } from "../../src/domain/Toolset.ts"
import { scriptedApproval } from "../../src/layers/fake/ScriptedApproval.ts"
import * as source from "../../src/programs/effect.ts"
import { reportsFailure } from "../../src/tools/pipeline.ts"
import { connectMcp, runCli, writeConfig } from "../../test/entry/support.ts"
import { startDshRegistry } from "../../test/support/dsh.ts"

const built = (file: string) => new URL(`../../dist/${file}`, import.meta.url)
export const builtCli = fileURLToPath(built("farhand.mjs"))

/** These slow every start of Node, which would flatter a ratio against an empty one. */
export const plainNode = { NODE_EXTRA_CA_CERTS: undefined, NODE_OPTIONS: undefined }

export const scratchHome = () => {
  const path = mkdtempSync(join(tmpdir(), "farhand-bench-"))
  return { path, [Symbol.dispose]: () => rmSync(path, { recursive: true, force: true }) }
}

const checked =
  (call) =>
  async (name: string, input = {}) => {
    const result = await call(name, input)
    if (result.isError || reportsFailure(result.value)) throw new Error(`${name} failed: ${result.text}`)
    return result
  }

const runtimeOf = (farhand, home: string, config) =>
  ManagedRuntime.make(
    farhand.ToolsetsLive.pipe(
      Layer.provideMerge(Layer.merge(farhand.AttachmentsFolder, scriptedApproval(true).layer)),
      Layer.provideMerge(farhand.SettingsLive(config, { ...process.env, FARHAND_HOME: home, DSH_HOME: home })),
    ),
  )

/** Methods of the engine, or operations of its driver, with no tool round them. */
export const bareRequests = (home: string, config, host?: string) => {
  const runtime = runtimeOf(source, home, config)
  let resolved
  const request = (op, params = {}, bytes?: Uint8Array) =>
    runtime.runPromise(
      source.Desktop.use(
        Effect.fnUntraced(function* (desktop) {
          resolved ??= yield* desktop.resolve({ host })
          if (op in desktop) return { result: yield* desktop[op](resolved, params) }
          return yield* desktop.request(resolved, op, params, { bytes })
        }),
      ),
    )
  return { request, [Symbol.asyncDispose]: () => runtime.dispose() }
}

/** DSH's real tool registry in this process. Its results also have `value`. */
export const throughDsh = async (home: string, config, plugin?: object) => {
  const dsh = await startDshRegistry({
    home,
    plugin,
    config: { lazyToolLoading: false, toolsets: Toolset.literals, ...config },
  })
  return { call: checked(dsh.call), [Symbol.asyncDispose]: dsh.stop }
}

const embedded = async (home: string, config) => {
  const farhand = await import(built("effect.mjs").href)
  const runtime = runtimeOf(farhand, home, config)
  const tools = new Map(
    farhand.toolsOf((await runtime.runPromise(farhand.Settings)).config).map((tool) => [tool.name, tool]),
  )
  const call = async (name, input) => {
    const value = await runtime.runPromise(tools.get(name).run(input))
    return { value, text: tools.get(name).render(value) }
  }
  return { call: checked(call), toolNames: [...tools.keys()], [Symbol.asyncDispose]: () => runtime.dispose() }
}

/** Every entry point of `dist/`, which must be built. Nobody is at the terminal, so none asks for approval. */
export const builtEntryPoints = async (home: string, settings) => {
  const config = { ...settings, requireApproval: false }
  writeConfig(home, config)
  const opened = new AsyncDisposableStack()
  const cli = async (name, input) => {
    const options = { input: JSON.stringify(input), cli: builtCli, env: plainNode }
    const { code, stdout, stderr } = await runCli(home, ["call", name, "-"], options)
    return { isError: code !== 0, text: stdout + stderr }
  }
  const ways = {
    DSH: opened.use(await throughDsh(home, config, await import(built("plugin.mjs").href))),
    MCP: { call: checked(opened.use(await connectMcp(home, { cli: builtCli })).call) },
    embedded: opened.use(await embedded(home, config)),
    CLI: { call: checked(cli) },
  }
  return { ways, [Symbol.asyncDispose]: () => opened.disposeAsync() }
}
