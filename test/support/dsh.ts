import { Context } from "@deepseek-ai/cordis"
import Sessions from "@deepseek-ai/dsh-session"
import SystemPrompt from "@deepseek-ai/dsh-system-prompt"
import Tools from "@deepseek-ai/dsh-tools"
import Approval from "@deepseek-ai/dsh-user-approval"
import * as farhand from "../../src/programs/dsh/plugin.ts"

/**
 * DSH's real tool registry and approval service in this process, with the plugin applied and `home` as its
 * state folder. `answer` plays the user; `services` stand in for DSH services that have no in-process form.
 */
export const startDshRegistry = async ({
  home,
  config = {},
  answer = () => "allowed-once",
  services = {},
  plugin: module = farhand,
}) => {
  const outerHome = process.env.FARHAND_HOME
  process.env.FARHAND_HOME = home
  const ctx = new Context()
  await ctx.plugin(Sessions)
  await ctx.plugin(SystemPrompt, {})
  await ctx.plugin(Tools, {})
  await ctx.plugin(Approval, {})
  for (const [name, service] of Object.entries(services)) ctx.provide(name, service)
  const plugin = await ctx.plugin(module, config)

  const questions = []
  ctx.on("approval/request", async (request) => {
    questions.push(request.reason)
    return answer(request)
  })

  const newAgent = () => {
    const session = ctx.sessions.create()
    session.append("turn/start", { turn: 1 })
    return { id: session.id, session, options: { provider: "test", model: "test" } }
  }
  const firstAgent = newAgent()
  let calls = 0

  /** Resolves to DSH's `{ isError, value, content }`, plus `text`: what the model reads. */
  const call = async (name, input = {}, { agent = firstAgent, signal = new AbortController().signal } = {}) => {
    const result = await ctx.tools.execute({ callId: `call-${++calls}`, name, arguments: input, agent, signal })
    return { ...result, text: result.content.map((block) => block.text ?? "").join("") }
  }

  const stop = async () => {
    await plugin.dispose()
    if (outerHome === undefined) delete process.env.FARHAND_HOME
    else process.env.FARHAND_HOME = outerHome
  }
  return { ctx, call, questions, newAgent, stop }
}
