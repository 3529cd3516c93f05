// The DSH plugin. It exports no `Config`, because DSH ends its whole boot when one refuses a value:
// a bad config is reported at load and by every call instead.
import { isDeepStrictEqual } from "node:util"
import type { Context } from "@deepseek-ai/cordis"
import type { Agent } from "@deepseek-ai/dsh-agent"
import * as Effect from "effect/Effect"
import * as Result from "effect/Result"
import type { Config, ConfigInput } from "../../domain/config/Config.ts"
import { decodeConfig } from "../../domain/config/decodeConfig.ts"
import type { Toolset } from "../../domain/Toolset.ts"
import type { ToolLoader } from "../../services/ToolLoader.ts"
import type { ToolServices } from "../../tools/catalog.ts"
import { pcControl } from "../../tools/pcControl.ts"
import { definitionWith } from "./definition.ts"
import { DshCall } from "./DshCall.ts"
import { usersEnvironment } from "./environment.ts"
import { loadCatalog } from "./loadCatalog.ts"
import { makeRegistry } from "./registry.ts"
import type { makeRuntime } from "./runtime.ts"
import { followSettings } from "./settings.ts"
import { offerSkills } from "./skills.ts"
import { toolsetsInUse } from "./toolsetsInUse.ts"

export const name = "farhand"
export const inject = ["tools"]

// DSH's own logger prints nowhere in the stock profiles.
const warn = (problem: unknown) => console.error(`dsh-farhand: ${problem instanceof Error ? problem.message : problem}`)

export const apply = (ctx: Context, ofProfile?: ConfigInput | null): void => {
  const registry = makeRegistry(ctx)
  let written: ConfigInput
  let config: Config

  // The Layers and their libraries load with the first call, to keep DSH's boot short.
  let runtime: Promise<ReturnType<typeof makeRuntime>> | undefined
  const definitionOf = definitionWith<ToolServices | ToolLoader>(async (tool, input, call) => {
    loadCatalog()
    runtime ??= import("./runtime.ts").then((module) => module.makeRuntime(ctx, written, { load }))
    return (await runtime).execute(tool, input, call)
  })
  const definitionsOf = (toolsets: ReadonlyArray<Toolset>) =>
    toolsets.length === 0 ? [] : loadCatalog().toolsOf(config, toolsets).map(definitionOf)
  const stopRuntime = () => {
    const stopping = runtime?.then((started) => started.dispose()).catch(warn)
    runtime = undefined
    return stopping
  }
  ctx.effect(() => stopRuntime)

  // A new agent waits until the last one has let go of its port and its state folder.
  let ownAgent: Promise<void | (() => Promise<void>)> = Promise.resolve()
  const setOwnAgent = (next?: Config) =>
    (ownAgent = ownAgent
      .then(async (stop) => {
        await stop?.()
        if (!next?.fleet.autoStartAgent) return undefined
        loadCatalog()
        return (await import("./ownAgent.ts")).startOwnAgent(next, usersEnvironment(ctx), warn)
      })
      .catch(warn))
  ctx.effect(() => async () => void (await setOwnAgent()))

  // Between two calls nothing else would end a grant or a background script, or let go of a held key.
  const abandon = (sessionId: string) => void runtime?.then((started) => started.abandon(sessionId)).catch(warn)
  ctx.on("agent/disposed", ({ agent }) => abandon(agent.id))
  ctx.on("session/event", ({ id }, event) => {
    if (event.type === "turn/end" && ["aborted", "error"].includes(event.data.reason.kind)) abandon(id)
  })

  const load: ToolLoader["Service"]["load"] = Effect.fnUntraced(function* (toolsets) {
    const offered = registry.offer(definitionsOf(toolsets), (yield* DshCall)?.agent)
    return offered instanceof Error ? yield* offered : offered
  })

  /** A resumed conversation, or one that outlived a reload, still calls the tools of its last request. */
  const restore = (agent: Agent) => {
    try {
      registry.offer(definitionsOf(toolsetsInUse(config, agent.session)), agent)
    } catch (error) {
      warn(error)
    }
  }

  const configure = (next: unknown) => {
    if (isDeepStrictEqual(next, written)) return
    written = next as ConfigInput
    config = Result.getOrElse(decodeConfig(written, usersEnvironment(ctx)), (error) => {
      warn(error)
      return Result.getOrThrow(decodeConfig({}))
    })
    void stopRuntime()
    void setOwnAgent(config)
    registry.withdraw()
    const offered = registry.offer([
      definitionOf(pcControl),
      ...definitionsOf(config.lazyToolLoading ? [] : config.toolsets),
    ])
    if (offered instanceof Error) warn(offered)
    ctx.get("agents")?.list().forEach(restore)
  }

  configure(ofProfile ?? {})
  followSettings(ctx, ofProfile, configure, warn)
  offerSkills(ctx)
  ctx.on("agent/created", ({ agent }) => restore(agent))
}
