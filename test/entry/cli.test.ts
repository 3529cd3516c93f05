import { writeFileSync } from "node:fs"
import { join } from "node:path"
import { expect, it, onTestFinished } from "vitest"
import { startFleet } from "../../scripts/lib/localFleet.ts"
import { scratchFolder } from "../support/core.ts"
import { runCli, writeConfig } from "./support.ts"

it("prints help with examples, and completions", async () => {
  const help = await runCli(scratchFolder(), ["--help"], { env: { NO_COLOR: "1" } })
  expect(help).toMatchObject({ code: 0, stderr: "", stdout: expect.stringContaining("farhand run -- npm test") })
  expect(help.stdout).not.toContain("\u001b")
  expect((await runCli(scratchFolder(), ["--completions", "bash"])).stdout).toMatch(/complete .*farhand/)
})

it("describes a tool", async () => {
  expect((await runCli(scratchFolder(), ["tools", "click"])).stdout).toContain("basedOn.observationId (string; required)")
})

it.each([
  [["tools", "--jsn"], "--json"],
  [["call", "screen_raed"], 'Did you mean "screen_read"?'],
  [["call", "app_list", "{ssh:{password:hunter2}}"], "not JSON"],
  [["tools", "--config", "missing.yaml"], "missing.yaml cannot be read"],
])("exits 2 with nothing on stdout for %j", async (args, message) => {
  const result = await runCli(scratchFolder(), args)
  expect(result).toMatchObject({ code: 2, stdout: "", stderr: expect.stringContaining(message) })
  expect(result.stderr).not.toContain("hunter2")
})

it("names a misspelled key of the config file", async () => {
  const home = scratchFolder()
  writeFileSync(join(home, "config.yaml"), "requireAproval: false\n")
  expect(await runCli(home, ["call", "machines"])).toMatchObject({ code: 2, stderr: expect.stringContaining('Did you mean "requireApproval"?') })
})

it("refuses a change with no terminal, and follows the result with its exit code", async () => {
  const fleet = await startFleet({ machines: ["alpha"] })
  onTestFinished(fleet.stop)
  const home = scratchFolder()
  writeConfig(home, { fleet: { ...fleet.config.fleet, autoApproveCommands: ["node -e"] } })
  const run = async (...argv) => {
    const input = `\uFEFF${JSON.stringify({ command_argv: argv, wait: true })}\r\n`
    const { code, stdout } = await runCli(home, ["call", "w2m_run", "-", "--json"], { input })
    return { code, ...JSON.parse(stdout) }
  }
  expect(await run("node", "--version")).toMatchObject({ code: 77, ok: false, error: { code: "APPROVAL_UNAVAILABLE" } })
  expect(await run("node", "-e", "0")).toMatchObject({ code: 0, state: "consistent" })
  expect(await run("node", "-e", "process.exit(1)")).toMatchObject({ code: 1, state: "failed" })
})
