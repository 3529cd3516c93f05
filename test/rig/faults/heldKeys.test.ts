import { expect, it, onTestFinished } from "vitest"
import { scratchFolder } from "../../support/core.ts"
import { dropSshConnections, launchSample, startSshd, stopSshd, useRig, waitFor } from "../support/index.ts"
import { shiftIsDown } from "./support/desktopJobs.ts"
import { killHelper } from "./support/processes.ts"
import { product } from "./support/product.ts"

const rig = await useRig()

const holdingShift = async (port) => {
  const app = await launchSample({ buttons: 1 })
  onTestFinished(app.close)
  const farhand = product({ ssh: { ...rig.config.ssh, port } }, { FARHAND_HOME: scratchFolder() })
  onTestFinished(farhand[Symbol.asyncDispose])
  await farhand.call("vimina_activate", { title: app.title })
  await farhand.call("vimina_keyDown", { keys: "Shift" })
  await waitFor("Shift to go down", () => shiftIsDown(app))
  /** Goes on with other work, which keeps the helper's lease on held keys alive. */
  const releasedDuringOtherWork = () =>
    waitFor("Shift to be released", async () => (await farhand.call("cursor_location"), !shiftIsDown(app)), 25_000)
  return { app, farhand, releasedDuringOtherWork }
}

it("releases a key that a killed helper held, when the next one starts", async () => {
  const { releasedDuringOtherWork } = await holdingShift(rig.ports.standard)
  await killHelper()
  await releasedDuringOtherWork()
})

it("releases a key whose keyUp failed while sshd was away, over SFTP", async () => {
  const { farhand, releasedDuringOtherWork } = await holdingShift(rig.ports.withoutForwarding)
  await stopSshd()
  await expect(farhand.call("vimina_keyUp", { keys: "Shift" }).finally(startSshd)).rejects.toThrow()
  await releasedDuringOtherWork()
  await farhand.call("vimina_key", { keys: "Delete" })
})

it.each(["standard", "withoutForwarding"])(
  "sends no key without the Shift that a lost link released, through sshd %s",
  async (port) => {
    const { app, farhand } = await holdingShift(rig.ports[port])
    await dropSshConnections()
    await expect(farhand.call("vimina_key", { keys: "Delete" })).rejects.toMatchObject({ code: "HELD_INPUT_LOST" })
    await app.state()
    expect([shiftIsDown(app), app.events("keyDown").map(({ key }) => key)]).toEqual([false, [16]])
    await farhand.call("vimina_key", { keys: "Delete" })
  },
)

it("sends no key without the Shift of a helper that another client has replaced, over SFTP", async () => {
  const { app, farhand } = await holdingShift(rig.ports.withoutForwarding)
  await killHelper()
  await using another = product(rig.config, { FARHAND_HOME: scratchFolder() })
  await another.call("cursor_location")
  await expect(farhand.call("vimina_key", { keys: "Delete" })).rejects.toMatchObject({ code: "HELD_INPUT_LOST" })
  await app.state()
  expect([shiftIsDown(app), app.events("keyDown").map(({ key }) => key)]).toEqual([false, [16]])
})
