/** Scripts on Vimina's own engine, which takes no other request meanwhile. Only ending the process stops one. */
import * as Effect from "effect/Effect"
import * as Option from "effect/Option"
import * as Schema from "effect/Schema"
import { Unsupported } from "../../../domain/desktop/errors.ts"
import { cleanLabel } from "../../../domain/desktop/labels.ts"
import { restoreSecrets } from "../../../domain/secrets/restore.ts"
import { isElementAction } from "../../../domain/vimina/vma/actions.ts"
import { givenTo } from "../../../domain/vimina/vma/parameters.ts"
import { parseScript } from "../../../domain/vimina/vma/parse.ts"
import { unconfinedScreenshot } from "../../../domain/vimina/vma/screenshotNames.ts"
import { type Value, preview } from "../../../domain/vimina/vma/values.ts"
import { ScriptResult, failureOf } from "../../../domain/vimina/wire.ts"
import { Caller } from "../../../services/Caller.ts"
import { Watchers } from "../../../services/desktop/Watchers.ts"
import type { Engine } from "../Engine.ts"
import type { ScriptRun } from "../ScriptRun.ts"
import { requestWithin } from "./connection.ts"
import type { LocalHelper } from "./localHelper.ts"
import { type Holdable, SCRIPT, type Session, noNamedSecrets, processHost } from "./session.ts"

const BLIND =
  "Vimina.exe cannot pause a script, and tells its line, log and variables only at its end. vimina_vmaStop ends it."

const onlyBuiltin = new Unsupported({
  detail: "Vimina.exe has neither param nor the built-ins of recorded scripts. Set vimina.engine: builtin.",
})

const decodeResult = Schema.decodeUnknownOption(ScriptResult)

/** What a script may have down. A key may come from a variable, so any key-down counts for the modifiers too. */
const mayHold = (script: string, wasCutShort: boolean): Array<Holdable> => {
  const named = [...script.matchAll(/key ?down[ \t("']{1,8}(\w{1,12})/gi)].map(([, key = ""]) => key)
  const modifiers = named.length > 0 || (wasCutShort && /key/i.test(script)) ? ["Shift", "Ctrl", "Alt", "Win"] : []
  const keys = [...new Set([...named.slice(0, 50), ...modifiers])].map((key) => ({ key }))
  return wasCutShort && /drag|click/i.test(script) ? [...keys, { button: "left" }] : keys
}

export const scriptingWith = (session: Session, helper: LocalHelper): Engine["prepareScript"] => {
  const { connection, state, hold, release, requireOwnDevices } = session
  let variablesOwner: string | undefined

  const send = Effect.fnUntraced(function* (script: string, run: ScriptRun) {
    const { conversation } = yield* Caller
    // Vimina has one set of variables, so another conversation's go with a restart.
    if (variablesOwner !== undefined && variablesOwner !== conversation) yield* connection.restart
    variablesOwner = conversation
    const reply = yield* connection.exclusively((running) =>
      Effect.onExit(requestWithin(running, "runVma", { script }, Number.POSITIVE_INFINITY), (exit) =>
        Effect.sync(() => mayHold(script, exit._tag === "Failure").forEach((what) => hold(what, SCRIPT))),
      ),
    )
    const { linesExecuted, log, variables } = Option.getOrElse(
      decodeResult(reply.result),
      (): typeof ScriptResult.Type => ({}),
    )
    const shown = preview(new Map(Object.entries(variables ?? {}) as Array<[string, Value]>))
    run.progress = () => ({ linesExecuted: linesExecuted ?? 0, warnings: [] })
    run.variables = () => shown
    for (const line of log ?? []) yield* run.log(typeof line === "string" ? line : JSON.stringify(line))
    return failureOf(reply)
  })

  const execute = (script: string, run: ScriptRun) =>
    Effect.acquireUseRelease(
      Effect.sync(() => (state.scriptIsRunning = true)),
      () =>
        Effect.matchEffect(send(script, run), {
          onFailure: ({ message }) => run.fail(message),
          onSuccess: (failure) =>
            failure === undefined
              ? Effect.void
              : run.fail(`Vimina reports: ${JSON.stringify(cleanLabel(failure, 500))}.`),
        }),
      (_, exit) => {
        state.scriptIsRunning = false
        return exit._tag === "Failure" ? release() : release(SCRIPT)
      },
    )

  return Effect.fnUntraced(function* (resolveHost, script, variables) {
    const program = yield* Effect.fromResult(parseScript(script))
    const unconfined = unconfinedScreenshot(script)
    if (unconfined) return yield* unconfined
    if (program.secrets.size > 0) return yield* noNamedSecrets
    if (program.parameters.size > 0 || [...program.actions].some(isElementAction)) return yield* onlyBuiltin
    yield* Effect.fromResult(givenTo(program.parameters, variables))
    yield* Effect.fromResult(restoreSecrets(script, ""))
    yield* resolveHost
    // A build that cannot serve is reported before the person is asked to read a script.
    if (!state.scriptIsRunning) yield* connection.exclusively(() => Effect.void)
    return {
      host: processHost,
      totalLines: program.totalLines,
      canPause: false,
      acts: true,
      turn: yield* helper.turn,
      remark: " in Vimina.exe, which cannot pause it and can use the real mouse and keyboard in any window",
      wayBack: Effect.succeed(Effect.void),
      execute: (run) => {
        for (const warning of program.warnings) run.warn(warning)
        run.progress = () => ({ linesExecuted: 0, warnings: run.active ? [BLIND] : [] })
        const mayStart = Effect.flatMap(Watchers, (watchers) => watchers.refuseIfStopped(processHost))
        return Effect.andThen(
          Effect.catch(Effect.andThen(mayStart, requireOwnDevices), ({ message }) => run.fail(message)),
          execute(script, run),
        )
      },
    }
  })
}
