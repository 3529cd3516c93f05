import * as Effect from "effect/Effect"
import * as Record from "effect/Record"
import * as References from "effect/References"

/** Makes each of a service's effects a span, such as `Runs.submit`. With tracing off it adds no cost to a call. */
export const withSpans =
  (name: string) =>
  <Service extends object>(service: Service): Effect.Effect<Service> =>
    References.TracerEnabled.useSync((enabled) => {
      if (!enabled) return service
      const spanned = (key: string, value: unknown) =>
        Effect.isEffect(value) ? Effect.withSpan(value, `${name}.${key}`, { captureStackTrace: false }) : value
      return Record.map(service as Record<string, unknown>, (member, key) =>
        typeof member === "function"
          ? (...args: ReadonlyArray<unknown>) => spanned(key, member(...args))
          : spanned(key, member),
      ) as Service
    })
