/** The Vimina process as a resource: started on first use, checked by a handshake, restarted after its end, ended with the scope. */
import { mkdirSync, statSync } from "node:fs"
import { join } from "node:path"
import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import * as Semaphore from "effect/Semaphore"
import { ViminaCannotServe, ViminaLost, ViminaStartRefused } from "../../../domain/vimina/errors.ts"
import { Settings } from "../../../services/Settings.ts"
import { Child } from "./Child.ts"
import { childEnvironment, findProgram } from "./findProgram.ts"

/** Each try opens Vimina's window, and a silent one its port. An early exit may only mean that another Vimina is open. */
const REMEMBER_MS = { silent: 600_000, exited: 30_000 }

export const makeConnection = Effect.fnUntraced(function* (onLost: () => Effect.Effect<void>) {
  const {
    config: { vimina },
    env,
    home,
  } = yield* Settings
  const scope = yield* Effect.scope
  /** Vimina's working directory, so that a relative file name lands in a folder of ours. */
  const folder = join(home, "vimina")
  const oneAtATime = Semaphore.makeUnsafe(1)
  let current: Child | undefined
  let refusal: { readonly build: string; readonly until: number; readonly error: ViminaCannotServe } | undefined
  let closed = false

  const start = Effect.gen(function* () {
    if (closed) return yield* new ViminaLost({ reason: "unloaded", detail: "nothing was sent to Vimina" })
    const path = yield* Effect.fromResult(findProgram(vimina.exePath, env))
    const build = yield* Effect.try({
      try: () => {
        mkdirSync(folder, { recursive: true, mode: 0o700 })
        return `${path} ${statSync(path).mtimeMs}`
      },
      catch: (cause) => new ViminaStartRefused({ path, reason: String(cause) }),
    })
    const now = yield* Clock.currentTimeMillis
    if (refusal?.build === build && now < refusal.until) return yield* refusal.error

    const child = yield* Effect.acquireUseRelease(
      Effect.tap(Child.start({ path, cwd: folder, env: childEnvironment(env) }), (started) =>
        Effect.sync(() => (current = started)),
      ),
      (started) => Effect.as(started.request("info", {}, vimina.startTimeoutMs), started),
      (started, exit) => (exit._tag === "Failure" ? started.kill("was ended") : Effect.void),
    ).pipe(
      Effect.catchTag("ViminaLost", (lost) => {
        const reason = lost.reason === "timeout" ? "silent" : "exited"
        refusal = { build, until: now + REMEMBER_MS[reason], error: new ViminaCannotServe({ path, reason }) }
        return Effect.fail(refusal.error)
      }),
    )
    yield* Effect.forkIn(Effect.andThen(child.awaitEnd, onLost), scope)
    return child
  })

  const running = Effect.suspend(() => (current?.alive && !closed ? Effect.succeed(current) : start))
  const quit = Effect.suspend(() => current?.quit() ?? Effect.void)

  yield* Effect.addFinalizer(() =>
    Effect.andThen(
      Effect.sync(() => (closed = true)),
      quit,
    ),
  )

  return {
    folder,
    /** Runs `use` with no other request in between. Time spent waiting for that turn counts against no deadline. */
    exclusively: <A, E>(use: (child: Child) => Effect.Effect<A, E>) =>
      oneAtATime.withPermit(Effect.flatMap(running, use)),
    /** Ends the process in good order, and with it its variables and labels. */
    restart: oneAtATime.withPermit(quit),
    /** Ends the process if a request is under way. */
    interrupt: Effect.flatMap(oneAtATime.withPermitsIfAvailable(1)(Effect.void), (free) =>
      free._tag === "None" && current ? current.kill("was ended") : Effect.void,
    ),
  }
})
export type Connection = Effect.Success<ReturnType<typeof makeConnection>>
