import { Effect, Fiber, Layer } from "effect"
import { TestClock } from "effect/testing"
import { describe, expect, it, onTestFinished, vi } from "vitest"
import { ObservationsLive } from "../src/layers/desktop/ObservationsLive.ts"
import { ObservationsOnDisk } from "../src/layers/desktop/ObservationsOnDisk.ts"
import { memoryDesktop } from "../src/layers/fake/MemoryDesktop.ts"
import { ViminaLive, ViminaOnDisk } from "../src/layers/vimina/ViminaLive.ts"
import { ApprovalWaitsLive } from "../src/layers/ApprovalWaitsLive.ts"
import { ApprovalWaits } from "../src/services/ApprovalWaits.ts"
import { coreServices, scratchFolder } from "./support/core.ts"
import { clientOf, form } from "./vimina/support/harness.ts"

const MINUTE = 60_000

describe.each([
  ["in one process", Layer.merge(ObservationsLive, ViminaLive), false],
  ["with a process for each call", Layer.merge(ObservationsOnDisk, ViminaOnDisk), true],
])("%s, an observation and a label", (_, toolsets, isOneCallEach) => {
  /** Each question about a notification takes ten minutes, twice what either may age. */
  const start = async (answer) => {
    const clock = vi.spyOn(Date, "now").mockReturnValue(Date.now())
    onTestFinished(() => clock.mockRestore())
    const pass = (ms) => clock.mockReturnValue(Date.now() + ms)
    const [home, desktop] = [scratchFolder(), memoryDesktop({ windows: [form()] })]
    const connect = () =>
      clientOf(
        Layer.provideMerge(toolsets, desktop.layer),
        coreServices({ home, answer: ({ act }) => act.includes("click") || (pass(10 * MINUTE), answer) }),
      )
    const only = connect()
    const next = () => (isOneCallEach ? connect() : only)
    const { observationId, window } = await next().call("screen_read")
    await next().call("scan")
    const clicks = [
      ["click", { basedOn: { observationId, windowId: window.windowId }, target: { name: "提交" } }],
      ["clickLabel", { label: "提交" }],
    ]
    const outcomes = async () => {
      const seen = []
      for (const call of clicks)
        seen.push(
          await next()
            .call(...call)
            .then(
              () => "ok",
              ({ code }) => code,
            ),
        )
      return seen
    }
    const ask = (conversation) =>
      next()
        .as(conversation)
        .call("notify", { title: "a", message: "b" })
        .then(
          () => "ok",
          ({ code }) => code,
        )
    return { pass, ask, outcomes }
  }

  it.each([
    [true, "ok"],
    [false, "APPROVAL_DENIED"],
  ])("do not age during another tool's question that is answered %s", async (answer, code) => {
    const { pass, ask, outcomes } = await start(answer)
    pass(4 * MINUTE)
    expect([await ask("first"), await outcomes()]).toEqual([code, ["ok", "ok"]])
    pass(2 * MINUTE)
    expect(await outcomes()).toEqual(["EXPIRED", "EXPIRED"])
  })

  it("age during another conversation's question", async () => {
    const { ask, outcomes } = await start(true)
    expect([await ask("second"), await outcomes()]).toEqual(["ok", ["EXPIRED", "EXPIRED"]])
  })
})

it("counts questions that are open together once, a cancelled one too, and only since the sighting", () =>
  Effect.gen(function* () {
    const waits = yield* ApprovalWaits
    yield* Effect.forkChild(waits.during(Effect.sleep(4000)), { startImmediately: true })
    yield* TestClock.adjust(1000)
    const cancelled = yield* Effect.forkChild(waits.during(Effect.never), { startImmediately: true })
    yield* TestClock.adjust(5000)
    yield* Fiber.interrupt(cancelled)
    yield* TestClock.adjust(500)
    expect([0, 3000, 6200].map(yield* waits.ages)).toEqual([500, 500, 300])
  }).pipe(Effect.provide([ApprovalWaitsLive, TestClock.layer()]), Effect.runPromise))
