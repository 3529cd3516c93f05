import { afterAll, expect, it } from "vitest"
import { launchSample, useRig, waitFor } from "../support/index.ts"
import { dshWithPlugin } from "../support/packed.ts"
import { endsWell } from "./support.ts"

const { config } = await useRig()
const home = await dshWithPlugin()
afterAll(home.remove)

/** Holds a conversation and returns its id. */
const converse = async (...calls) => {
  await using dsh = await home.start({ config })
  for (const call of calls) await dsh.call(call)
  const id = await dsh.sessionId()
  await dsh.finish()
  return id
}

it("gives a resumed conversation the tools that it had loaded", async () => {
  await using app = await launchSample()
  await using dsh = await home.start({ config, resume: await converse("pc_control", "app_list") })
  expect(await dsh.toolNames()).not.toContain("vimina_scan")
  expect(await dsh.call("app_list")).toContain(app.title)
  expect(await dsh.call("pc_control")).toMatch(/^Already loaded/)
  expect((await dsh.finish()).exitCode).toBe(0)
})

it("keeps a resumed conversation that loaded nothing as light as it was", async () => {
  await using dsh = await home.start({ config, resume: await converse() })
  expect((await dsh.toolNames()).filter((name) => ["pc_control", "click"].includes(name))).toEqual(["pc_control"])
})

it("keeps loaded tools through a reload, under the new config", async () => {
  await using app = await launchSample()
  await using dsh = await home.start({ config })
  await dsh.call("pc_control")
  await dsh.call("app_list")
  expect(await dsh.toolNames()).not.toContain("powershell")

  dsh.setConfig({ ...config, enablePowerShellTool: true })
  await waitFor(
    "the reload",
    async () => {
      await dsh.call("job_list")
      return (await dsh.toolNames()).includes("powershell")
    },
    30_000,
  )
  expect(await dsh.call("app_list")).toContain(app.title)
  expect(await dsh.finish()).toEqual({ ...endsWell, stderr: "" })
})
