/** The turn at a desktop, kept between requests so that no other conversation's input comes in between. */
import * as Effect from "effect/Effect"
import * as Semaphore from "effect/Semaphore"
import type { Host } from "../../domain/desktop/Host.ts"
import type { Sender } from "../../domain/desktop/protocol/ops.ts"
import type { Desktop } from "../../services/desktop/Desktop.ts"
import type { InputError } from "../../services/vimina/Vimina.ts"

/** Well within the 8 seconds for which the helper keeps a turn. */
const RENEW_MS = 3000
const LETTING_GO_MS = 3000

/** A lost link must not hold up an error or an unload. The helper then lets go by itself. */
export const lettingGo = <A, E>(request: Effect.Effect<A, E>) =>
  request.pipe(Effect.interruptible, Effect.timeout(LETTING_GO_MS), Effect.option)

export interface Turn<E = InputError> {
  readonly take: Effect.Effect<void, E>
  readonly giveUp: Effect.Effect<void>
  /** Takes it, keeps it while `work` runs, and gives it up for good. */
  readonly during: <A, E2>(work: Effect.Effect<A, E2>) => Effect.Effect<A, E | E2>
}

export const noTurn: Turn<never> = { take: Effect.void, giveUp: Effect.void, during: (work) => work }

export const askForTurn = (request: Desktop["Service"]["request"], host: Host, sender: Sender) => (keep: boolean) =>
  request(host, "turn", { ...sender, keep })

export const makeTurn = <E>(ask: (keep: boolean) => Effect.Effect<unknown, E>): Turn<E> => {
  const inOrder = Semaphore.makeUnsafe(1)
  let isWanted = false
  let hasEnded = false

  const want = (keep: () => boolean) =>
    inOrder.withPermit(
      Effect.suspend(() => {
        const wasWanted = isWanted
        isWanted = keep()
        return isWanted ? Effect.asVoid(ask(true)) : wasWanted ? Effect.asVoid(lettingGo(ask(false))) : Effect.void
      }),
    )

  const take = want(() => !hasEnded)
  const giveUp = Effect.ignore(want(() => false))
  const renew = Effect.forever(Effect.delay(Effect.ignore(want(() => isWanted)), RENEW_MS))
  const end = Effect.suspend(() => ((hasEnded = true), giveUp))
  return { take, giveUp, during: (work) => Effect.ensuring(Effect.andThen(take, Effect.raceFirst(work, renew)), end) }
}
