// The DSH plugin. It exports no `Config`, because DSH ends its whole boot when one refuses a value:
// a bad config is reported at load and by every call instead.
import type { Context } from "@deepseek-ai/cordis"
import type { Agent } from "@deepseek-ai/dsh-agent"
import * as Effect from "effect/Effect"
import * as Result from "effect/Result"
import type { ConfigInput } from "../../domain/config/Config.ts"
import { decodeConfig } from "../../domain/config/decodeConfig.ts"
import type { ToolLoader } from "../../services/ToolLoader.ts"
import { toolsOf, type ToolServices } from "../../tools/catalog.ts"
import { pcControl } from "../../tools/pcControl.ts"
import { definitionWith } from "./definition.ts"
import { DshCall } from "./DshCall.ts"
import { usersEnvironment } from "./environment.ts"
import { makeRegistry } from "./registry.ts"
import type { makeRuntime } from "./runtime.ts"
import { offerSkills } from "./skills.ts"
import { toolsetsInUse } from "./toolsetsInUse.ts"

export const name = "farhand"
export const inject = ["tools"]

// DSH's own logger prints nowhere in the stock profiles.
const warn = (problem: unknown) => console.error(`dsh-farhand: ${problem instanceof Error ? problem.message : problem}`)

export const apply = (ctx: Context, written?: ConfigInput | null): void => {
  const config = Result.getOrElse(decodeConfig(written, usersEnvironment(ctx)), (error) => {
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

  // Between two calls nothing else would end a background script, or let go of a held key.
  const abandon = (sessionId: string) => void runtime?.then((started) => started.abandon(sessionId)).catch(warn)
  ctx.on("agent/disposed", ({ agent }) => abandon(agent.id))
  ctx.on("session/event", ({ id }, event) => {
    if (event.type === "turn/end" && ["aborted", "error"].includes(event.data.reason.kind)) abandon(id)
  })

  const load: ToolLoader["Service"]["load"] = Effect.fnUntraced(function* (toolsets) {
    const offered = registry.offer(toolsOf(config, toolsets).map(definitionOf), (yield* DshCall)?.agent)
    return offered instanceof Error ? yield* offered : offered
  })

  /** A resumed conversation, or one that outlived a reload, still calls the tools of its last request. */
  const restore = (agent: Agent) => {
    try {
      registry.offer(toolsOf(config, toolsetsInUse(config, agent.session)).map(definitionOf), agent)
    } catch (error) {
      warn(error)
    }
  }

  const atStart = [pcControl, ...(config.lazyToolLoading ? [] : toolsOf(config, config.toolsets))]
  const offered = registry.offer(atStart.map(definitionOf))
  if (offered instanceof Error) warn(offered)
  offerSkills(ctx, config.toolsets)
  ctx.on("agent/created", ({ agent }) => restore(agent))
  ctx.get("agents")?.list().forEach(restore)
}
