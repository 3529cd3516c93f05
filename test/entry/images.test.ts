import { Effect, Layer } from "effect"
import { expect, it } from "vitest"
import { AttachmentsMcp } from "../../src/programs/mcp/AttachmentsMcp.ts"
import { Attachments } from "../../src/services/Attachments.ts"
import { driveFake } from "../desktop/driver.ts"

const shootWideScreen = (extra, maxSide) => {
  const { call, machine } = driveFake([], { extra })
  machine.displays = [{ x: 0, y: 0, width: 4000, height: 400 }]
  return call("screen_shot", { wholeScreen: true, maxSide })
}

it("gives an MCP client no image that its model would refuse", async () => {
  expect((await shootWideScreen(AttachmentsMcp, 4000)).image).toMatchObject({ width: 2000, height: 200 })
})

it("gives a formula that holds if the host shrinks the picture again", async () => {
  const { shown } = await shootWideScreen(AttachmentsMcp, 4000)
  expect(shown).toContain("is W x H instead, x = 0 + imageX * 4000 / W, y = 0 + imageY * 400 / H")
})

it("states the scale of the image as the store kept it", async () => {
  const shrinking = Effect.map(Attachments, (store) => ({
    ...store,
    saveImage: (image) => store.saveImage({ ...image, width: 1000, height: 100 }),
  }))
  expect((await shootWideScreen(Layer.effect(Attachments, shrinking), 4000)).scaleNote).toMatch(
    /1000x100 .* imageX \* 4/,
  )
})
