// The packed plugin in the real DSH, over SSH. The test plays the model and the user.
import { readFileSync } from "node:fs"
import { join } from "node:path"
import { afterAll, describe, expect, it } from "vitest"
import { installSample, launchSample, sampleWitness, useRig, waitFor } from "../support/index.ts"
import { dshWithPlugin } from "../support/packed.ts"
import { allow, basedOnIn, clickInput, clicksOf, endsWell, idIn, pngSize, read } from "./support.ts"

const rig = await useRig()
const home = await dshWithPlugin()
afterAll(home.remove)
const config = { ...rig.config, lazyToolLoading: false }

it("opens an app, fills it in, clicks, sees the result and has a stale click refused", async () => {
  const app = sampleWitness()
  await using dsh = await home.start({ config: rig.config, approve: allow })
  expect(await dsh.toolNames()).not.toContain("click")
  await dsh.call("pc_control")
  expect(await dsh.toolNames()).toContain("click")

  const tree = await dsh.call("app_launch", { name: await installSample(), args: [app.logPath, "Order form"] })
  const button = (name) => ({ elementId: idIn(tree, "Button", name) })
  const typed = await dsh.call("type", {
    basedOn: basedOnIn(tree),
    elementId: idIn(tree, "Edit", "Name"),
    text: "Zoë 你好",
  })
  const secret = await dsh.call("type", {
    basedOn: basedOnIn(typed),
    elementId: idIn(tree, "Edit", "Password"),
    text: "hunter2-secret",
  })
  const clicked = await dsh.call("click", { basedOn: basedOnIn(secret), target: button("Submit") })
  expect(clicked).toContain("Submitted: Zoë 你好")
  expect((await app.state()).values).toMatchObject({ name: "Zoë 你好", password: "hunter2-secret" })

  const renamed = await dsh.call("click", { basedOn: basedOnIn(clicked), target: button("Rename target") })
  await app.state()
  expect(await dsh.call("click", { basedOn: basedOnIn(clicked), target: button("Target") })).toMatch(/^Error: STALE/)
  expect(await clicksOf(app)).toEqual(["submit", "rename"])

  const shot = await dsh.call("screen_shot", { target: { windowTitle: "Order form" } })
  expect(pngSize(readFileSync(/saved as (.*)/.exec(shot)[1])).width).toBe(670)
  expect(await dsh.images()).toEqual([])

  expect(await dsh.call("window_control", { basedOn: basedOnIn(renamed), action: "close" })).toContain("closed")
  await app.waitForEvent({ event: "closed" })
  expect(await dsh.finish()).toEqual({ ...endsWell, stderr: "" })

  expect(dsh.questions[3]).toMatch(/^On .*127\.0\.0\.1.*, click .*"Submit".*Order form/)
  const audit = readFileSync(join(home.folder, "farhand/audit.jsonl"), "utf8")
  expect(audit).toContain("Submit")
  expect([secret, clicked, shot, audit, ...dsh.questions].join()).not.toContain("hunter2")
})

it("shows a screenshot to a model that can see, within DSH's limits", async () => {
  await using dsh = await home.start({ config, vision: true })
  expect(await dsh.call("screen_shot", { wholeScreen: true, maxSide: 960 })).toContain("imageX * 2")
  expect((await dsh.images()).map(pngSize)).toEqual([{ width: 960, height: 540 }])
  expect(await dsh.finish()).toMatchObject(endsWell)
})

it("takes its target from the SSH variables, with a password, once the user accepts the host key", async () => {
  await using app = await launchSample()
  const { host, hostKey, port, user } = rig.config.ssh
  const env = { SSH_HOST: host, SSH_PORT: `${port}`, SSH_USER: user, SSH_PASSWORD: rig.password }
  await using dsh = await home.start({ config: { lazyToolLoading: false }, env, approve: allow })
  expect(await dsh.call("app_list")).toContain(app.title)
  expect(dsh.questions).toEqual([expect.stringContaining(hostKey)])
})

describe("a click", () => {
  const rule = { autoApproveWindows: ["^sample"] }

  it.for([
    ["the user says no", { approve: () => false }, "APPROVAL_DENIED"],
    ["nobody can be asked", {}, "APPROVAL_DENIED"],
    [
      "DSH is read-only, whatever the rules allow",
      { approve: allow, config: { ...config, ...rule }, env: { DSH_PERMISSION_MODE: "read-only" } },
      "READ_ONLY_MODE",
    ],
  ])("is refused when %s", async ([, options, code]) => {
    await using app = await launchSample()
    await using dsh = await home.start({ config, ...options })
    expect(await dsh.call("click", await clickInput(dsh, app))).toContain(`Error: ${code}`)
    expect(await clicksOf(app)).toEqual([])
    expect(await dsh.finish()).toMatchObject(endsWell)
  })

  it("needs nobody in a program that a rule allows, and only there", async () => {
    await using allowed = await launchSample()
    await using other = await launchSample({ exeName: "other.exe", title: "sample.exe", x: 900 })
    await using dsh = await home.start({ config: { ...config, ...rule } })
    for (const app of [allowed, other]) await dsh.call("click", await clickInput(dsh, app))
    expect([await clicksOf(allowed), await clicksOf(other)]).toEqual([["submit"], []])
  })

  it("is refused when its target went away while the user was deciding", async () => {
    await using app = await launchSample()
    await using dsh = await home.start({ config, approve: () => app.close().then(allow) })
    expect(await dsh.call("click", await clickInput(dsh, app))).toMatch(/^Error: (STALE|PROCESS_CHANGED)/)
  })

  it("does not happen when the user presses Ctrl+C at the question", async () => {
    await using app = await launchSample()
    await using dsh = await home.start({ config, approve: () => new Promise(() => {}) })
    await dsh.send("click", await clickInput(dsh, app))
    await waitFor("the question", () => dsh.questions.length)
    expect((await dsh.interrupt()).exitCode).toBe(130)
    expect(await clicksOf(app)).toEqual([])
  })
})

it("stops a batch on Ctrl+C, so that its later steps never run", async () => {
  await using app = await launchSample()
  const awaited = { kind: "window", match: { title: `After ${app.title}` } }
  {
    await using dsh = await home.start({ config, approve: allow })
    const tree = await read(dsh, app)
    const click = (name) => ({ kind: "click", elementId: idIn(tree, "Button", name) })
    const steps = [click("Submit"), { kind: "wait_for", condition: awaited, timeoutMs: 60_000 }, click("Target")]
    await dsh.send("multi_action", { basedOn: basedOnIn(tree), steps })
    await app.waitForEvent({ event: "click", control: "submit" })
    expect((await dsh.interrupt()).exitCode).toBe(130)
  }
  await using _ = await launchSample({ title: awaited.match.title, x: 900 })
  await using next = await home.start({ config, approve: allow })
  await next.call("click", await clickInput(next, app, "Move target"))
  expect(await clicksOf(app)).toEqual(["submit", "move"])
})
