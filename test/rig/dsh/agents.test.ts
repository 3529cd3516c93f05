// DSH's other ways of calling: programs in Code Mode, and subagents.
import { afterAll, expect, it } from "vitest"
import { launchSample, useRig } from "../support/index.ts"
import { dshWithPlugin } from "../support/packed.ts"
import { allow, clicksOf, endsWell, pngSize } from "./support.ts"

const { config } = await useRig()
const home = await dshWithPlugin()
afterAll(home.remove)

const codeMode = { config, env: { DSH_TOOLS_MODE: "code" } }
const runCode = (dsh, code) => dsh.call("run_code", { code, description: "A test" })

it("asks for a program's click, shows its screenshot, and keeps its tools after a resume", async () => {
  await using app = await launchSample()
  await using dsh = await home.start({ ...codeMode, approve: allow, vision: true })
  expect(await runCode(dsh, "return await tools.pc_control({})")).toContain("untrusted")
  const clicked = await runCode(
    dsh,
    `const { observationId } = await tools.screen_read({ target: { windowId: ${app.windowId} } })
     await tools.screen_shot({ wholeScreen: true, maxSide: 960 })
     return (await tools.click({ basedOn: { observationId, windowId: ${app.windowId} }, target: { name: "Submit" } })).ok`,
  )
  expect([clicked, await clicksOf(app), dsh.questions.length]).toEqual(["true", ["submit"], 1])
  expect((await dsh.images()).map(pngSize)).toEqual([{ width: 960, height: 540 }])
  const resume = await dsh.sessionId()
  expect(await dsh.finish()).toMatchObject(endsWell)

  await using resumed = await home.start({ ...codeMode, resume, vision: true })
  expect(await runCode(resumed, "return await tools.app_list({})")).toContain(app.title)
  expect(await runCode(resumed, "return typeof tools.vimina_scan")).toBe("undefined")
})

it("refuses a subagent's change, and lets go of its key when it ends", async () => {
  await using app = await launchSample()
  const rules = { ...config, lazyToolLoading: false, vimina: {}, autoApproveWindows: ["^sample"] }
  await using dsh = await home.start({ config: rules, approve: allow })
  const delegated = await dsh.send("subagent", {
    description: "A test",
    prompt: "Hold Shift.",
    run_in_background: false,
  })
  expect(await dsh.call("clipboard", { action: "set", text: "x" })).toContain("Inside a subagent")
  await dsh.call("vimina_activate", { title: app.title })
  await dsh.call("vimina_keyDown", { keys: "Shift" })
  await dsh.say("Held.")
  expect(await dsh.resultOf(delegated)).toContain("Held.")
  await app.waitForEvent({ event: "keyUp" })
  expect(dsh.questions).toEqual([])
})
