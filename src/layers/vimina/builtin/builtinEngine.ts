import * as Effect from "effect/Effect"
import manifest from "../../../../package.json" with { type: "json" }
import { Caller } from "../../../services/Caller.ts"
import { Desktop } from "../../../services/desktop/Desktop.ts"
import type { Engine } from "../Engine.ts"
import type { Labels } from "../Labels.ts"
import { makeActing } from "./acting.ts"
import { makeReader } from "./reading.ts"
import { makeScripting } from "./scripting.ts"

/** Vimina's tools as a view on the desktop engine, which holds the rules. VMA runs in this process. */
export const makeBuiltinEngine = Effect.fnUntraced(function* (labels: Labels) {
  const { request, release } = yield* Desktop
  const reader = yield* makeReader
  const engine: Engine = {
    name: "builtin",
    describe: (host) => Effect.as(request(host, "ping", {}), { version: manifest.version, apiPort: null, auth: null }),
    ...reader.engine,
    ...(yield* makeActing),
    prepareScript: yield* makeScripting(reader, labels),
    releaseHeld: Effect.flatMap(Caller, ({ conversation }) => Effect.asVoid(release(conversation))),
  }
  return engine
})
