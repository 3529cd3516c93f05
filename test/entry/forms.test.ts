import { Effect, Fiber, Semaphore } from "effect"
import * as McpSchema from "effect/ai/McpSchema"
import { TestClock } from "effect/testing"
import { expect, it } from "vitest"
import { Forms, makeCallsWithForms } from "../../src/programs/mcp/Forms.ts"

it("refuses a call whose dropped question holds up a later one, and no other", () =>
  Effect.gen(function* () {
    const withForms = yield* makeCallsWithForms
    const connection = yield* Semaphore.make(1)
    const ask = (message, shared) => Forms.use((show) => show({ message }, shared))
    const call = (name, work, request = {}) =>
      withForms(name, () => work).pipe(Effect.provideService(McpSchema.McpRequestContext, request))
    const answer = (name, { requestState }) => call(name, undefined, { requestState, inputResponses: { form: "yes" } })

    const click = yield* call("click", ask("Click?", false))
    const dropped = yield* call("first", connection.withPermit(ask("Trust?", true)))
    const later = yield* Effect.forkChild(call("second", connection.withPermit(ask("Trust?", true))))
    yield* TestClock.adjust("20 seconds")

    expect(yield* answer("second", yield* Fiber.join(later))).toBe("yes")
    expect((yield* Effect.flip(answer("first", dropped))).message).toContain("No call is waiting")
    expect(yield* answer("click", click)).toBe("yes")
  }).pipe(Effect.scoped, Effect.provide(TestClock.layer()), Effect.runPromise))
