import { readdirSync } from "node:fs"
import { expect, it } from "vitest"
import * as errors from "../../src/domain/desktop/errors.ts"
import { namedKeys } from "../../src/domain/desktop/keyChord.ts"
import { DriverOps } from "../../src/domain/desktop/protocol/ops.ts"
import { helperFiles } from "../../src/layers/desktop/helperFiles.ts"

const source = (name: string) => helperFiles[name]
const names = Object.keys(helperFiles)

it("names no two files alike, because they share one folder on Windows", () => {
  const entries = readdirSync(new URL("../../helper/", import.meta.url), { recursive: true, withFileTypes: true })
  expect(new Set(names.map((name) => name.toLowerCase())).size).toBe(entries.filter((entry) => entry.isFile()).length)
})

it("is pure ASCII, which Windows PowerShell reads alike in every code page", () => {
  expect(names).toContain("farhand.ps1")
  expect(names.filter((name) => /[^\t\n\r -~]/.test(source(name)))).toEqual([])
})

it("has the protocol's operations but Linux's two, and agrees on which of them change something", () => {
  const served = [...source("Operation.cs").matchAll(/\{ "(\w+)", (Reading|Changing)\(/g)].map(([, op, kind]) => [
    op,
    kind === "Changing",
  ])
  const { shell: _, enableAccessibility: __, ...onWindows } = DriverOps
  expect(Object.fromEntries(served)).toEqual(
    Object.fromEntries(Object.entries(onWindows).map(([op, { changes }]) => [op, changes])),
  )
})

it("raises exactly the errors that the protocol declares", () => {
  const raised = names.flatMap((name) => [...source(name).matchAll(/new Fault\("(\w+)"/g)].map(([, tag]) => tag))
  expect(new Set(raised)).toEqual(new Set([...Object.keys(errors), "GuardFailed"]))
})

it("knows every named key", () => {
  const numbered = /^(F|Numpad)\d+$/
  const unknown = namedKeys.filter(([name]) => !numbered.test(name) && !source("Keys.cs").includes(`{ "${name}", `))
  expect(unknown).toEqual([])
})
