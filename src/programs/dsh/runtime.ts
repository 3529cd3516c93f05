import type { Context } from "@deepseek-ai/cordis"
import type { ToolRunContext } from "@deepseek-ai/dsh-tools"
import * as Effect from "effect/Effect"
import * as Exit from "effect/Exit"
import * as Layer from "effect/Layer"
import * as ManagedRuntime from "effect/ManagedRuntime"
import * as Predicate from "effect/Predicate"
import type { ConfigInput } from "../../domain/config/Config.ts"
import { SettingsLive } from "../../layers/SettingsLive.ts"
import { Caller } from "../../services/Caller.ts"
import { Grants } from "../../services/desktop/Grants.ts"
import { ToolLoader } from "../../services/ToolLoader.ts"
import { Vimina } from "../../services/vimina/Vimina.ts"
import type { ToolServices } from "../../tools/catalog.ts"
import { w2mRun, w2mWait } from "../../tools/fleet/index.ts"
import type { AnyTool } from "../../tools/Tool.ts"
import { failureText } from "../failureText.ts"
import { ToolsetsLive } from "../live.ts"
import { ApprovalDsh } from "./ApprovalDsh.ts"
import { AttachmentsDsh } from "./AttachmentsDsh.ts"
import { callerOf, conversationOf } from "./caller.ts"
import type { Execute } from "./definition.ts"
import { DshCall } from "./DshCall.ts"
import { CredentialStoreDsh, usersEnvironment } from "./environment.ts"
import { makeRunJobs } from "./runJobs.ts"

export const makeRuntime = (ctx: Context, config: ConfigInput, loader: ToolLoader["Service"]) => {
  const runtime = ManagedRuntime.make(
    ToolsetsLive.pipe(
      Layer.provideMerge(Layer.mergeAll(ApprovalDsh(ctx), AttachmentsDsh(ctx), Layer.succeed(ToolLoader, loader))),
      Layer.provideMerge(SettingsLive(config, usersEnvironment(ctx))),
      Layer.provide(CredentialStoreDsh(ctx)),
    ),
  )

  const run = async (
    tool: AnyTool<ToolServices | ToolLoader>,
    input: unknown,
    call: ToolRunContext,
    signal = call.signal,
  ) => {
    // An aborted signal does not stop an Effect's synchronous start.
    signal.throwIfAborted()
    const program = tool
      .run(input)
      .pipe(Effect.provideService(Caller, callerOf(ctx, call)), Effect.provideService(DshCall, call))
    const exit = await runtime.runPromiseExit(program, { signal })
    if (Exit.isFailure(exit)) throw new Error(failureText(exit.cause))
    return exit.value
  }

  const jobs = makeRunJobs(ctx)
  const execute: Execute<ToolServices | ToolLoader> = async (tool, input, call) => {
    if (tool.name === w2mWait.name && Predicate.hasProperty(input, "task_id"))
      return jobs.waiting(String(input.task_id), () => run(tool, input, call))
    const output = await run(tool, input, call)
    if (tool.name !== w2mRun.name) return output
    return jobs.started(output, call.agent, (signal) =>
      run(w2mWait, { task_id: output.task_id, wait_ms: 600_000 }, call, signal),
    )
  }

  /** Ends the conversation's grants, stops its scripts and releases its keys. */
  const abandon = (sessionId: string) =>
    Effect.flatMap(Grants, ({ end }) => end()).pipe(
      Effect.andThen(Vimina.use((vimina) => Effect.andThen(vimina.stopScript({}), vimina.releaseHeld))),
      Effect.updateService(Caller, (caller) => ({ ...caller, conversation: conversationOf(sessionId) })),
      runtime.runPromiseExit,
    )

  return { execute, abandon, dispose: () => runtime.dispose() }
}
