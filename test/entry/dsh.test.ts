import { createScope } from "@deepseek-ai/dsh-scope"
import { Result } from "effect"
import { afterAll, beforeAll, expect, it, onTestFinished, vi } from "vitest"
import { startFleet } from "../../scripts/lib/localFleet.ts"
import { decodeConfig } from "../../src/domain/config/decodeConfig.ts"
import { skillOf } from "../../src/programs/dsh/skills.ts"
import { toolsetsInUse } from "../../src/programs/dsh/toolsetsInUse.ts"
import { toolsOf } from "../../src/tools/catalog.ts"
import { plainSchema } from "../../src/tools/jsonSchema.ts"
import { pcControl } from "../../src/tools/pcControl.ts"
import { scratchFolder } from "../support/core.ts"
import { startDshRegistry } from "../support/dsh.ts"
import { auditRecords } from "./support.ts"

let fleet
beforeAll(async () => void (fleet = await startFleet({ machines: ["alpha"] })))
afterAll(() => fleet.stop())

const start = async (options = {}) => {
  const home = scratchFolder()
  const dsh = await startDshRegistry({ home, ...options })
  onTestFinished(dsh.stop)
  return { ...dsh, home, names: () => dsh.ctx.tools.schemas().map((tool) => tool.name) }
}
const withFleet = (options, more) =>
  start({ config: { lazyToolLoading: false, fleet: { ...fleet.config.fleet, ...more } }, ...options })
const hello = { command_argv: ["node", "-p", "6 * 7"], wait: true }

it("starts with pc_control alone, in under 600 characters of prompt", async () => {
  const dsh = await start()
  expect(dsh.names()).toEqual(["pc_control"])
  expect(JSON.stringify(dsh.ctx.tools.schemas()).length).toBeLessThan(600)
})

it("loads the configured toolsets once, others when named, and takes all away when it unloads", async () => {
  const dsh = await start({ config: { vimina: {} } })
  const { value } = await dsh.call("pc_control")
  expect(value).toMatchObject({
    alreadyLoaded: false,
    tools: expect.arrayContaining(["click", "vimina_scan", "machines"]),
  })
  expect(dsh.names()).not.toContain("w2m_run")
  expect((await dsh.call("pc_control")).value.alreadyLoaded).toBe(true)
  await dsh.call("pc_control", { toolsets: ["fleet"] })
  expect(dsh.names()).toContain("w2m_run")
  await dsh.stop()
  expect(dsh.names()).toEqual([])
})

it("does not pass another plugin's tool off as its own", async () => {
  const dsh = await start()
  dsh.ctx.tools.register({
    name: "click",
    description: "",
    parameters: {},
    output: { schema: {}, render: () => [] },
    execute: async () => 1,
  })
  expect(await dsh.call("pc_control")).toMatchObject({
    isError: true,
    text: expect.stringContaining("TOOL_NAME_TAKEN"),
  })
  expect(dsh.names().toSorted()).toEqual(["click", "pc_control"])
})

it("loads with a bad config, and says what is wrong at load and in each call", async () => {
  const stderr = vi.spyOn(console, "error").mockImplementation(() => {})
  onTestFinished(() => stderr.mockRestore())
  const dsh = await start({ config: { requireAproval: false } })
  expect(stderr).toHaveBeenCalledWith(expect.stringContaining('Did you mean "requireApproval"?'))
  expect(await dsh.call("pc_control")).toMatchObject({ isError: true, text: expect.stringContaining("INVALID_CONFIG") })
})

it("takes the project from the conversation's workspace, not from DSH's own folder", async () => {
  const sandboxPolicy = { resolve: () => ({ mode: "workspace-write", workspaceRoot: scratchFolder() }) }
  const dsh = await withFleet({ services: { sandboxPolicy } }, { projectDir: undefined })
  expect((await dsh.call("w2m_run", hello)).text).toContain("NOT_A_REPO")
})

it("asks DSH, and takes nothing but allowed-once for a yes", async () => {
  const answers = ["rejected", "unavailable", "cancelled", "allowed-once"]
  const dsh = await withFleet({ answer: () => answers.shift() })
  while (answers.length > 1) expect((await dsh.call("w2m_run", hello)).text).toContain("APPROVAL_DENIED")
  expect((await dsh.call("w2m_run", hello)).value.state).toBe("consistent")
  expect(dsh.questions[0]).toMatch(/^On alpha, .*6 \* 7/s)
  expect(auditRecords(dsh.home).map((record) => record.outcome)).toEqual(["error", "error", "error", "started", "ok"])
})

