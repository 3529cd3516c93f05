/** Keeps one Vimina process: started on first use, checked by a handshake, started again after its end. */
import { mkdir } from "node:fs/promises"
import { join } from "node:path"
import * as Clock from "effect/Clock"
import * as Duration from "effect/Duration"
import * as Effect from "effect/Effect"
import * as Option from "effect/Option"
import * as RcRef from "effect/RcRef"
import * as Semaphore from "effect/Semaphore"
import { cleanLabel } from "../../../domain/desktop/labels.ts"
import { ViminaCannotServe, ViminaLost, ViminaStartRefused } from "../../../domain/vimina/errors.ts"
import { Settings } from "../../../services/Settings.ts"
import { type RunningVimina, ViminaProcess } from "../../../services/vimina/ViminaProcess.ts"

/** Each try opens Vimina's window, and a silent one its port. An early exit may only mean that another Vimina is open. */
const REMEMBER_MS = { silent: 600_000, exited: 30_000 }

/** Ends the process when it is late or the caller leaves, since nothing else withdraws a request. */
export const requestWithin = (running: RunningVimina, method: string, params: object, timeoutMs: number) => {
  const lost = (reason: "timeout" | "exited") =>
    Effect.flatMap(running.ended, ({ how, lastOutput }) => {
      const what = reason === "timeout" ? `was ended after ${timeoutMs} ms without an answer` : how
      const said = lastOutput.trim() && ` (its last other output: ${JSON.stringify(cleanLabel(lastOutput, 400))})`
      return Effect.fail(new ViminaLost({ reason, detail: `${what} during ${method}${said}` }))
    })
  return Effect.raceFirst(running.request(method, params), lost("exited")).pipe(
    Effect.timeoutOrElse({ duration: timeoutMs, orElse: () => Effect.andThen(running.kill, lost("timeout")) }),
    Effect.onError(() => running.kill),
  )
}

export const makeConnection = Effect.fnUntraced(function* (onLost: () => Effect.Effect<void>) {
  const { config, home } = yield* Settings
  const vimina = yield* ViminaProcess
  const scope = yield* Effect.scope
  /** Vimina's working directory, so that a relative file name lands in a folder of ours. */
  const folder = join(home, "vimina")
  const oneAtATime = Semaphore.makeUnsafe(1)
  let latest: RunningVimina | undefined
  let refusal: { readonly build: string; readonly until: number; readonly error: ViminaCannotServe } | undefined

  const start = Effect.gen(function* () {
    const { path, build } = yield* vimina.find
    const now = yield* Clock.currentTimeMillis
    if (refusal?.build === build && now < refusal.until) return yield* refusal.error
    yield* Effect.tryPromise({
      try: () => mkdir(folder, { recursive: true, mode: 0o700 }),
      catch: (cause) => new ViminaStartRefused({ path, reason: String(cause) }),
    })
    const running = (latest = yield* vimina.start({ path, build }, folder))
    yield* Effect.mapError(requestWithin(running, "info", {}, config.vimina.startTimeoutMs), (lost) => {
      const reason = lost.reason === "timeout" ? "silent" : "exited"
      refusal = { build, until: now + REMEMBER_MS[reason], error: new ViminaCannotServe({ path, reason }) }
      return refusal.error
    })
    yield* Effect.forkIn(Effect.andThen(running.ended, onLost), scope)
    return running
  })
  const kept = yield* RcRef.make({ acquire: start, idleTimeToLive: Duration.infinity })

  return {
    folder,
    /** Runs `use` with no other request in between. Time spent waiting for that turn counts against no deadline. */
    exclusively: <A, E>(use: (running: RunningVimina) => Effect.Effect<A, E>) =>
      Effect.suspend(() => (latest?.isAlive() ? Effect.void : RcRef.invalidate(kept))).pipe(
        Effect.andThen(RcRef.get(kept)),
        Effect.flatMap(use),
        Effect.scoped,
        oneAtATime.withPermits(1),
      ),
    /** Ends the process in good order, and with it its variables and labels. */
    restart: oneAtATime.withPermit(RcRef.invalidate(kept)),
    /** Ends the process if a request is under way. */
    interrupt: Effect.flatMap(oneAtATime.withPermitsIfAvailable(1)(Effect.void), (free) =>
      Option.isNone(free) && latest ? latest.kill : Effect.void,
    ),
  }
})
