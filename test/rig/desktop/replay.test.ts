import { expect, it } from "vitest"
import { scratchFolder } from "../../support/core.ts"
import { product } from "../faults/support/product.ts"
import { launchSwingSample, launchWinFormsSample, useRig } from "../support/index.ts"
import { people, replaysForTwentyRows } from "../support/replayForm.ts"

/** What the fields held each time that Submit's handler ran. */
const recordsOf = async (app) => {
  await app.state()
  const fields = { notes: "", subscribe: false, colour: "Red" }
  return app.events().flatMap(({ event, control, value }) => {
    if (event === "change") fields[control] = control === "notes" ? value.replaceAll("\r", "") : value
    return event === "click" && control === "submit" ? [{ ...fields }] : []
  })
}

it("replays a Windows Forms form for 20 rows after it was restarted and moved", { timeout: 300_000 }, async () => {
  const records = await replaysForTwentyRows({
    config: (await useRig()).config,
    program: "powershell|pwsh",
    launch: (title, x) => launchWinFormsSample({ title, x, y: x / 2 }),
    recordsOf,
    moreSteps: [["click", { element: "Green" }]],
  })
  expect(records).toEqual(people)
})

it("replays a Swing form by the names that were read from its picture", { timeout: 300_000 }, async () => {
  await using farhand = product((await useRig()).config, { FARHAND_HOME: scratchFolder() })
  const title = `Ticket ${crypto.randomUUID().slice(0, 8)}`
  {
    await using first = await launchSwingSample({ title })
    const { observationId } = await farhand.call("screen_read", { window: title })
    const clicks = ["Urgent", "Save", "OK"].map((element) => ({ kind: "click", element }))
    const steps = [{ kind: "type", element: "Subject", text: "Printer jam" }, ...clicks]
    await farhand.call("multi_action", { basedOn: { observationId, windowId: first.windowId }, steps })
  }
  const { script } = await farhand.call("recorded_script")
  await using app = await launchSwingSample({ title, x: 700, y: 400 })
  const tickets = [
    { subject: "No toner", urgent: true },
    { subject: "Lost badge", urgent: false },
  ]
  for (const { subject, urgent } of tickets)
    await farhand.call("vimina_runVma", { script, variables: { subject, urgent: String(urgent) } })
  await app.state()
  const saved = app.events("click").filter(({ control }) => control === "save")
  expect(saved.map(({ record }) => record)).toMatchObject(tickets)
})
