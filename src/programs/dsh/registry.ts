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

  /** Offers the tools to one agent, or to all without one. Offers none if a name is taken. */
  const offer = (definitions: ReadonlyArray<ToolDefinition>, agent?: Agent): ToolNameTaken | { readonly added: number } => {
    const owner = agent?.ctx ? agent : undefined
    const missing = definitions.filter((definition) => {
      const present = ctx.tools.get(definition.name, owner)
      return present === undefined || !ours.has(present)
    })
    const taken = missing.find((definition) => ctx.tools.get(definition.name, owner))
    if (taken) return new ToolNameTaken({ tool: taken.name })
    for (const definition of missing) {
      ours.add(definition)
      disposers.set(owner, [...(disposers.get(owner) ?? []), (owner?.ctx ?? ctx).tools.register(definition)])
    }
    return { added: missing.length }
  }
  return { offer }
}
