import * as Duration from "effect/Duration"
import * as Effect from "effect/Effect"
import * as Schedule from "effect/Schedule"
import { LinkFailure } from "../../../domain/fleet/LinkFailure.ts"

export { LinkFailure }

export const isPassing = ({ status }: Pick<LinkFailure, "status">) =>
  status === 0 || status === 408 || status === 429 || (status >= 500 && status !== 507)

/** The relay itself said no. A proxy whose relay is down may answer 404, and that must end no job and drop no result. */
export const isFinal = (error: LinkFailure) =>
  error.status === 413 || (!isPassing(error) && error.code !== "HTTP" && error.code !== "MACHINE_IN_USE")

/** Pauses that double from `first` up to `longest`, spread a little so that a fleet does not retry in step. */
export const backoffBetween = (first: Duration.Input, longest: Duration.Input) =>
  Schedule.jittered(Schedule.min([Schedule.exponential(first), Schedule.spaced(longest)]))

export const backoff = backoffBetween("250 millis", "10 seconds")

/** Rides out a relay that is down or busy: for ever, or for so many more tries. */
export const insist = <A, R>(call: Effect.Effect<A, LinkFailure, R>, times = Number.POSITIVE_INFINITY) =>
  Effect.retry(call, { until: isFinal, schedule: backoff, times })

/** A connection that drops sooner than this has not recovered, so a flapping relay is not hammered. */
const STEADY_MS = 5000

/** `backoff` for a connection that is meant to last: it starts over once a try has held for a while. */
export const redial = Schedule.fromStep(
  Effect.map(Schedule.toStep(backoff), (first) => {
    let step = first
    let dialledAt = 0
    return Effect.fnUntraced(function* (now: number, input: unknown) {
      if (now - dialledAt > STEADY_MS) step = yield* Schedule.toStep(backoff)
      const next = yield* step(now, input)
      dialledAt = now + Duration.toMillis(next[1])
      return next
    })
  }),
)
