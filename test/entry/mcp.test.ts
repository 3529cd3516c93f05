import { Effect, Result } from "effect"
import { afterAll, beforeAll, expect, it } from "vitest"
import { startFleet } from "../../scripts/lib/localFleet.ts"
import { decodeConfig } from "../../src/domain/config/decodeConfig.ts"
import { Caller } from "../../src/services/Caller.ts"
import { toolsOf } from "../../src/tools/catalog.ts"
import { w2mHistory, w2mRun, w2mWait } from "../../src/tools/fleet/index.ts"
import { scratchFolder } from "../support/core.ts"
import { standInMachine } from "../transport/support/standInMachine.ts"
import { auditRecords, connectMcp, runCli, writeConfig } from "./support.ts"

let fleet
beforeAll(async () => void (fleet = await startFleet({ machines: ["alpha"] })))
afterAll(() => fleet.stop())

const homeWith = (more = {}) => {
  const home = scratchFolder()
  writeConfig(home, { fleet: { ...fleet.config.fleet, ...more } })
  return home
}
const REVISIONS = ["2025-11-25", "2026-07-28"]
const hello = { command_argv: ["node", "-p", "6 * 7"], wait: true }
const runs = async () => (await fleet.run(w2mHistory.run({}))).tasks

it("lists annotated tools, and refuses changes to a client without elicitation unless a rule allows them", async () => {
  await using mcp = await connectMcp(homeWith({ autoApproveCommands: ["node --version"] }))
  const { tools } = await mcp.client.listTools()
  expect(tools).toHaveLength(toolsOf(Result.getOrThrow(decodeConfig({}))).length)
  const annotationsOf = (name) => tools.find((tool) => tool.name === name).annotations
  expect(annotationsOf("screen_read")).toMatchObject({ readOnlyHint: true })
  expect(annotationsOf("click")).toMatchObject({ readOnlyHint: false, destructiveHint: true })

  const before = (await runs()).length
  expect(await mcp.call("w2m_run", hello)).toMatchObject({
    isError: true,
    text: expect.stringContaining("--client-approves"),
  })
  expect(await runs()).toHaveLength(before)
  expect((await mcp.call("w2m_run", { command_argv: ["node", "--version"], wait: true })).text).toContain(
    "Verdict: consistent",
  )
  expect((await mcp.call("w2m_run", { argv: [] })).text).toContain("INVALID_INPUT")
})

it.each(REVISIONS)("runs only after an elicitation that says yes, in %s", async (revision) => {
  const answers = [
    { action: "decline" },
    { action: "cancel" },
    { action: "accept", content: { allow: false } },
    { action: "accept", content: {} },
  ]
  const questions = []
  const elicit = ({ message }) => (
    questions.push(message),
    answers.shift() ?? { action: "accept", content: { allow: true } }
  )
  await using mcp = await connectMcp(homeWith(), { elicit, revision })
  const before = (await runs()).length
  while (answers.length > 0) expect((await mcp.call("w2m_run", hello)).text).toContain("APPROVAL_DENIED")
  expect(await runs()).toHaveLength(before)

  expect(await mcp.call("w2m_run", hello)).toMatchObject({ isError: false, text: expect.stringContaining("42") })
  expect(questions.at(-1)).toMatch(/^On alpha, .*6 \* 7/s)
  expect(await mcp.call("w2m_run", { ...hello, command_argv: ["node", "-e", "process.exit(3)"] })).toMatchObject({
    isError: true,
  })
})

it("does not put a client's failure to ask down to its user", async () => {
  await using mcp = await connectMcp(homeWith(), { elicit: () => Promise.reject(new Error("No window to ask in.")) })
  expect((await mcp.call("w2m_run", hello)).text).toMatch(/^APPROVAL_UNAVAILABLE.*--client-approves/)
})

it.each(REVISIONS)("reports progress, and cancels the run when the client cancels, in %s", async (revision) => {
  const home = homeWith()
  await using mcp = await connectMcp(home, { revision, elicit: () => ({ action: "accept", content: { allow: true } }) })
  const cancel = new AbortController()
  const endless = { command_argv: ["node", "-e", "setInterval(() => {}, 1000)"], wait: true }
  // The SDK reports a question as progress too.
  const onprogress = ({ message }) => !/input/i.test(message) && cancel.abort()
  await expect(mcp.call("w2m_run", endless, { signal: cancel.signal, onprogress })).rejects.toThrow()
  await expect.poll(() => auditRecords(home).at(-1).outcome, { timeout: 30_000 }).toBe("cancelled")
  expect((await runs())[0].cancelled).toBe(true)
})

