import type { Context } from "@deepseek-ai/cordis"
import type { Agent } from "@deepseek-ai/dsh-agent"
import type { ToolDefinition } from "@deepseek-ai/dsh-tools"
import { ToolNameTaken } from "../../domain/errors.ts"

/** Which of our tools each agent has. Everything it registers goes when the plugin unloads. */
export const makeRegistry = (ctx: Context) => {
  // Our own record, because in Code Mode DSH may show an agent no tool but `run_code`.
  const disposers = new Map<Agent | undefined, Map<string, () => unknown>>()

  const release = (owner: Agent | undefined) => {
    for (const dispose of disposers.get(owner)?.values() ?? []) dispose()
    disposers.delete(owner)
  }
  const withdraw = () => disposers.forEach((_, owner) => release(owner))
  ctx.effect(() => withdraw)
  ctx.on("agent/disposed", ({ agent }) => release(agent))

  const has = (owner: Agent | undefined, name: string) => disposers.get(owner)?.has(name) ?? false

  /** Offers the tools to one agent, or to all without one. Offers none if a name is taken. */
  const offer = (definitions: ReadonlyArray<ToolDefinition>, agent?: Agent) => {
    const owner = agent?.ctx ? agent : undefined
    // A tool that all have but this agent cannot see was withheld from it. Its own copy would get round that.
    const wanted = definitions.filter(({ name }) => !has(undefined, name) || ctx.tools.get(name, owner) !== undefined)
    const missing = wanted.filter(({ name }) => !has(undefined, name) && !has(owner, name))
    const taken = missing.find(({ name }) => ctx.tools.get(name, owner))
    if (taken) return new ToolNameTaken({ tool: taken.name })
    const registered = disposers.get(owner) ?? new Map<string, () => unknown>()
    disposers.set(owner, registered)
    for (const definition of missing) registered.set(definition.name, (owner?.ctx ?? ctx).tools.register(definition))
    return { alreadyLoaded: missing.length === 0, tools: wanted.map(({ name }) => name) }
  }
  return { offer, withdraw }
}
