// Most of our regular expressions meet text from a screen, a command or a model, so none may take quadratic time.
import { globSync, readFileSync } from "node:fs"
import { stripTypeScriptTypes } from "node:module"
import { join } from "node:path"
import { runInNewContext } from "node:vm"
import { expect, it } from "vitest"
import { parseAst } from "vitest/node"
import { projectRoot } from "../../../scripts/lib/paths.mjs"
import { cpuMsOf } from "./support/cpu.ts"

const literalsIn = (node) =>
  node?.regex
    ? [new RegExp(node.regex.pattern, node.regex.flags)]
    : typeof node === "object" && node
      ? Object.values(node).flatMap(literalsIn)
      : []

/** Texts made of the pattern's own words and signs, which nearly match many times over. */
const nearMatches = ({ source }) => {
  const plain = source.replace(/\\p\{\w+\}|\\[a-z]|\(\?<?[:=!]|\{[\d,]+\}/gi, " ").replaceAll("\\", "")
  const pieces = [...new Set([...(plain.match(/[a-z]{2,}|[^\w()|*+?^$]/gi) ?? []), ..."a0 \n\\(\x1b"])].slice(0, 24)
  const openings = [4, 6, 8, 10, 12, 16].map(
    (length) => source.replaceAll("\\", "").replaceAll("(", "").slice(0, length) || "a",
  )
  const runs = [
    ...pieces,
    ...openings,
    ...openings.map((opening) => opening.slice(0, -1) || "a"),
    ...pieces.flatMap((piece) => [`${piece}a`, `${piece}0`, `${piece} `]),
  ]
  return ["", ...pieces].flatMap((start) =>
    runs.map((run) => (length) => `${start}${run.repeat(length / run.length)}\0!`),
  )
}

const slowText = (pattern) => {
  const cost = (text) =>
    cpuMsOf(() => runInNewContext("text.replace(pattern, '')", { text, pattern }, { timeout: 60_000 }))
  // A quadratic pattern that reaches the limit below takes about three times this long on the short text.
  const looksSlow = (text) => {
    const started = performance.now()
    text.replace(pattern, "")
    return performance.now() - started > 0.1
  }
  // Linear matching of the long text takes a thousandth of this limit.
  return nearMatches(pattern).find(
    (text) => looksSlow(text(1500)) && looksSlow(text(1500)) && cost(text(40_000)) > 200,
  )?.(12)
}

it("tells a quadratic pattern from a linear one", () => {
  expect([/\s+$/, /(?<!\s)\s+$/].map((pattern) => slowText(pattern) !== undefined)).toEqual([true, false])
})

it("finds no text that makes a regular expression of ours slow", () => {
  const patterns = globSync("src/**/*.ts", { cwd: projectRoot }).flatMap((file) =>
    literalsIn(parseAst(stripTypeScriptTypes(readFileSync(join(projectRoot, file), "utf8")))).map((pattern) => ({
      file,
      pattern,
    })),
  )
  expect(patterns.length).toBeGreaterThan(100)
  expect(
    patterns.flatMap(({ file, pattern }) =>
      [slowText(pattern)].filter(Boolean).map((text) => `${file}: ${pattern} on ${JSON.stringify(text)}`),
    ),
  ).toEqual([])
})