it("ends a wait before its caller gives up, and lets the run go on", async () => {
  const caller = { conversation: "c", readOnly: false, answerBy: 0, progress: () => Effect.void }
  const input = { command_argv: ["node", "-e", "setTimeout(() => {}, 500)"], wait: true }
  const first = await fleet.run(Effect.provideService(w2mRun.run(input), Caller, caller))
  expect(first.complete).toBe(false)
  expect((await fleet.run(w2mWait.run({ task_id: first.task_id }))).state).toBe("consistent")
})

it("takes the answer to a paused call once, and only for the call that asked", async () => {
  await using mcp = await connectMcp(homeWith(), { revision: "2026-07-28", elicit: () => ({ action: "cancel" }) })
  const send = (input, more) =>
    mcp.client.callTool({ name: "w2m_run", arguments: input, ...more }, { allowInputRequired: true })
  const before = (await runs()).length
  const inputResponses = { form: { action: "accept", content: { allow: true } } }
  const { requestState } = await send(hello, { inputResponses })
  const other = { ...hello, command_argv: ["node", "-p", "1"] }
  await expect(send(other, { requestState, inputResponses })).rejects.toThrow("No call is waiting")
  expect(await runs()).toHaveLength(before)
  expect((await send(hello, { requestState, inputResponses })).content[0].text).toContain("42")
  await expect(send(hello, { requestState, inputResponses })).rejects.toThrow("No call is waiting")
  expect(await runs()).toHaveLength(before + 1)
})

it("takes a client's word only for the questions that its own prompt showed", async () => {
  await using mcp = await connectMcp(homeWith(), { flags: ["--client-approves"] })
  expect((await mcp.call("w2m_run", hello)).text).toContain("42")
  const ssh = { host: "127.0.0.1", port: 1, user: "me", password: "x" }
  expect((await mcp.call("app_list", { ssh })).text).toContain("APPROVAL_UNAVAILABLE")
})

it("lists the toolsets that the flag names, else those of the config", async () => {
  const home = scratchFolder()
  writeConfig(home, { toolsets: ["vimina"] })
  const listed = async (...flags) => {
    await using mcp = await connectMcp(home, { flags })
    expect(mcp.client.getInstructions()).toContain("untrusted-content")
    const { tools } = await mcp.client.listTools()
    const names = ["screen_read", "vimina_scan", "w2m_run"]
    const offered = names.filter((name) => tools.some((tool) => tool.name === name))
    expect(names.filter((name) => mcp.client.getInstructions().includes(name))).toEqual(offered)
    return offered
  }
  expect(await listed()).toEqual(["vimina_scan"])
  expect(await listed("--toolsets", "desktop,fleet")).toEqual(["screen_read", "w2m_run"])
  expect(await runCli(home, ["mcp", "--toolsets", "flet"])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("desktop,vimina,fleet"),
  })
})

it("lists the desktop's tools in under 15,000 characters, annotations included", async () => {
  await using mcp = await connectMcp(scratchFolder(), { flags: ["--toolsets", "desktop"] })
  expect(JSON.stringify((await mcp.client.listTools()).tools).length).toBeLessThan(15_000)
})

it.runIf(process.platform !== "win32")("names SSH_AUTH_SOCK when a login fails without it", async () => {
  const { ssh } = await standInMachine()
  const home = scratchFolder()
  writeConfig(home, { ssh: { ...ssh, password: "wrong" } })
  await using mcp = await connectMcp(home, { name: "claude-code", variables: { SSH_AUTH_SOCK: "", HOME: home } })
  expect((await mcp.call("app_list")).text).toContain('"SSH_AUTH_SOCK": "${SSH_AUTH_SOCK}"')
})

it("says what to change in the client that it serves", async () => {
  await using codex = await connectMcp(homeWith(), { name: "codex-mcp-client", elicit: () => ({ action: "decline" }) })
  expect((await codex.call("w2m_run", hello)).text).toMatch(/^APPROVAL_DENIED.*Full Access.*allow rules/)
  await using cursor = await connectMcp(scratchFolder(), { name: "cursor-vscode", variables: { W2M_RABBIT_URL: "" } })
  expect((await cursor.call("w2m_devices")).text).toContain('"W2M_RABBIT_URL": "${env:W2M_RABBIT_URL}"')
})
