import * as Effect from "effect/Effect"
import manifest from "../../../../package.json" with { type: "json" }
import { Caller } from "../../../services/Caller.ts"
import { Desktop } from "../../../services/desktop/Desktop.ts"
import type { Engine } from "../Engine.ts"
import type { Labels } from "../Labels.ts"
import { makeActing } from "./acting.ts"
import { makeHands } from "./hands.ts"
import { makeLooking } from "./looking.ts"
import { makeScripting } from "./scripting.ts"

/** Vimina's tools on our own `Desktop`, over any channel, with VMA run in this process. */
export const makeBuiltinEngine = Effect.fnUntraced(function* (labels: Labels) {
  const { request } = yield* Desktop
  const looking = yield* makeLooking
  const hands = yield* makeHands
  const engine: Engine = {
    name: "builtin",
    describe: (host) => Effect.as(request(host, "ping", {}), { version: manifest.version, apiPort: null, auth: null }),
    ...looking.engine,
    ...(yield* makeActing(looking, hands)),
    prepareScript: yield* makeScripting(looking, hands, labels),
    releaseHeld: Effect.flatMap(Caller, ({ conversation }) => Effect.asVoid(hands.release(conversation))),
  }
  return engine
})
