import { assertSupportedJsonSchema, validateJsonSchemaValue } from "@deepseek-ai/dsh-tools"
import { describe, expect, it } from "@effect/vitest"
import { Effect, Result, Schema } from "effect"
import { decodeConfig } from "../../src/domain/config/decodeConfig.ts"
import * as embedded from "../../src/programs/effect.ts"
import { fakeFarhand } from "../../src/programs/testing.ts"
import { toolsOf } from "../../src/tools/catalog.ts"
import { plainSchema, shownSchema } from "../../src/tools/jsonSchema.ts"

const tools = toolsOf(Result.getOrThrow(decodeConfig({ enablePowerShellTool: true })))

it("offers 61 tools, and the two shells only when they are switched on", () => {
  expect(new Set(tools.map((tool) => tool.name)).size).toBe(61)
  const byDefault = toolsOf(Result.getOrThrow(decodeConfig({})))
  expect(tools.filter((tool) => !byDefault.includes(tool)).map((tool) => tool.name)).toEqual([
    "linux_shell",
    "powershell",
  ])
})

it("describes the desktop to a model in under 15,000 characters, with `ssh` told of once", () => {
  const definitions = toolsOf(Result.getOrThrow(decodeConfig({ enablePowerShellTool: true })), ["desktop"]).map(
    ({ name, description, input }) => ({ name, description, parameters: shownSchema(input) }),
  )
  const prompt = JSON.stringify(definitions)
  expect(prompt.length).toBeLessThan(15_000)
  expect(prompt.match(/privateKeyPath/g)).toHaveLength(1)
  expect(prompt).not.toMatch(/"(elementId|target|windowTitle|condition|additionalProperties)"/)
})

it("merges a union's branches of one type, which oneOf would refuse when they overlap", () => {
  const union = Schema.Union([
    Schema.Struct({ a: Schema.Literal("x") }),
    Schema.Struct({ a: Schema.Literal("y"), b: Schema.Int }),
    Schema.Null,
  ])
  expect(plainSchema(Schema.Struct({ union })).properties.union).toEqual({
    oneOf: [
      {
        type: "object",
        properties: { a: { type: "string", enum: ["x", "y"] }, b: { type: "integer" } },
        required: ["a"],
        additionalProperties: false,
      },
      { type: "null" },
    ],
  })
})

describe.each(tools.map((tool) => [tool.name, tool]))("%s", (name, tool) => {
  it("has schemas that DSH takes, and is exported for embedding", () => {
    for (const schema of [shownSchema(tool.input), plainSchema(tool.output)]) {
      expect(schema.type).toBe("object")
      assertSupportedJsonSchema(schema)
    }
    expect(
      Reflect.get(
        embedded,
        name.replace(/_(.)/g, (_, letter) => letter.toUpperCase()),
      ),
    ).toBe(tool)
  })

  const outputSchema = plainSchema(tool.output)
  it.prop(
    "gives DSH a schema that admits every result",
    [tool.output],
    ([output]) => {
      expect(validateJsonSchemaValue(outputSchema, JSON.parse(JSON.stringify(output)))).toEqual([])
    },
    { arbitrary: { seed: 1, runs: 5 } },
  )

  it.effect("refuses input that is not its arguments, before anything happens", () =>
    Effect.gen(function* () {
      const { layer, asked, machine } = fakeFarhand()
      const deep = JSON.parse(`${'{"a":'.repeat(2000)}1${"}".repeat(2000)}`)
      const inputs = ['{"broken', null, [], 7, { nonsense: 1 }, deep, JSON.parse('{"__proto__":{"a":1}}')]
      const errors = yield* Effect.provide(
        Effect.forEach(inputs, (input) => Effect.flip(tool.run(input))),
        layer,
      )
      expect(errors.map((error) => error._tag)).toEqual(inputs.map(() => "InvalidInput"))
      expect([asked, machine.received]).toEqual([[], []])
    }),
  )
})
