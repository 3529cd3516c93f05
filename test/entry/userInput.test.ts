import { spawn } from "node:child_process"
import { once } from "node:events"
import { truncateSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { expect, it } from "vitest"
import { scratchFolder } from "../support/core.ts"
import { cliFromSource, runCli, writeConfig } from "./support.ts"

const asPowerShellWrites = (text) => Buffer.from(`\uFEFF${text}\r\n`, "utf16le")

it("reads arguments and a script as Windows PowerShell writes them", async () => {
  const home = scratchFolder()
  const script = join(home, "a.vma")
  writeFileSync(script, asPowerShellWrites('log("李")'))
  expect(await runCli(home, ["vma", script, "--check"])).toMatchObject({ code: 0, stderr: "" })
  expect((await runCli(home, ["call", "machines", "-"], { input: asPowerShellWrites('{"李":1}') })).stderr).toContain(
    "李",
  )
})

it("refuses a huge script by its size", async () => {
  const home = scratchFolder()
  const script = join(home, "a.vma")
  writeFileSync(script, "")
  truncateSync(script, 600_000_000)
  expect(await runCli(home, ["vma", script])).toMatchObject({ code: 2, stderr: expect.stringContaining("over 48 MB") })
})

// `script` gives the command a terminal. Its flags differ on macOS, and Windows has none.
it.runIf(process.platform === "linux")("exits with 130 when Ctrl+C answers a question", async () => {
  const home = scratchFolder()
  writeConfig(home, { ssh: { host: "127.0.0.1", user: "ann", port: 1 } })
  const command = `exec "$NODE" "$CLI" call notify '{"title":"a","message":"b"}'`
  const env = { ...process.env, FARHAND_HOME: home, NODE: process.execPath, CLI: cliFromSource, SHELL: "/bin/sh" }
  const terminal = spawn("script", ["--quiet", "--return", "--command", command, "/dev/null"], { env })
  let shown = ""
  terminal.stdout.on("data", (chunk) => (shown += chunk))
  await expect.poll(() => shown).toContain("Allow?")
  terminal.stdin.write("\x03")
  expect(await once(terminal, "exit")).toEqual([130, null])
})
