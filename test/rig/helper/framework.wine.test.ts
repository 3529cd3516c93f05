// The rig runs the helper on .NET 9, which has calls that a stock Windows lacks. Mono's reference assemblies do not.
import { spawnSync } from "node:child_process"
import { cpSync, existsSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from "node:fs"
import { tmpdir } from "node:os"
import { join } from "node:path"
import { afterAll, beforeAll, expect, it } from "vitest"
import { projectRoot } from "../../../scripts/lib/paths.mjs"
import { installOnHost } from "../../../scripts/rig/cache.ts"
import { stageHelper } from "../../../scripts/rig/stageHelper.ts"
import { runWindows, toWindowsPath } from "../support/index.ts"

const api = "/usr/lib/mono/4.8-api"
const scratch = mkdtempSync(join(tmpdir(), "farhand-mcs-"))
const sourcesIn = (folder: string) =>
  readdirSync(join(projectRoot, folder), { recursive: true })
    .filter((name) => name.endsWith(".cs"))
    .map((name) => join(projectRoot, folder, name))

beforeAll(() => existsSync(api) || installOnHost("mono-devel"))
afterAll(() => rmSync(scratch, { recursive: true }))

const compile = (sources: Array<string>) => {
  const references = ["mscorlib", "System", "System.Core", "Accessibility"].map((name) => `-r:${api}/${name}.dll`)
  const flags = [
    "-langversion:5",
    "-nostdlib",
    "-noconfig",
    "-target:library",
    "-warnaserror",
    "-nowarn:649",
    `-out:${join(scratch, "out.dll")}`,
  ]
  const { error, stderr } = spawnSync("mcs", [...flags, ...references, ...sources], { encoding: "utf8" })
  return error?.message ?? stderr
}

it("compiles as C# 5 against .NET Framework 4.8", () => {
  expect(compile(sourcesIn("helper"))).toBe("")
})

it.for(['string F() { return $"{1}"; }', "void F() { new System.Diagnostics.Process().Kill(true); }"])(
  "would refuse %s",
  (member) => {
    writeFileSync(join(scratch, "Newer.cs"), `class Newer { ${member} }`)
    expect(compile([join(scratch, "Newer.cs")])).toContain("error CS")
  },
)

it("gives each name one meaning in a block, as the compiler in Windows demands", async () => {
  const folder = join(scratch, "names")
  cpSync(join(projectRoot, "test/rig/helper/overlays"), folder, { recursive: true })
  stageHelper(folder)
  writeFileSync(join(folder, "Clash.cs"), "class Clash { int size; void F() { size = 1; { int size = 2; } } }")
  const script = join(projectRoot, "test/rig/helper/support/simpleNames.ps1")
  const { stderr, stdout } = await runWindows([
    "powershell.exe",
    "-NoProfile",
    "-File",
    toWindowsPath(script),
    toWindowsPath(folder),
  ])
  expect(stderr + stdout.trim()).toBe("Clash.cs:1: size")
})
