import type { Context } from "@deepseek-ai/cordis"
import * as Effect from "effect/Effect"
import * as Exit from "effect/Exit"
import * as Layer from "effect/Layer"
import * as ManagedRuntime from "effect/ManagedRuntime"
import type { ConfigInput } from "../../domain/config/Config.ts"
import { SettingsLive } from "../../layers/SettingsLive.ts"
import { Caller } from "../../services/Caller.ts"
import { ToolLoader } from "../../services/ToolLoader.ts"
import { Vimina } from "../../services/vimina/Vimina.ts"
import type { ToolServices } from "../../tools/catalog.ts"
import { failureText } from "../failureText.ts"
import { ToolsetsLive } from "../live.ts"
import { ApprovalDsh } from "./ApprovalDsh.ts"
import { AttachmentsDsh } from "./AttachmentsDsh.ts"
import { callerOf, conversationOf } from "./caller.ts"
import type { Execute } from "./definition.ts"
import { DshCall } from "./DshCall.ts"
import { CredentialStoreDsh, usersEnvironment } from "./environment.ts"

export const makeRuntime = (ctx: Context, config: ConfigInput, loader: ToolLoader["Service"]) => {
  const runtime = ManagedRuntime.make(
    ToolsetsLive.pipe(
      Layer.provideMerge(Layer.mergeAll(ApprovalDsh(ctx), AttachmentsDsh(ctx), Layer.succeed(ToolLoader, loader))),
      Layer.provideMerge(SettingsLive(config, usersEnvironment(ctx))),
      Layer.provide(CredentialStoreDsh(ctx)),
    ),
  )

  const execute: Execute<ToolServices | ToolLoader> = async (tool, input, call) => {
    // An aborted signal does not stop an Effect's synchronous start.
    call.signal.throwIfAborted()
    const program = tool
      .run(input)
      .pipe(Effect.provideService(Caller, callerOf(ctx, call)), Effect.provideService(DshCall, call))
    const exit = await runtime.runPromiseExit(program, { signal: call.signal })
    if (Exit.isFailure(exit)) throw new Error(failureText(exit.cause))
    return exit.value
  }

  /** Stops the conversation's scripts and releases its keys. */
  const abandon = (sessionId: string) =>
    Vimina.use((vimina) => Effect.andThen(vimina.stopScript({}), vimina.releaseHeld)).pipe(
      Effect.updateService(Caller, (caller) => ({ ...caller, conversation: conversationOf(sessionId) })),
      runtime.runPromiseExit,
    )

  return { execute, abandon, dispose: () => runtime.dispose() }
}
