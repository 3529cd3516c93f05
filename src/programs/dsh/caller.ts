import type { Context } from "@deepseek-ai/cordis"
import type { ToolRunContext } from "@deepseek-ai/dsh-tools"
import * as Effect from "effect/Effect"
import type { CallerShape } from "../../services/Caller.ts"

interface SandboxPolicy {
  resolve(request: { session?: unknown }): { readonly mode: string; readonly workspaceRoot?: string }
}

export const conversationOf = (sessionId = ""): string => `dsh:${sessionId}`

export const callerOf = (ctx: Context, { agent }: ToolRunContext): CallerShape => {
  // DSH leaves its access mode for plugin tools to apply themselves.
  const policy: SandboxPolicy | undefined = ctx.get("sandboxPolicy")
  const access = policy?.resolve(agent ? { session: agent.session } : {})
  return {
    conversation: conversationOf(agent?.id),
    readOnly: access?.mode === "read-only",
    workspace: access?.workspaceRoot ?? agent?.session.header.cwd,
    seesEarlierResults: true,
    progress: () => Effect.void,
  }
}
