import { expect, it } from "@effect/vitest"
import { Effect, Layer, Schema } from "effect"
import { AuditUnwritable } from "../src/domain/errors.ts"
import { Audit } from "../src/services/Audit.ts"
import { Caller } from "../src/services/Caller.ts"
import { changingTool, readingTool } from "../src/tools/Tool.ts"
import { coreServices } from "./support/core.ts"

const lamp = (allowedBy, alwaysAsk) => {
  const switched = []
  const tool = changingTool({
    name: "lamp",
    description: "Switches a lamp.",
    input: Schema.Struct({ on: Schema.Boolean }),
    output: Schema.Struct({ ok: Schema.Boolean }),
    render: () => "done",
    plan: ({ on }) =>
      Effect.succeed({
        change: { machine: "desk", act: "switch the lamp", allowedBy, alwaysAsk },
        run: Effect.sync(() => ({ ok: switched.push(on) > 0 })),
      }),
  })
  return { tool, switched }
}

it.effect("asks, records the change before it runs, then records its end", () =>
  Effect.gen(function* () {
    const { tool, switched } = lamp()
    const core = coreServices()
    yield* Effect.provide(tool.run({ on: true }), core.layer)
    expect(core.asked).toMatchObject([{ machine: "desk", act: "switch the lamp" }])
    expect(switched).toEqual([true])
    expect(core.records).toMatchObject([{ outcome: "started", approved: "approval" }, { outcome: "ok" }])
  }),
)

it.effect("runs nothing after a no", () =>
  Effect.gen(function* () {
    const { tool, switched } = lamp()
    const core = coreServices({ answer: false })
    const error = yield* Effect.flip(Effect.provide(tool.run({ on: true }), core.layer))
    expect([error._tag, switched]).toEqual(["ApprovalDenied", []])
    expect(core.records).toMatchObject([{ outcome: "error", error: "APPROVAL_DENIED" }])
  }),
)

it.effect("does not ask when an allow rule covers the call", () =>
  Effect.gen(function* () {
    const core = coreServices({ answer: false })
    yield* Effect.provide(lamp("a rule").tool.run({ on: true }), core.layer)
    expect(core.asked).toEqual([])
    expect(core.records.at(-1)).toMatchObject({ outcome: "ok", approved: "allowlist" })
  }),
)

it.effect("asks about a change that must always be asked about, whatever the config says", () =>
  Effect.gen(function* () {
    const { tool, switched } = lamp("a rule", true)
    const core = coreServices({ answer: false, config: { requireApproval: false } })
    const error = yield* Effect.flip(Effect.provide(tool.run({ on: true }), core.layer))
    expect([error._tag, switched]).toEqual(["ApprovalDenied", []])
  }),
)

it.effect("is a span named after its tool", () =>
  Effect.gen(function* () {
    const read = () => Effect.map(Effect.currentSpan, ({ name }) => name)
    const tool = readingTool({ name: "look", input: Schema.Unknown, output: Schema.String, read })
    expect(yield* Effect.provide(tool.run({}), coreServices().layer)).toBe("Tool.look")
  }),
)

it.effect("refuses in read-only mode whatever the rules say", () =>
  Effect.gen(function* () {
    const { tool, switched } = lamp("a rule")
    const error = yield* tool
      .run({ on: true })
      .pipe(
        Effect.provideService(Caller, { ...Caller.defaultValue(), readOnly: true }),
        Effect.provide(coreServices({ config: { requireApproval: false } }).layer),
        Effect.flip,
      )
    expect([error._tag, switched]).toEqual(["ReadOnlyMode", []])
  }),
)

it.effect("changes nothing that it cannot record", () =>
  Effect.gen(function* () {
    const { tool, switched } = lamp()
    const fullDisk = Layer.succeed(Audit, {
      record: () => Effect.fail(new AuditUnwritable({ path: "a", reason: "ENOSPC" })),
    })
    const error = yield* tool
      .run({ on: true })
      .pipe(Effect.provide(fullDisk), Effect.provide(coreServices().layer), Effect.flip)
    expect([error._tag, switched]).toEqual(["AuditUnwritable", []])
  }),
)

it.effect("refuses bad arguments before asking", () =>
  Effect.gen(function* () {
    const core = coreServices()
    const error = yield* Effect.flip(Effect.provide(lamp().tool.run({ on: "yes" }), core.layer))
    expect([error._tag, core.asked]).toEqual(["InvalidInput", []])
  }),
)
