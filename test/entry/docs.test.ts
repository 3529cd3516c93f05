import { existsSync, globSync, readFileSync } from "node:fs"
import { dirname, join } from "node:path"
import { Result } from "effect"
import * as Yaml from "effect/encoding/Yaml"
import { expect, it } from "vitest"
import { referencePages } from "../../scripts/docs/pages.ts"
import { decodeConfig } from "../../src/domain/config/decodeConfig.ts"
import { decodeStrictly } from "../../src/domain/decodeStrictly.ts"
import { AgentConfig } from "../../src/domain/fleet/agent/config.ts"
import { readJobs } from "../../src/domain/fleet/jobs/readJobs.ts"
import { toolsOf } from "../../src/tools/catalog.ts"

const pages = globSync(["*.md", "docs/*.md"]).map((path) => ({ path, text: readFileSync(path, "utf8") }))
const matches = (pattern) =>
  pages.flatMap(({ path, text }) => [...text.matchAll(pattern)].map((match) => [path, ...match.slice(1)]))

it.each(Object.entries(referencePages()))("%s is current (npm run docs)", (path, text) => {
  expect(readFileSync(path, "utf8")).toBe(text)
})

it("links only to files that exist", () => {
  const links = matches(/\]\((?!https?:|#)([^)#\s]+)/g)
  expect(links.length).toBeGreaterThan(10)
  expect(links.filter(([path, target]) => !existsSync(join(dirname(path), target)))).toEqual([])
})

const anchorsOf = (path) =>
  [...readFileSync(path, "utf8").matchAll(/^#+ (.*)/gm)].map(([, title]) =>
    title
      .toLowerCase()
      .replace(/[^\p{L}\d _-]/gu, "")
      .replaceAll(" ", "-"),
  )

it("links only to headings that exist", () => {
  const links = matches(/\]\((?!https?:)([^)#\s]*)#([^)\s]+)/g)
  expect(links.length).toBeGreaterThan(10)
  expect(
    links.filter(([path, file, anchor]) => !anchorsOf(file ? join(dirname(path), file) : path).includes(anchor)),
  ).toEqual([])
})

it("gives the same commands in both READMEs", () => {
  const commandsOf = (path) => {
    const [, ...parts] = readFileSync(path, "utf8").split(/(`+)([^]*?)\1/)
    return parts.filter((_, place) => place % 3 === 1).map((code) => code.replace(/ +# .*/g, ""))
  }
  expect(commandsOf("README.md")).toContainEqual(expect.stringContaining("npm run demo"))
  expect(commandsOf("README.zh.md").toSorted()).toEqual(commandsOf("README.md").toSorted())
})

it.each(matches(/```yaml\n([^]*?)```/g))("%s shows a config that loads", (_path, yaml) => {
  const written = Result.getOrThrow(Yaml.parse(yaml.replaceAll("!!js ", "")))
  if ("allowBuilds" in written) return expect(written.allowBuilds).toEqual({ "dsh-farhand": true })
  if ("jobs" in written) return expect(readJobs(yaml).failure).toBeUndefined()
  const decoded =
    "allow" in written
      ? decodeStrictly(AgentConfig)(written)
      : decodeConfig(Array.isArray(written) ? (written[0].insert?.[0] ?? written[0]).config : written)
  expect(decoded.failure).toBeUndefined()
})

it.each(matches(/^farhand call (\w+)(?: '(\{.*\})')?/gm))(
  "%s calls %s with arguments that it takes",
  (_path, name, json = "{}") => {
    const tool = toolsOf(Result.getOrThrow(decodeConfig({ enablePowerShellTool: true }))).find(
      (tool) => tool.name === name,
    )
    expect(decodeStrictly(tool.input)(JSON.parse(json)).failure).toBeUndefined()
  },
)
