// Each bad condition gives the model one named error, and DSH carries on.
import { afterAll, expect, it, onTestFinished } from "vitest"
import {
  constrainPowerShell,
  dropSshConnections,
  launchSample,
  lockDesktop,
  runWindows,
  setCondition,
  startSshd,
  stopSshd,
  useRig,
  waitFor,
} from "../support/index.ts"
import { dshWithPlugin } from "../support/packed.ts"
import { allow, clickInput, clicksOf, endsWell, read } from "./support.ts"

const rig = await useRig()
const home = await dshWithPlugin()
afterAll(home.remove)

const { ssh } = rig.config
const start = (config = { ssh }) => home.start({ config: { lazyToolLoading: false, ...config }, approve: allow })
const killHelper = () =>
  waitFor("every helper to end", async () => (await runWindows("taskkill.exe /F /IM powershell.exe")).exitCode !== 0)

it("names a misspelled config key, at boot and to the model", async () => {
  await using dsh = await start({ ssh, requireAproval: false })
  expect(await dsh.call("pc_control")).toMatch(/^Error: INVALID_CONFIG.*requireApproval/s)
  expect(await dsh.finish()).toEqual({ ...endsWell, stderr: expect.stringContaining("requireAproval") })
})

it("says how to name a target when there is none", async () => {
  await using dsh = await start({})
  expect(await dsh.call("app_list")).toMatch(/^Error: NO_TARGET.*SSH_HOST/s)
  expect(await dsh.finish()).toMatchObject(endsWell)
})

it("refuses bad arguments, a wrong password and a changed host key", async () => {
  const { privateKeyPath: _, ...withoutKey } = ssh
  const hosts = {
    wrong: { ...withoutKey, password: "not-the-password" },
    changed: { ...ssh, hostKey: `SHA256:${"A".repeat(43)}` },
  }
  await using dsh = await start({ ssh, hosts })
  expect(await dsh.call("click", { target: "Submit" })).toMatch(/^Error: INVALID_INPUT.*basedOn/s)
  const refused = await dsh.call("app_list", { host: "wrong" })
  expect(refused).toMatch(/^Error: SSH_CONNECT_FAILED.*password/s)
  expect(refused).not.toContain("not-the-password")
  expect(await dsh.call("app_list", { host: "changed" })).toMatch(/^Error: HOST_KEY_CHANGED/)
  expect(await dsh.finish()).toEqual({ ...endsWell, stderr: "" })
})

it("names why the helper cannot start, and works once that is put right", async () => {
  await using app = await launchSample()
  await using dsh = await start()
  await killHelper()

  await stopSshd()
  const whileDown = await dsh.call("app_list").finally(startSshd)
  expect(whileDown).toMatch(/^Error: SSH_CONNECT_FAILED/)

  onTestFinished(() => setCondition("nobodyLoggedOn", false))
  setCondition("nobodyLoggedOn", true)
  expect(await dsh.call("app_list")).toMatch(/^Error: NOBODY_LOGGED_ON/)
  setCondition("nobodyLoggedOn", false)
  {
    await using _ = await constrainPowerShell()
    expect(await dsh.call("app_list")).toMatch(/^Error: POWERSHELL_CONSTRAINED/)
  }
  expect(await dsh.call("app_list")).toContain(app.title)
  expect(await dsh.finish()).toEqual({ ...endsWell, stderr: "" })
})

it("gets past a dropped connection, a killed helper, a locked desktop and a hung app", async () => {
  await using app = await launchSample()
  await using dsh = await start()
  for (const fault of [() => {}, dropSshConnections, killHelper]) {
    await fault()
    expect(await dsh.call("app_list")).toContain(app.title)
  }

  const submit = await clickInput(dsh, app)
  {
    await using _ = await lockDesktop()
    expect(await dsh.call("click", submit)).toMatch(/^Error: DESKTOP_LOCKED/)
  }
  await dsh.call("click", await clickInput(dsh, app, "Hang"))
  await app.waitForEvent({ event: "click", control: "hang" })
  expect(await read(dsh, app)).toMatch(/^Error: APP_HUNG/)
  app.resume()
  await app.state()
  await dsh.call("click", await clickInput(dsh, app))
  expect(await clicksOf(app)).toEqual(["hang", "submit"])
  expect(await dsh.finish()).toEqual({ ...endsWell, stderr: "" })
})
