import { tmpdir } from "node:os"
import { join } from "node:path"
import * as Effect from "effect/Effect"
import * as RcRef from "effect/RcRef"
import * as Schedule from "effect/Schedule"
import * as Scope from "effect/Scope"
import type { Offer } from "../../../domain/fleet/wire/task.ts"
import { sha256 } from "../../../domain/sha256.ts"
import { refuse } from "./admit.ts"
import { machineLock } from "./machineLock.ts"
import { nearest } from "./paths.ts"

/**
 * Guards the user's checkout against other agents that were given the same one. They take turns. Artifacts come from
 * only one of them, since a build tool would find the other's files up to date and they would compare as equal.
 */
export const sharedCheckout = Effect.fnUntraced(function* (project: string) {
  const agentScope = yield* Effect.scope
  const lock = (purpose: string) => {
    const name = `${purpose} ${nearest(".git", project) ?? project}`
    return machineLock(name, join(tmpdir(), `farhand-${sha256(name).slice(0, 32)}.lock`))
  }
  // The slices that this agent runs side by side share one turn.
  const turn = yield* RcRef.make({ acquire: Effect.orDie(Effect.retry(lock("turn"), Schedule.spaced("100 millis"))) })
  let collects = false

  return Effect.fnUntraced(function* ({ artifacts = [] }: Offer) {
    yield* RcRef.get(turn)
    if (artifacts.length === 0 || collects) return
    collects = yield* Effect.isSuccess(Scope.provide(lock("artifacts"), agentScope))
    if (collects) return
    return yield* refuse(
      "CHECKOUT_IN_USE",
      `Another agent builds in ${project} too, so its files could be taken for this one's. ` +
        "Give each agent a checkout of its own, or run with sync.",
    )
  })
})
