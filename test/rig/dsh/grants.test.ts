// One question for a task, through the real DSH and over MCP. The sample app says what it received.
import { afterAll, expect, it } from "vitest"
import { auditRecords, connectMcp, writeConfig } from "../../entry/support.ts"
import { scratchFolder } from "../../support/core.ts"
import { launchSample, useRig } from "../support/index.ts"
import { dshWithPlugin } from "../support/packed.ts"
import { basedOnIn, clickInput, clicksOf, read } from "./support.ts"

const rig = await useRig()
const home = await dshWithPlugin()
afterAll(home.remove)

it("covers both toolsets in DSH, but not a subagent, and ends when told", async () => {
  await using app = await launchSample()
  const config = { ...rig.config, lazyToolLoading: false, vimina: {} }
  await using dsh = await home.start({ config, approve: (question) => question.includes("work in sample.exe") })
  const basedOn = basedOnIn(await read(dsh, app))
  expect(await dsh.call("app_grant", { basedOn, realInput: true })).toContain("Granted for 15 minutes")
  await dsh.call("click", await clickInput(dsh, app))
  expect(await dsh.call("key", { basedOn, keys: "Ctrl+F6" })).toContain("real input")
  await dsh.call("vimina_scanByTitle", { title: app.title })
  await dsh.call("vimina_clickLabel", { label: "Target" })
  expect(dsh.questions).toHaveLength(1)

  const delegated = await dsh.send("subagent", { description: "A test", prompt: "Click.", run_in_background: false })
  const its = await clickInput(dsh, app)
  expect(await dsh.call("click", its)).toContain("APPROVAL_DENIED")
  expect(await dsh.call("app_grant", { basedOn: its.basedOn })).toContain("APPROVAL_DENIED")
  await dsh.say("Refused.")
  await dsh.resultOf(delegated)

  await dsh.call("click", await clickInput(dsh, app))
  expect(await dsh.call("app_grant", { minutes: 0 })).toBe("Ended 1 grant.")
  expect(await dsh.call("click", await clickInput(dsh, app))).toContain("APPROVAL_DENIED")
  expect(await clicksOf(app)).toEqual(["submit", "target", "submit"])
  expect(app.events("keyDown").map(({ key }) => key)).toContain(0x75)
})

it("needs an MCP client's user to answer, even with --client-approves, and is audited", async () => {
  await using app = await launchSample()
  const state = scratchFolder()
  writeConfig(state, rig.config)
  const task = async (options) => {
    await using mcp = await connectMcp(state, { flags: ["--client-approves"], ...options })
    const basedOn = basedOnIn((await mcp.call("screen_read", { target: { windowId: app.windowId } })).text)
    const granted = await mcp.call("app_grant", { basedOn, realInput: true })
    return [granted.text, (await mcp.call("key", { basedOn, keys: "Ctrl+F6" })).text]
  }
  const questions = []
  const elicit = ({ message }) => (questions.push(message), { action: "accept", content: { allow: true } })
  expect(await task({ elicit })).toEqual([expect.stringMatching(/^Granted/), expect.stringContaining("real input")])
  expect(questions).toEqual([expect.stringContaining("every chat that shares this connection")])
  const [given, covered] = auditRecords(state).filter(({ outcome }) => outcome === "started")
  expect([given.approved, covered.approved, covered.grant]).toEqual(["approval", "grant", given.grant])

  expect((await task({})).map((text) => text.split(":")[0])).toEqual(["APPROVAL_UNAVAILABLE", "NEEDS_REAL_INPUT"])
  await app.state()
  expect(app.events("keyDown").filter(({ key }) => key === 0x75)).toHaveLength(1)
})
