/** What every part of the engine does with a driver. */
import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import type { Ambiguous } from "../../../domain/desktop/errors.ts"
import type { Host } from "../../../domain/desktop/Host.ts"
import { cleanLabel } from "../../../domain/desktop/labels.ts"
import type { DriverOp, OpParams } from "../../../domain/desktop/protocol/ops.ts"
import type { Driver, RequestOptions } from "../../../services/desktop/Driver.ts"

const MAX_DETAIL = 2000
const LETTING_GO_MS = 3000
const FIRST_POLLS_MS = 20
const SLOWEST_POLL_MS = 100

/** The driver for one machine. It answers with the result alone. */
export const driverAt =
  (driver: Driver["Service"], host: Host) =>
  <Op extends DriverOp>(op: Op, params: OpParams<Op>, options?: RequestOptions) =>
    Effect.map(driver.request(host, op, params, options), ({ result }) => result)

export type Send = ReturnType<typeof driverAt>

/** A window's picture, with its bytes. */
export const captureAt = (driver: Driver["Service"], host: Host) => (windowId: number) =>
  driver.request(host, "capture", { window: { windowId } })

export type Capture = ReturnType<typeof captureAt>

/** A driver quotes screen text in its errors as it is. This cleans it in place. */
export const cleanError = <E extends object>(error: E): E => {
  const { detail, matches } = error as Partial<Ambiguous>
  if (detail === undefined) return error
  const listed = matches?.map(({ key, description }) => ({ key, description: cleanLabel(description, MAX_DETAIL / 4) }))
  return Object.assign(error, { detail: cleanLabel(detail, MAX_DETAIL) }, listed && { matches: listed })
}

/** A lost link must not hold up an error or an unload. The driver then lets go by itself. */
export const lettingGo = <A, E>(request: Effect.Effect<A, E>) =>
  request.pipe(Effect.interruptible, Effect.timeout(LETTING_GO_MS), Effect.option)

/** Gives the pause before each next look: short at first, and longer as the wait goes on. A slow look counts towards it. */
export const pacing = Effect.map(Clock.currentTimeMillis, (start) => {
  let last = start
  return Effect.gen(function* () {
    const now = yield* Clock.currentTimeMillis
    const waited = now - start
    const period = Math.min(SLOWEST_POLL_MS, Math.max(Math.min(FIRST_POLLS_MS, waited + 1), waited / 50))
    // The app gets a rest, however slow it was to answer.
    yield* Effect.sleep(Math.ceil(Math.max(Math.min(period, 5), last + period - now)))
    last = yield* Clock.currentTimeMillis
  })
})
