import * as Context from "effect/Context"
import type * as Effect from "effect/Effect"
import type { OutputUpdate } from "./RelayClient.ts"

/** Provide it to get what the machines print while a tool waits. It is not redacted, and a slow reader misses some. */
export const LiveOutput = Context.Reference<((update: OutputUpdate) => Effect.Effect<void>) | undefined>(
  "dsh-farhand/LiveOutput",
  { defaultValue: () => undefined },
)
