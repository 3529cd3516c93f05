import { readdirSync, readFileSync } from "node:fs"
import { expect, it } from "vitest"
import * as errors from "../../src/domain/desktop/errors.ts"
import { HelperOps } from "../../src/domain/desktop/protocol/ops.ts"

const folder = new URL("../../helper/", import.meta.url)
const source = (name: string) => readFileSync(new URL(name, folder), "latin1")
const names = readdirSync(folder).filter((name) => /\.(cs|ps1)$/.test(name))

it("is pure ASCII, which Windows PowerShell reads alike in every code page", () => {
  expect(names).toContain("farhand.ps1")
  expect(names.filter((name) => /[^\t\n\r -~]/.test(source(name)))).toEqual([])
})

it("has the protocol's operations, and agrees on which of them change something", () => {
  const served = [...source("Operation.cs").matchAll(/\{ "(\w+)", (Reading|Changing)\(/g)].map(([, op, kind]) => [
    op,
    kind === "Changing",
  ])
  expect(Object.fromEntries(served)).toEqual(
    Object.fromEntries(Object.entries(HelperOps).map(([op, { changes }]) => [op, changes])),
  )
})

it("raises exactly the errors that the protocol declares", () => {
  const raised = names.flatMap((name) => [...source(name).matchAll(/new Fault\("(\w+)"/g)].map(([, tag]) => tag))
  expect(new Set(raised)).toEqual(new Set(Object.keys(errors)))
})
