import { join } from "node:path"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import * as Option from "effect/Option"
import { Unsupported } from "../../domain/desktop/errors.ts"
import { Desktop } from "../../services/desktop/Desktop.ts"
import { Settings } from "../../services/Settings.ts"
import { Vimina } from "../../services/vimina/Vimina.ts"
import { ViminaProcess } from "../../services/vimina/ViminaProcess.ts"
import { ApprovalWaitsLive, ApprovalWaitsOnDisk } from "../ApprovalWaitsLive.ts"
import { type ConversationStore, storeInMemory, storeOnDisk } from "../conversationStore.ts"
import { providedOr } from "../providedOr.ts"
import { makeBuiltinEngine } from "./builtin/builtinEngine.ts"
import { type StoredLabels, labelsFormat, labelsIn, noLabels } from "./Labels.ts"
import { makeVimina } from "./makeVimina.ts"
import { makeProcessEngine } from "./process/processEngine.ts"
import { processHost } from "./process/session.ts"
import { ViminaProcessLive } from "./ViminaProcessLive.ts"

const onlyLocal = new Unsupported({
  detail:
    "Vimina.exe drives only the machine that it runs on. Leave out host, or set vimina.engine to auto or builtin.",
})

/** `engine` overrides `vimina.engine`. */
export const viminaWith = Effect.fnUntraced(function* (store: ConversationStore<StoredLabels>, engine?: "builtin") {
  const {
    config: { vimina },
    env,
  } = yield* Settings
  const desktop = yield* Desktop
  const labels = labelsIn(store)
  const builtin = yield* makeBuiltinEngine(labels)
  const external = yield* Effect.provideContext(
    makeProcessEngine,
    yield* Layer.build(providedOr(ViminaProcess, ViminaProcessLive)),
  )
  const chosen = engine ?? vimina.engine
  const hasProgram =
    Boolean(vimina.exePath?.trim() || env.VIMINA_EXE?.trim()) ||
    Option.isSome(yield* Effect.serviceOption(ViminaProcess))
  const prefersProcess = chosen === "process" || (chosen === "auto" && hasProgram)
  return yield* makeVimina(
    {
      all: [builtin, external],
      to: ({ host }) => {
        if (prefersProcess && (host === undefined || host === processHost.name))
          return { engine: external, host: Effect.succeed(processHost) }
        return chosen === "process"
          ? { engine: external, host: Effect.fail(onlyLocal) }
          : { engine: builtin, host: desktop.resolve({ host }) }
      },
      of: ({ host }) => (host.id === processHost.id ? external : builtin),
    },
    labels,
  )
})

/** Picks the engine by `vimina.engine`. Under `auto`, a named remote machine always gets the builtin one. */
export const ViminaLive = Layer.merge(
  Layer.effect(
    Vimina,
    Effect.suspend(() => viminaWith(storeInMemory(noLabels))),
  ),
  ApprovalWaitsLive,
)

const endsWithCall = new Unsupported({
  detail:
    "Nothing was done: a held key or button and a background script would end with this call. Put the steps in one script, and wait for it.",
})

/** For a process that makes one call. Labels wait in `labels/` under the state folder, so that the next can click them. */
export const ViminaOnDisk = Layer.effect(
  Vimina,
  Effect.gen(function* () {
    const vimina = yield* viminaWith(storeOnDisk(join((yield* Settings).home, "labels"), labelsFormat))
    return Vimina.of({
      ...vimina,
      prepare: (on, action) =>
        action.kind === "keyDown" || action.kind === "mouseDown"
          ? Effect.fail(endsWithCall)
          : vimina.prepare(on, action),
      prepareScript: (input) => (input.background ? Effect.fail(endsWithCall) : vimina.prepareScript(input)),
    })
  }),
).pipe(Layer.merge(ApprovalWaitsOnDisk))
