import * as Effect from "effect/Effect"
import { Caller } from "../../../services/Caller.ts"
import type { Engine } from "../Engine.ts"
import { makeActing } from "./acting.ts"
import { makeLocalHelper } from "./localHelper.ts"
import { makeReading } from "./reading.ts"
import { scriptingWith } from "./scripting.ts"
import { makeSession } from "./session.ts"

/** Vimina's tools through `Vimina.exe serve` on this machine. Building it starts nothing. */
export const makeProcessEngine = Effect.gen(function* () {
  const session = yield* makeSession
  const helper = yield* makeLocalHelper
  const engine: Engine = {
    name: "process",
    ...(yield* makeReading(session)),
    ...(yield* makeActing(session, helper)),
    prepareScript: scriptingWith(session, helper),
    // While a script blocks the process, the release has to wait for its end.
    releaseHeld: Effect.flatMap(Caller, ({ conversation }) =>
      session.state.scriptIsRunning ? Effect.sync(() => session.handOver(conversation)) : session.release(conversation),
    ),
  }
  return engine
})
