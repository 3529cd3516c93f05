import { spawn, spawnSync } from "node:child_process"
import { once } from "node:events"
import { openSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { Effect } from "effect"
import { expect, it, onTestFinished } from "vitest"
import { startFleet } from "../../scripts/lib/localFleet.ts"
import { SettingsFromFile } from "../../src/layers/configFile.ts"
import { scratchFolder } from "../support/core.ts"
import { cliFromSource, runCli, writeConfig } from "./support.ts"

it("prints help with examples, and completions", async () => {
  const help = await runCli(scratchFolder(), ["--help"], { env: { NO_COLOR: "1" } })
  expect(help).toMatchObject({ code: 0, stderr: "", stdout: expect.stringContaining("farhand run -- npm test") })
  expect(help.stdout).not.toContain("\u001b")
  expect((await runCli(scratchFolder(), ["--completions", "bash"])).stdout).toMatch(/complete .*farhand/)
})

it("describes a tool", async () => {
  expect((await runCli(scratchFolder(), ["tools", "click"])).stdout).toContain(
    "basedOn.observationId (string; required)",
  )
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
  expect(await runCli(home, ["call", "machines"])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('Did you mean "requireApproval"?'),
  })
})

it.each([
  ["ssh:\n  password: !hunter2\n", "single quotes"],
  ["ssh:\n  password: *hunter2\n", "single quotes"],
  ["ssh: {password:hunter2}\n", "single quotes"],
  ["maxElements: 1\nmaxElements: 2\n", "'maxElements' at line 2"],
  ["- id: farhand\n", "under `config:`"],
])("explains the config %j without quoting a value", async (text, advice) => {
  const path = join(scratchFolder(), "config.yaml")
  writeFileSync(path, text)
  const { message } = await Effect.runPromise(Effect.flip(Effect.provide(Effect.void, SettingsFromFile(path))))
  expect(message).toMatch(new RegExp(advice))
  expect(message).not.toContain("hunter2")
})

it.each([
  [["doctor", "--config", "missing.yaml"], "INVALID_CONFIG"],
  [["call", "powershell", '{"script":"1"}'], "POWERSHELL_DISABLED"],
])("prints the error of %j as JSON", async (args, code) => {
  const { stdout } = await runCli(scratchFolder(), [...args, "--json"])
  expect(JSON.parse(stdout)).toMatchObject({ ok: false, error: { code } })
})

it("keeps its exit code when its reader leaves early", async () => {
  const script = join(scratchFolder(), "late.vma")
  writeFileSync(script, "loop 5\nlog a\nsleep 20\nend\nx = 1 / 0")
  const env = { ...process.env, FARHAND_HOME: scratchFolder(), SSH_HOST: "" }
  const child = spawn(process.execPath, [cliFromSource, "vma", script, "--yes"], { env })
  child.stdout.destroy()
  expect(await once(child, "exit")).toEqual([1, null])
})

it.runIf(process.platform === "linux")("fails when its output cannot be written", () => {
  const stdio = ["ignore", openSync("/dev/full", "w"), "pipe"]
  const env = { ...process.env, FARHAND_HOME: scratchFolder() }
  const { status, stderr } = spawnSync(process.execPath, [cliFromSource, "tools"], { stdio, env, encoding: "utf8" })
  expect([status, stderr]).toEqual([1, expect.stringContaining("ENOSPC")])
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
