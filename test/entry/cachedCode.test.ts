import { execFileSync } from "node:child_process"
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs"
import { tmpdir } from "node:os"
import { join } from "node:path"
import { expect, it, onTestFinished } from "vitest"

const loader = new URL("../../src/programs/cli/cachedCode.ts", import.meta.url).href

it("reuses kept code, but not after its source has changed, when it is damaged, or where it cannot be kept", () => {
  const folder = mkdtempSync(join(tmpdir(), "farhand-code-"))
  onTestFinished(() => rmSync(folder, { recursive: true }))
  const [main, cache] = [join(folder, "main.cjs"), join(folder, "cache")]
  const say = (word: string) => writeFileSync(join(folder, "word.cjs"), `exports.word = () => "${word}"`)
  const script = `(await import("${loader}")).runCached(...process.argv.slice(1))`
  const run = () => execFileSync(process.execPath, ["--input-type=module", "-e", script, main, cache]).toString()
  const kept = () => readdirSync(cache).map((name) => join(cache, name))
  const written = () => kept().map((path) => statSync(path).mtimeMs)
  writeFileSync(main, `require("node:fs").writeSync(1, require("./word.cjs").word())`)
  say("one")
  expect(run()).toBe("one")

  mkdirSync(cache)
  run()
  const first = written()
  expect([first.length, run(), written()]).toEqual([2, "one", first])

  say("two")
  expect(run()).toBe("two")

  for (const path of kept()) writeFileSync(path, readFileSync(path, "latin1").replace("two", "six"), "latin1")
  expect(run()).toBe("two")
})
