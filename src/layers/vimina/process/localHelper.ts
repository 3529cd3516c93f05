/** What Farhand's own helper can add when it runs on the desktop that Vimina.exe drives. The engine works without it. */
import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import type { Host } from "../../../domain/desktop/Host.ts"
import { Caller } from "../../../services/Caller.ts"
import { Desktop } from "../../../services/desktop/Desktop.ts"
import { makeTurn } from "../../desktop/engine/turn.ts"
import { windowRef } from "../builtin/windows.ts"
import { noTurn } from "../ScriptRun.ts"

/** A helper that cannot start takes seconds to say so. */
const RETRY_MS = 600_000

export const makeLocalHelper = Effect.gen(function* () {
  const desktop = yield* Desktop
  let retryAt = 0

  const ifThere = Effect.fnUntraced(function* <A, E>(use: (host: Host) => Effect.Effect<A, E>) {
    const now = yield* Clock.currentTimeMillis
    const local = (yield* desktop.hosts).find(({ kind }) => kind === "local")
    if (local === undefined || now < retryAt) return undefined
    const host = yield* desktop.resolve({ host: local.name }).pipe(
      Effect.tap((found) => desktop.request(found, "ping", {})),
      Effect.orElseSucceed(() => void (retryAt = now + RETRY_MS)),
    )
    return host && (yield* use(host))
  })

  return {
    /** `undefined` when it cannot tell. */
    mayFocusPassword: (title: string) =>
      ifThere((host) =>
        desktop.request(host, "window", { window: windowRef(title) }).pipe(
          Effect.flatMap(({ result }) => desktop.focusIn(host, result)),
          Effect.map(({ mayBePassword }) => mayBePassword),
          Effect.orElseSucceed(() => undefined),
        ),
      ),
    /** Only another conversation's turn holds an action back. A helper that fails does not. */
    turn: Effect.gen(function* () {
      const { conversation } = yield* Caller
      const { take, giveUp } = (yield* ifThere((host) => desktop.turn(host, conversation))) ?? noTurn
      const tryToTake = Effect.catch(take, (error) =>
        error._tag === "InputBlocked" ? Effect.fail(error) : Effect.void,
      )
      return makeTurn((keep) => (keep ? tryToTake : giveUp))
    }),
  }
})
export type LocalHelper = Effect.Success<typeof makeLocalHelper>
