// A DSH plugin that replaces the headless runner, which cannot resume a conversation.
export const name = "rig-resume"
export const inject = ["agentDefaultModel", "agents"]

const resume = async (ctx, resumeSessionId) => {
  await ctx.get("loader").await()
  const { provider, model } = ctx.agentDefaultModel.currentSelection()
  const { agent } = await ctx.agents.resume({ resumeSessionId, agentOptions: { provider, model } })
  agent.followup({
    id: crypto.randomUUID(),
    role: "user",
    content: [{ type: "text", text: "Go on." }],
    source: { kind: "user" },
  })
  await agent.whenIdle()
  ctx.get("appExit")(0)
}

export const apply = (ctx, { sessionId }) => void resume(ctx, sessionId)
