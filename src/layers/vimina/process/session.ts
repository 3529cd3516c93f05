/** Typed requests to Vimina.exe, and the keys and buttons that they left down. Ending the process releases none of those. */
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import * as Semaphore from "effect/Semaphore"
import { InputBlocked, Unsupported } from "../../../domain/desktop/errors.ts"
import type { Host } from "../../../domain/desktop/Host.ts"
import { cleanLabel } from "../../../domain/desktop/labels.ts"
import { ScriptRunning, ViminaFailed, type ViminaLost } from "../../../domain/vimina/errors.ts"
import { Position, failureOf } from "../../../domain/vimina/wire.ts"
import { Caller } from "../../../services/Caller.ts"
import { Settings } from "../../../services/Settings.ts"
import type { RunningVimina } from "../../../services/vimina/ViminaProcess.ts"
import { makeConnection, requestWithin } from "./connection.ts"

export const processHost: Host = { id: "vimina.exe", label: "this computer", name: "local" }

export const noNamedSecrets = new Unsupported({
  detail: "Vimina.exe tells neither the program nor the field that a secret would go to. Set vimina.engine: builtin.",
})

/** The holder of what a script leaves down. */
export const SCRIPT = "script"
const RELEASE_MS = 5000

export type Holdable = { readonly key: string } | { readonly button: string }

export type Call = <A>(
  method: string,
  params: object,
  result: Schema.Codec<A, unknown>,
) => Effect.Effect<A, ViminaLost | ViminaFailed>

const caller = (running: RunningVimina, timeoutMs: number): Call =>
  Effect.fnUntraced(function* (method, params, result) {
    const reply = yield* requestWithin(running, method, params, timeoutMs)
    const failed = (detail: string) => new ViminaFailed({ method, detail: cleanLabel(detail, 500) })
    const failure = failureOf(reply)
    if (failure !== undefined) return yield* failed(failure)
    const decoded = Schema.decodeUnknownEffect(result)(reply.result ?? {})
    return yield* Effect.mapError(decoded, ({ message }) => failed(`an unexpected reply: ${message}`))
  })

export const makeSession = Effect.gen(function* () {
  const { timeoutMs } = (yield* Settings).config.vimina
  const held = new Map<string, { readonly what: Holdable; readonly holder: string }>()
  const releasing = Semaphore.makeUnsafe(1)
  const state = { scriptIsRunning: false }

  const letGo = (call: Call, what: Holdable) =>
    "key" in what
      ? call("keyUp", { keys: what.key }, Schema.Unknown)
      : Effect.flatMap(call("getMousePos", {}, Position), (at) => call("mouseUp", { ...at, ...what }, Schema.Unknown))

  /** Each is tried once, so that a build which crashes on a release is not restarted without end. */
  const release = (holder?: string): Effect.Effect<void> =>
    releasing
      .withPermit(
        Effect.suspend(() => {
          const mine = [...held].filter(([, entry]) => holder === undefined || entry.holder === holder)
          for (const [name] of mine) held.delete(name)
          return Effect.forEach(
            mine,
            ([, { what }]) =>
              Effect.ignore(
                connection.exclusively((running) => letGo(caller(running, Math.min(timeoutMs, RELEASE_MS)), what)),
              ),
            { discard: true },
          )
        }),
      )
      .pipe(Effect.uninterruptible)

  const connection = yield* makeConnection(() => (state.scriptIsRunning ? Effect.void : release()))
  yield* Effect.addFinalizer(() => Effect.andThen(connection.interrupt, release()))

  return {
    connection,
    state,
    release,
    hold: (what: Holdable, holder: string) => void held.set(JSON.stringify(what), { what, holder }),
    /** Makes what `holder` holds the running script's, to be released at its end. */
    handOver: (holder: string) =>
      held.forEach((entry, name) => entry.holder === holder && held.set(name, { ...entry, holder: SCRIPT })),
    /** Input would combine with what another conversation holds down. */
    requireOwnDevices: Effect.flatMap(Caller, ({ conversation }) =>
      [...held.values()].some(({ holder }) => holder !== conversation && holder !== SCRIPT)
        ? Effect.fail(
            new InputBlocked({ reason: "busy", detail: "another conversation is holding a key or button down" }),
          )
        : Effect.void,
    ),
    forget: (what: Holdable) => void held.delete(JSON.stringify(what)),
    /** Refuses at once while a script blocks the process. */
    exclusively: <A, E>(use: (call: Call) => Effect.Effect<A, E>) =>
      Effect.gen(function* () {
        if (state.scriptIsRunning) return yield* new ScriptRunning({ machine: processHost.label })
        return yield* connection.exclusively((running) => use(caller(running, timeoutMs)))
      }),
  }
})
export type Session = Effect.Success<typeof makeSession>
