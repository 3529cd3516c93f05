import { copyFile } from "node:fs/promises"
import * as Context from "effect/Context"
import * as Deferred from "effect/Deferred"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import type { FarhandError } from "../domain/errors.ts"
import type { ViminaReply } from "../domain/vimina/wire.ts"
import type { MemoryDesktopOptions } from "../layers/fake/MemoryDesktop.ts"
import { Caller } from "../services/Caller.ts"
import { type RunningVimina, ViminaProcess } from "../services/vimina/ViminaProcess.ts"
import * as viminaTools from "../tools/vimina/index.ts"
import { fakeFarhand } from "./fakeFarhand.ts"

/** What goes wrong with a request: the process exits, never answers, or gives this reply. */
export type ViminaFault = "crash" | "hang" | ViminaReply

type FakeServices = Layer.Success<ReturnType<typeof fakeFarhand>["layer"]>

/** Vimina's methods have the names and parameters of the `vimina_` tools, which therefore answer them here. */
const methods = new Map(
  Object.values(viminaTools).map(({ name, run }) => [
    name.replace("vimina_", ""),
    run as (params: object) => Effect.Effect<Record<string, unknown>, FarhandError, FakeServices>,
  ]),
)

const answer = Effect.fnUntraced(function* (method: string, params: { readonly filename?: string }) {
  const run = methods.get(method)
  if (run === undefined) return { ok: false, error: `unknown method ${method}` }
  const result = yield* run(params)
  const { filename } = params
  if (filename === undefined) return { ok: true, result }
  yield* Effect.promise(() => copyFile(String(result.path), filename))
  return { ok: true, result: { ...result, path: filename } }
})

const refusalOf = (error: FarhandError): ViminaReply => ({
  ok: false,
  error: error.message,
  ...("log" in error && { result: { log: error.log } }),
})

/**
 * A `Vimina.exe serve` on a desktop in memory, for `vimina.engine: process`. `requests` lists what it was sent,
 * `starts()` counts its runs, and `failNext` spoils the next request for a method.
 */
export const fakeViminaProcess = ({ windows = [] }: Pick<MemoryDesktopOptions, "windows"> = {}) => {
  const { layer: desktop, machine } = fakeFarhand({ windows, config: { requireApproval: false } })
  const requests: Array<{ readonly method: string; readonly params: object }> = []
  const faults = new Map<string, ViminaFault>()
  let starts = 0

  const start = Effect.gen(function* () {
    starts++
    const services = yield* Effect.orDie(Layer.build(Layer.fresh(desktop)))
    const ended = yield* Deferred.make<Effect.Success<RunningVimina["ended"]>>()
    const end = (how: string) => Effect.asVoid(Deferred.succeed(ended, { how, lastOutput: "" }))
    yield* Effect.addFinalizer(() => end("exited with code 0"))
    const running: RunningVimina = {
      request: Effect.fnUntraced(function* (method, given) {
        const params = JSON.parse(JSON.stringify(given))
        requests.push({ method, params })
        const fault = faults.get(method)
        faults.delete(method)
        if (fault === "crash") yield* end("exited with code 1")
        if (typeof fault === "string") return yield* Effect.never
        if (fault) return fault
        // The process knows nothing of its caller: it has one set of labels and variables for all.
        return yield* answer(method, params).pipe(
          Effect.catch((error) => Effect.succeed(refusalOf(error))),
          Effect.provideContext(Context.add(services, Caller, Caller.defaultValue())),
        )
      }),
      ended: Deferred.await(ended),
      isAlive: () => !Deferred.isDoneUnsafe(ended),
      kill: end("was ended"),
    }
    return running
  })

  return {
    layer: Layer.succeed(ViminaProcess, {
      find: Effect.succeed({ path: "Vimina.exe", build: "fake" }),
      start: () => start,
    }),
    machine,
    requests,
    starts: () => starts,
    failNext: (method: string, fault: ViminaFault) => void faults.set(method, fault),
  }
}
