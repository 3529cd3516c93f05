import { randomUUID } from "node:crypto"
import { mkdir } from "node:fs/promises"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import { RelayCannotStart } from "../../../domain/fleet/relay/errors.ts"
import { type RelayOptions, resolveOptions } from "../../../domain/fleet/relay/options.ts"
import { RelayConfig } from "../../../services/fleet/relay/RelayConfig.ts"

/** File work at start-up. `what` completes "cannot ...". */
export const atStart = <A>(what: string, work: () => Promise<A>) =>
  Effect.tryPromise({
    try: work,
    catch: (error) =>
      new RelayCannotStart({ problem: `cannot ${what} (${error instanceof Error ? error.message : error}).` }),
  })

export const RelayConfigLive = (options: RelayOptions) =>
  Layer.effect(
    RelayConfig,
    Effect.gen(function* () {
      const { state } = options
      if (state !== undefined)
        yield* atStart("make its --state folder", () => mkdir(state, { recursive: true, mode: 0o700 }))
      let seq = 0
      return {
        ...resolveOptions(options),
        relayId: randomUUID(),
        nextSeq: () => (seq = Math.max(seq + 1, Date.now() * 1000)),
      }
    }),
  )
