// The commands of docs/first-job.md, through the real command line. They must print what the page says.
import { spawnSync } from "node:child_process"
import { readFileSync, rmSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { expect, it } from "vitest"
import { projectRoot } from "../../../scripts/lib/paths.mjs"
import { scratchFolder } from "../../support/core.ts"
import { profileFolder, runWindows, useRig } from "../support/index.ts"
import { fileInProfile } from "./model.ts"

const BASED_ON = /\{"observationId":.*?\}/g
const withoutIds = (text) => text.replace(BASED_ON, "{}").replace(/(?<=\be|Id=|pid=|@)[\d,]+/g, "")

const asPattern = (output) => {
  const parts = withoutIds(output).split("…\n")
  return new RegExp(`^${parts.map((part) => part.replace(/[^\w\s]/g, "\\$&")).join("[^]*")}$`)
}

it("writes and saves a shopping list as the guide says", async () => {
  const home = scratchFolder()
  writeFileSync(join(home, "config.yaml"), JSON.stringify({ ...(await useRig()).config, requireApproval: false }))
  rmSync(join(profileFolder, "shopping.txt"), { force: true })
  // Save As opens where the last test's Notepad saved.
  await runWindows([
    "reg.exe",
    "delete",
    String.raw`HKCU\Software\Microsoft\Windows\CurrentVersion\Explorer\ComDlg32`,
    "/f",
  ])
  const guide = readFileSync(join(projectRoot, "docs/first-job.md"), "utf8")

  let basedOn
  for (const [, tool, input, output] of guide.matchAll(/^\$ farhand call (\w+) '(.*)'\n([^]*?)(?=^\$ |^```)/gm)) {
    const args = ["src/programs/cli/bin.ts", "call", tool, input.replace(BASED_ON, basedOn)]
    const env = { ...process.env, FARHAND_HOME: home }
    const { stdout, stderr } = spawnSync(process.execPath, args, { cwd: projectRoot, env, encoding: "utf8" })
    expect(withoutIds((stdout + stderr).replaceAll("\r", ""))).toMatch(asPattern(output))
    basedOn = stdout.match(BASED_ON)?.at(-1) ?? basedOn
  }
  expect(fileInProfile("shopping.txt").toString()).toBe("Tea\r\nMilk")
})
