import type * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import * as Option from "effect/Option"

/** The service that the host app has provided, else `live`. So an app swaps one with a plain `Layer.provide`. */
export const providedOr = <Id, Shape, E, R>(key: Context.Key<Id, Shape>, live: Layer.Layer<Id, E, R>) =>
  Layer.unwrap(
    Effect.map(Effect.serviceOption(key), (provided) =>
      Option.match(provided, { onNone: () => live, onSome: (service) => Layer.succeed(key, service) }),
    ),
  )
