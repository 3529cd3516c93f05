import { execFile } from "node:child_process"
import { readFileSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { fileURLToPath } from "node:url"
import { Client } from "@modelcontextprotocol/client"
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio"

export const cliFromSource = fileURLToPath(new URL("../../src/programs/cli/bin.ts", import.meta.url))

export const writeConfig = (home, config) => writeFileSync(join(home, "config.json"), JSON.stringify(config))

export const auditRecords = (home) =>
  readFileSync(join(home, "audit.jsonl"), "utf8")
    .trimEnd()
    .split("\n")
    .map((line) => JSON.parse(line))

export const runCli = (home, args, { input = "", env = {}, cli = cliFromSource } = {}) =>
  new Promise((resolve) => {
    const options = { env: { ...process.env, FARHAND_HOME: home, DSH_HOME: home, ...env }, maxBuffer: Infinity }
    const child = execFile(process.execPath, [cli, ...args], options, (_, stdout, stderr) =>
      resolve({ code: child.exitCode, stdout, stderr }),
    )
    child.stdin.end(input)
  })

/** The official SDK as the client of `farhand mcp`. With `elicit`, it has elicitation and that function answers. */
export const connectMcp = async (
  home,
  { flags = [], elicit, cli = cliFromSource, name = "test", variables = {}, revision = "2025-11-25" } = {},
) => {
  const client = new Client(
    { name, version: "1" },
    {
      capabilities: elicit ? { elicitation: {} } : {},
      versionNegotiation: { mode: revision < "2026" ? "legacy" : { pin: revision } },
    },
  )
  if (elicit) client.setRequestHandler("elicitation/create", ({ params }) => elicit(params))
  const env = { ...process.env, FARHAND_HOME: home, DSH_HOME: home, ...variables }
  await client.connect(new StdioClientTransport({ command: process.execPath, args: [cli, "mcp", ...flags], env }))
  const call = async (name, input = {}, options) => {
    const result = await client.callTool({ name, arguments: input }, options)
    return { ...result, text: result.content[0].text }
  }
  return { client, call, [Symbol.asyncDispose]: () => client.close() }
}
