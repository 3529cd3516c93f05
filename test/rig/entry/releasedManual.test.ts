// A program that follows the manual of release 0.1 keeps working, but for the steps in the changelog.
import { globSync, mkdtempSync, readFileSync, rmSync } from "node:fs"
import { tmpdir } from "node:os"
import { join } from "node:path"
import { Result } from "effect"
import * as Yaml from "effect/encoding/Yaml"
import { afterAll, expect, it } from "vitest"
import { checkOutRelease } from "../../../scripts/lib/release.ts"
import { decodeConfig } from "../../../src/domain/config/decodeConfig.ts"
import { decodeStrictly } from "../../../src/domain/decodeStrictly.ts"
import { AgentConfig } from "../../../src/domain/fleet/agent/config.ts"
import { parseScript } from "../../../src/domain/vimina/vma/parse.ts"
import { toolsOf } from "../../../src/tools/catalog.ts"
import { plainSchema } from "../../../src/tools/jsonSchema.ts"
import { runCli } from "../../entry/support.ts"

const folder = mkdtempSync(join(tmpdir(), "farhand-manual-"))
afterAll(() => rmSync(folder, { recursive: true }))
const release = checkOutRelease(join(folder, "release"))
const read = (page, root = release) => readFileSync(join(root, page), "utf8")
const manual = globSync(["*.md", "docs/*.md"], { cwd: release })
  .map((page) => read(page))
  .join("\n")
const all = (text, pattern) => {
  const found = [...text.matchAll(pattern)].map((match) => match.slice(1))
  expect(found.length, `${pattern}`).toBeGreaterThan(0)
  return found
}

const tools = toolsOf(Result.getOrThrow(decodeConfig({ enablePowerShellTool: true })))
const toolNamed = (name) => tools.find((tool) => tool.name === name)
const keysOf = (schema) =>
  [schema, ...(schema.oneOf ?? []), ...(schema.items ? [schema.items] : [])].flatMap((one) =>
    one === schema
      ? Object.entries(one.properties ?? {}).flatMap(([key, value]) => [key, ...keysOf(value)])
      : keysOf(one),
  )

it("has every tool, with each parameter and each field of its result", () => {
  const sections = all(read("docs/tools.md"), /^### (\w+)\n([^]*?Result: .*)/gm).filter(
    ([name]) => name !== "pc_control",
  )
  const missing = sections.flatMap(([name, text]) => {
    const [input, output] = [toolNamed(name).input, toolNamed(name).output].map((one) => keysOf(plainSchema(one)))
    const parameters = [...text.matchAll(/^\| `[^`]*?(\w+)`/gm)].map(([, key]) => key)
    const fields = /Result: (.*)/.exec(text)[1].match(/\w+(?=`)/g)
    return [...parameters.filter((key) => !input.includes(key)), ...fields.filter((key) => !output.includes(key))].map(
      (key) => `${name}: ${key}`,
    )
  })
  expect(missing).toEqual([])
})

it.each([
  ["docs/config.md", /^(\| `[\w.*<>]+` \|)/gm],
  ["docs/errors.md", /^(\| `\w+` \| `\w+` \|)/gm],
])("has every row of %s", (page, row) => {
  const today = read(page, ".")
  expect(all(read(page), row).filter(([start]) => !today.includes(start))).toEqual([])
})

it("takes its configs, calls and scripts", () => {
  for (const [yaml] of all(manual, /```yaml\n(?!allowBuilds)([^]*?)```/g)) {
    const written = Result.getOrThrow(Yaml.parse(yaml.replaceAll("!!js ", "")))
    const decoded =
      "allow" in written ? decodeStrictly(AgentConfig)(written) : decodeConfig(written[0]?.config ?? written)
    expect(decoded.failure, yaml).toBeUndefined()
  }
  for (const [name, json = "{}"] of all(manual, /^farhand call (\w+)(?: '(\{.*\})')?/gm))
    expect(decodeStrictly(toolNamed(name).input)(JSON.parse(json)).failure, json).toBeUndefined()
  for (const [script] of all(manual, /```vma\n([^]*?)```/g)) expect(parseScript(script).failure, script).toBeUndefined()
})

it("has every command, with each of its flags", async () => {
  const helpOf = async (command, cli) => (await runCli(folder, [...command, "--help"], { cli })).stdout
  const releasedCli = join(release, "src/programs/cli/main.ts")
  for (const [command] of all(
    (await helpOf([], releasedCli)).split("SUBCOMMANDS")[1].split("\n\n")[0],
    /^ {2}([a-z]+)/gm,
  )) {
    const [before, today] = await Promise.all([helpOf([command], releasedCli), helpOf([command])])
    const flags = (help) => all(help, /^ {2}(--[\w-]+)/gm).flat()
    expect(flags(today), command).toEqual(expect.arrayContaining(flags(before)))
  }
})
