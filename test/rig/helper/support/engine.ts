import { Effect, Layer } from "effect"
import { EngineLive } from "../../../../src/layers/desktop/engine/EngineLive.ts"
import { Desktop } from "../../../../src/services/desktop/Desktop.ts"
import { Driver } from "../../../../src/services/desktop/Driver.ts"

const host = { id: "helper", label: "the helper" }
const engineMethods = new Set(["act", "read", "readText", "readTable", "wait"])

/** Like `send`, but a method of the engine may be named too. `accessibility` then goes with each of its requests. */
export const withEngine =
  (send) =>
  (op, allParams, options = {}) => {
    if (!engineMethods.has(op)) return send(op, allParams, options)
    const { accessibility, ...params } = allParams
    const request = (_host, name, own) =>
      Effect.tryPromise({
        try: async () => {
          const result = await send(name, { accessibility, ...own }, options)
          return { result, bytes: result.bytes }
        },
        catch: (error) => error,
      })
    const engine = Layer.provide(EngineLive, Layer.succeed(Driver, { request }))
    return Effect.runPromise(Desktop.use((desktop) => desktop[op](host, params)).pipe(Effect.provide(engine)))
  }
