import type { Context } from "@deepseek-ai/cordis"
import type { Agent } from "@deepseek-ai/dsh-agent"
import type { ToolDefinition } from "@deepseek-ai/dsh-tools"
import { ToolNameTaken } from "../../domain/errors.ts"

/** Which of our tools each agent has. Everything it registers goes when the plugin unloads. */
export const makeRegistry = (ctx: Context) => {
  const ours = new WeakSet<ToolDefinition>()
  const disposers = new Map<Agent | undefined, Array<() => unknown>>()

  const release = (owner: Agent | undefined) => {
    for (const dispose of disposers.get(owner) ?? []) dispose()
    disposers.delete(owner)
  }
  ctx.effect(() => () => disposers.forEach((_, owner) => release(owner)))
  ctx.on("agent/disposed", ({ agent }) => release(agent))

  const isOurs = (name: string, owner?: Agent) => {
    const present = ctx.tools.get(name, owner)
    return present !== undefined && ours.has(present)
  }

  /** Offers the tools to one agent, or to all without one. Offers none if a name is taken. */
  const offer = (definitions: ReadonlyArray<ToolDefinition>, agent?: Agent) => {
    const owner = agent?.ctx ? agent : undefined
    // A tool that all have but this agent cannot see was withheld from it. Its own copy would get round that.
    const wanted = definitions.filter(({ name }) => !isOurs(name) || ctx.tools.get(name, owner) !== undefined)
    const missing = wanted.filter(({ name }) => !isOurs(name, owner))
    const taken = missing.find(({ name }) => ctx.tools.get(name, owner))
    if (taken) return new ToolNameTaken({ tool: taken.name })
    for (const definition of missing) {
      ours.add(definition)
      disposers.set(owner, [...(disposers.get(owner) ?? []), (owner?.ctx ?? ctx).tools.register(definition)])
    }
    return { alreadyLoaded: missing.length === 0, tools: wanted.map(({ name }) => name) }
  }
  return { offer }
}
