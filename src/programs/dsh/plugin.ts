// The DSH plugin. It exports no `Config`, because DSH ends its whole boot when one refuses a value:
// a bad config is reported at load and by every call instead.
import type { Context } from "@deepseek-ai/cordis"
import type { Agent } from "@deepseek-ai/dsh-agent"
import * as Effect from "effect/Effect"
import * as Result from "effect/Result"
import type { ConfigInput } from "../../domain/config/Config.ts"
import { decodeConfig } from "../../domain/config/decodeConfig.ts"
import { Toolset } from "../../domain/Toolset.ts"
import type { ToolLoader } from "../../services/ToolLoader.ts"
import { toolsOf, type ToolServices } from "../../tools/catalog.ts"
import { pcControl } from "../../tools/pcControl.ts"
import { definitionWith } from "./definition.ts"
import { DshCall } from "./DshCall.ts"
import { makeRegistry } from "./registry.ts"
import type { makeRuntime } from "./runtime.ts"

export const name = "farhand"
export const inject = ["tools"]

// DSH's own logger prints nowhere in the stock profiles.
const warn = (problem: unknown) => console.error(`dsh-farhand: ${problem instanceof Error ? problem.message : problem}`)

export const apply = (ctx: Context, written?: ConfigInput | null): void => {
  const config = Result.getOrElse(decodeConfig(written, process.env), (error) => {
    warn(error)
    return Result.getOrThrow(decodeConfig({}))
  })
  const registry = makeRegistry(ctx)

  // The Layers and their libraries load with the first call, to keep DSH's boot short.
  let runtime: Promise<ReturnType<typeof makeRuntime>> | undefined
  const definitionOf = definitionWith<ToolServices | ToolLoader>(async (tool, input, call) => {
    runtime ??= import("./runtime.ts").then((module) => module.makeRuntime(ctx, written ?? {}, { load }))
    return (await runtime).execute(tool, input, call)
  })
  ctx.effect(() => () => runtime?.then((started) => started.dispose()).catch(warn))

  const load: ToolLoader["Service"]["load"] = Effect.fnUntraced(function* (toolsets) {
    const tools = toolsOf(config, toolsets)
    const offered = registry.offer(tools.map(definitionOf), (yield* DshCall)?.agent)
    if (offered instanceof Error) return yield* offered
    return { alreadyLoaded: offered.added === 0, tools: tools.map((tool) => tool.name) }
  })

  /** A resumed conversation, or one that outlived a reload, still calls the tools of its last request. */
  const restore = (agent: Agent) => {
    try {
      const named = new Set(agent.session.requestHeader()?.tools?.map((tool) => tool.name))
      const used = Toolset.literals.filter((toolset) => {
        const tools = toolsOf(config, [toolset])
        // Most, not all: an upgrade or a new config may have added a tool since.
        return tools.filter((tool) => named.has(tool.name)).length > tools.length / 2
      })
      registry.offer(toolsOf(config, used).map(definitionOf), agent)
    } catch (error) {
      warn(error)
    }
  }

  const atStart = [pcControl, ...(config.lazyToolLoading ? [] : toolsOf(config, config.toolsets))]
  const offered = registry.offer(atStart.map(definitionOf))
  if (offered instanceof Error) warn(offered)
  ctx.on("agent/created", ({ agent }) => restore(agent))
  ctx.get("agents")?.list().forEach(restore)
}
