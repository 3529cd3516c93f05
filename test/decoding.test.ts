import { readFileSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { describe, expect, it } from "@effect/vitest"
import { Effect, Result, Schema } from "effect"
import * as Yaml from "effect/encoding/Yaml"
import { decodeConfig } from "../src/domain/config/decodeConfig.ts"
import { decodeStrictly } from "../src/domain/decodeStrictly.ts"
import { SettingsFromFile } from "../src/layers/configFile.ts"
import { Settings } from "../src/services/Settings.ts"
import { scratchFolder } from "./support/core.ts"

const config = (input, env) => Result.getOrThrow(decodeConfig(input, env))
const problem = (input) => Result.getOrThrow(Result.flip(decodeConfig(input))).message

describe("config", () => {
  it("ships a patch with no config, so the schema's safe defaults hold", () => {
    const patch = Result.getOrThrow(Yaml.parse(readFileSync("cordis.patch.yml", "utf8")))
    expect(patch).toEqual([{ insert: [{ id: "farhand", name: "dsh-farhand" }] }])
    for (const nothing of [undefined, null, {}]) {
      expect(config(nothing)).toMatchObject({
        requireApproval: true,
        lazyToolLoading: true,
        enablePowerShellTool: false,
        allowHardwareInput: false,
        focusFallback: "ask",
        autoApproveWindows: [],
      })
    }
  })

  it("takes null and an empty string as unset", () => {
    expect(config({ ssh: { host: null, password: "" }, requireApproval: null })).toEqual(config({ ssh: {} }))
  })

  it("keeps a machine that has a name and no settings", () => {
    expect(config({ hosts: { pc: null, hosts: { host: "lab", user: null } } }).hosts).toEqual({
      pc: {},
      hosts: { host: "lab" },
    })
  })

  it.each([
    [{ ssh: { password: 1234 } }, "ssh.password: Expected text. Put it in single quotes."],
    [{ requireAproval: false }, `Did you mean "requireApproval"?`],
    [{ require_approval: false }, `Did you mean "requireApproval"?`],
    [{ ssh: { hots: "a" } }, `unknown key "ssh.hots". Did you mean "host"?`],
    [{ rabbitUrl: "http://127.0.0.1" }, `Did you mean "fleet.rabbitUrl"?`],
    [{ exePath: "C:\\Vimina.exe" }, `Did you mean "vimina.exePath"?`],
    [{ maxElements: 0 }, "maxElements: Expected"],
    ["text", "must be keys with values"],
  ])("names what is wrong with %j", (input, expected) => expect(problem(input)).toContain(expected))

  it("never repeats a value, which may be a secret", () => {
    expect(problem({ ssh: { pasword: "hunter2" } })).not.toContain("hunter2")
    expect(problem({ ssh: { password: 98765 } })).not.toContain("98765")
  })

  it("loads the toolsets that are configured", () => {
    expect(config({}).toolsets).toEqual(["desktop"])
    expect(config({ vimina: null, fleet: {} }).toolsets).toEqual(["desktop", "vimina", "fleet"])
    expect(config({}, { VIMINA_EXE: "x" }).toolsets).toEqual(["desktop", "vimina"])
    expect(config({ toolsets: ["fleet"], vimina: {} }).toolsets).toEqual(["fleet"])
  })

  it.prop(
    "answers any JSON with a config or a problem",
    [Schema.Json],
    ([input]) => {
      const result = decodeConfig(input)
      expect(Result.isSuccess(result) || result.failure.problem.length > 0).toBe(true)
    },
    { arbitrary: { seed: 1 } },
  )
})

describe("config file", () => {
  const read = (content) => {
    const path = join(scratchFolder(), "config")
    writeFileSync(path, content)
    return Effect.map(Effect.provide(Settings, SettingsFromFile(path)), (settings) => settings.config)
  }

  it.effect.each([
    ["YAML", "maxElements: 7\n"],
    ["YAML with a BOM, CRLF and blank lines", "\uFEFF\r\n# mine\r\nmaxElements: 7\r\n\r\n"],
    ["JSON with a BOM, CRLF and tabs", '\uFEFF{\r\n\t"maxElements": 7\r\n}\r\n'],
    ["UTF-16, as Windows PowerShell writes it", Buffer.from("\uFEFFmaxElements: 7\r\n", "utf16le")],
    ["UTF-16 in the other byte order", Buffer.from("\uFEFFmaxElements: 7", "utf16le").swap16()],
    ["JSON on one line", '{"maxElements":7}'],
  ])("reads %s", ([, content]) => Effect.map(read(content), (config) => expect(config.maxElements).toBe(7)))

  it.effect("reads an empty file as the defaults", () =>
    Effect.map(read(""), (read) => expect(read.requireApproval).toBe(true)),
  )

  it.effect.each([
    ["an older encoding", Buffer.from("# caf\xe9\nmaxElements: 7", "latin1"), "Save it as UTF-8"],
    ["a file over the limit", "#".repeat(1_000_001), "over 1 MB"],
    ["a key given twice", "maxElements: 7\nmaxElements: 8", "not YAML or JSON"],
    ["broken YAML, without quoting it", 'ssh:\n  password: "hunter2\n', "not YAML or JSON"],
  ])("refuses %s", ([, content, expected]) =>
    Effect.map(Effect.flip(read(content)), (error) => {
      expect(error.message).toContain(expected)
      expect(error.message).not.toContain("hunter2")
    }),
  )
})

it("keeps the message short however much is wrong", () => {
  const decode = decodeStrictly(Schema.Struct({ a: Schema.String }))
  const junk = Object.fromEntries(Array.from({ length: 50_000 }, (_, index) => [`${"k".repeat(500)}${index}`, 1]))
  expect(decode(junk).failure.length).toBeLessThan(600)
})
