// The parts of the GitHub workflow that can run without Windows.
import { readFileSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { Result } from "effect"
import { parse } from "effect/encoding/Yaml"
import { expect, it } from "vitest"
import { projectRoot } from "../../../scripts/lib/paths.mjs"
import { scratchFolder } from "../../support/core.ts"
import { runPowerShell, toWindowsPath } from "../support/index.ts"
import { addToListInNotepad } from "./everydayJobs.ts"

it("does the workflow's job in Wine's Notepad", addToListInNotepad)

it("finds no syntax error in the workflow's PowerShell", async () => {
  const { jobs } = Result.getOrThrow(
    parse(readFileSync(join(projectRoot, ".github/workflows/helper-on-windows.yml"), "utf8")),
  )
  const steps = Object.values(jobs).flatMap(({ steps }) => steps.filter(({ shell }) => shell === "powershell"))
  const folder = scratchFolder()
  for (const [index, { run }] of [...steps, { run: "if (" }].entries()) writeFileSync(join(folder, `${index}.ps1`), run)
  const { stdout } = await runPowerShell(`foreach ($file in Get-ChildItem '${toWindowsPath(folder)}') {
    $errors = $null
    $null = [Management.Automation.Language.Parser]::ParseFile($file.FullName, [ref]$null, [ref]$errors)
    if ($errors) { $file.BaseName } }`)
  expect(steps.length).toBeGreaterThan(0)
  expect(stdout.trim()).toBe(`${steps.length}`)
})