it("refuses an allowed change in read-only mode, and still reads", async () => {
  const services = { sandboxPolicy: { resolve: () => ({ mode: "read-only" }) } }
  const dsh = await withFleet({ services }, { autoApproveCommands: ["node"] })
  expect((await dsh.call("w2m_run", hello)).text).toContain("READ_ONLY_MODE")
  expect((await dsh.call("w2m_devices")).value.count).toBe(1)
})

it("does nothing for a call that is cancelled while the person decides", async () => {
  const cancel = new AbortController()
  const dsh = await withFleet({ answer: () => (cancel.abort(), "allowed-once") })
  expect((await dsh.call("w2m_run", hello, { signal: cancel.signal })).isError).toBe(true)
  expect(auditRecords(dsh.home).map((record) => record.outcome)).toEqual(["cancelled"])
})

it("keeps a script's lines apart, and lets a long word wrap, on a page that shows flowing text", async () => {
  const config = { lazyToolLoading: false, enablePowerShellTool: true, ssh: { host: "127.0.0.1", port: 1, user: "me" } }
  const dsh = await start({ config, answer: () => "rejected" })
  await dsh.call("powershell", { script: `# a note\r\nRemove-Item ${"x".repeat(80)}` })
  expect(dsh.questions[0]).toContain(`# a note \u23CE\nRemove-Item ${"x".repeat(72)}\u200B${"x".repeat(8)}`)
})

it("does not hand an agent a tool that DSH withholds from it", async () => {
  const dsh = await start({ config: { lazyToolLoading: false } })
  const agent = dsh.newAgent()
  await dsh.ctx.inject(["tools"], (ctx) => void (agent.ctx = createScope(ctx, agent).ctx))
  agent.ctx.tools.restrict({ deny: ["click"] })
  const { value } = await dsh.call("pc_control", { toolsets: ["desktop", "fleet"] }, { agent })
  const names = dsh.ctx.tools.schemas(agent).map((tool) => tool.name)
  expect(names).toEqual(expect.arrayContaining(["screen_read", "w2m_run"]))
  expect([...names, ...value.tools]).not.toContain("click")
})

it("finds Code Mode's tools in a system prompt that is part of the history", () => {
  const config = Result.getOrThrow(decodeConfig({}))
  const text = toolsOf(config, ["fleet"])
    .map(({ name }) => `  ${name}: {};`)
    .join("\n")
  const session = {
    requestHeader: () => ({ tools: [{ name: "run_code" }] }),
    deriveMessages: () => [{ role: "system", content: [{ type: "text", text: `click, type or scroll\n${text}` }] }],
  }
  expect(toolsetsInUse(config, session)).toEqual(["fleet"])
})

it("stops a background script when its own conversation's turn is cancelled", async () => {
  const dsh = await start({ config: { lazyToolLoading: false, vimina: {} } })
  const agents = [dsh.newAgent(), dsh.newAgent()]
  const states = () =>
    Promise.all(agents.map(async (agent) => (await dsh.call("vimina_vmaStatus", {}, { agent })).value.state))
  for (const agent of agents) await dsh.call("vimina_runVma", { script: "sleep(500000)", background: true }, { agent })
  agents[0].session.append("turn/end", { turn: 1, reason: { kind: "completed" } })
  agents[1].session.append("turn/end", { turn: 1, reason: { kind: "aborted", reason: { kind: "user" } } })
  await expect.poll(states).toEqual(["running", "stopped"])
})

it("withdraws a question that is open when the plugin reloads", async () => {
  const asked = Promise.withResolvers()
  const dsh = await withFleet({ answer: ({ signal }) => (asked.resolve(signal), new Promise(() => {})) })
  const calling = dsh.call("w2m_run", hello)
  const signal = await asked.promise
  await dsh.stop()
  expect([(await calling).text, signal.aborted]).toEqual([expect.stringContaining("ABORTED"), true])
})

it("registers an agent's tools once where DSH shows it none of them", async () => {
  const dsh = await start()
  const agent = dsh.newAgent()
  const register = vi.fn(() => () => {})
  agent.ctx = { tools: { register } }
  const { value } = await dsh.call("pc_control", {}, { agent })
  expect((await dsh.call("pc_control", {}, { agent })).value.alreadyLoaded).toBe(true)
  expect(register).toHaveBeenCalledTimes(value.tools.length)
})

it.each(["desktop", "fleet"])("teaches the %s toolset with names that its tools have", (toolset) => {
  const tools = [pcControl, ...toolsOf(Result.getOrThrow(decodeConfig({})), [toolset])]
  const known = tools.flatMap((tool) => [tool.name, ...Object.keys(plainSchema(tool.input).properties)])
  const named = [...skillOf(toolset).content.matchAll(/`(\w+)`/g)].map(([, name]) => name)
  expect(named.length).toBeGreaterThan(10)
  expect(named.filter((name) => !known.includes(name))).toEqual([])
})
