import { Layer } from "effect"
import { expect, it } from "vitest"
import { DesktopLive } from "../../src/layers/desktop/DesktopLive.ts"
import { FakeMachine } from "../../src/layers/fake/desktop/FakeMachine.ts"
import { fakeSsh } from "../../src/layers/fake/FakeSsh.ts"
import { ViminaLive } from "../../src/layers/vimina/ViminaLive.ts"
import { coreServices } from "../support/core.ts"
import { viminaContract } from "../vimina/support/contract.ts"
import { clientOf, form, formOn } from "../vimina/support/harness.ts"

const overFakeSsh = (ssh, { config = {}, ...options } = {}) =>
  clientOf(
    Layer.provide(ViminaLive, Layer.provide(DesktopLive, ssh.layer)),
    coreServices({ ...options, config: { ssh: { host: "office", user: "ann" }, ...config } }),
  )

viminaContract((options) => {
  const ssh = fakeSsh({ windows: [form()] })
  return { ...overFakeSsh(ssh, options), ...formOn(ssh.machine) }
})

it("has the reply that a cut link lost, so that a click happens once", async () => {
  let clicks = 0
  const save = { controlType: "Button", name: "Save", onClick: () => (clicks++, ssh.disconnect()) }
  const ssh = fakeSsh({ windows: [{ title: "Form", controls: [save] }] })
  const { call } = overFakeSsh(ssh)
  await call("scan")
  await call("clickLabel", { label: "Save" })
  await call("scan")
  expect([clicks, ssh.logins.length]).toEqual([1, 2])
})

it("reaches each of several machines by its address", async () => {
  const lab = new FakeMachine()
  lab.open({ title: "Microscope", controls: [] })
  const ssh = fakeSsh({ windows: [form()], hosts: { "10.0.0.7": lab } })
  const { call } = overFakeSsh(ssh, { config: { hosts: { lab: { host: "10.0.0.7", user: "bo" } } } })
  const titles = [(await call("scan", { host: "lab" })).windowTitle, (await call("scan")).windowTitle]
  expect([titles, ssh.logins.map(({ user }) => user)]).toEqual([
    ["Microscope", "Order form"],
    ["bo", "ann"],
  ])
})
