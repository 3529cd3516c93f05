// What reads and searches cost, in the requests that the rig counts between the helper and an app.
import { expect, it } from "vitest"
import { find, sharedHelper } from "../helper/support/drive.ts"
import { launchGridSample, launchLargeWpfSample, watchUiaRequests } from "../support/index.ts"
import { driven, invoke } from "./support.ts"

const helper = sharedHelper()

it("reads 500 elements with their values in a handful of requests, and asks no other app", async () => {
  await using bystander = await launchGridSample({ x: 1300 })
  await using app = await driven(helper, launchLargeWpfSample())
  const [requests, others] = [watchUiaRequests(app.pid), watchUiaRequests(bystander.pid)]
  const snapshot = await app.read()
  expect([snapshot.elements.length, snapshot.cut, find(snapshot, "Field 250").value]).toEqual([
    500,
    undefined,
    "Value 250",
  ])
  expect(requests().length).toBeLessThanOrEqual(6)

  const clicking = watchUiaRequests(app.pid)
  await app.do(invoke("Button 250", "invoke"), { read: undefined })
  await app.waitForEvent({ event: "click", control: "button250" })
  expect(clicking().length).toBeLessThanOrEqual(10)
  expect(others()).toEqual([])
})

it("reads a grid of 500 cells at once, and of a long one only the rows that it shows", async () => {
  await using app = await driven(helper, launchGridSample({ rows: 120 }))
  const requests = watchUiaRequests(app.pid)
  expect(find(await app.read(), "Count Row 120, Not sorted.").value).toBe("240")
  expect(requests().length).toBeLessThanOrEqual(20)

  await app.run("$grid.RowCount = 20000")
  const onLong = watchUiaRequests(app.pid)
  expect(await app.read({ maxElements: 40 })).toMatchObject({ source: "uia", cut: "elements" })
  expect(onLong().length).toBeLessThanOrEqual(60)
  const beside = watchUiaRequests(app.pid)
  await app.do(invoke("Subscribe", "toggle"), { read: undefined })
  expect(beside().length).toBeLessThan(1000)
})
