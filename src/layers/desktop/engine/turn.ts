import * as Effect from "effect/Effect"
import * as Semaphore from "effect/Semaphore"
import type { Turn } from "../../../services/desktop/Desktop.ts"
import { lettingGo } from "./requests.ts"

/** Well within the 8 seconds for which a driver keeps a turn. */
const RENEW_MS = 3000

/** Never ends. */
export const renewing = (renew: Effect.Effect<unknown, unknown>): Effect.Effect<never> =>
  Effect.forever(Effect.delay(Effect.ignore(renew), RENEW_MS))

/** `request` asks a driver to keep the turn, or to give it up. */
export const makeTurn = <E>(request: (keep: boolean) => Effect.Effect<unknown, E>): Turn<E> => {
  const inOrder = Semaphore.makeUnsafe(1)
  let isWanted = false
  let hasEnded = false

  const want = (keep: () => boolean) =>
    inOrder.withPermit(
      Effect.suspend(() => {
        const wasWanted = isWanted
        isWanted = keep()
        if (isWanted) return Effect.asVoid(request(true))
        return wasWanted ? Effect.asVoid(lettingGo(request(false))) : Effect.void
      }),
    )

  const take = want(() => !hasEnded)
  const giveUp = Effect.ignore(want(() => false))
  const renew = renewing(want(() => isWanted))
  const end = Effect.suspend(() => ((hasEnded = true), giveUp))
  return { take, giveUp, during: (work) => Effect.ensuring(Effect.andThen(take, Effect.raceFirst(work, renew)), end) }
}
