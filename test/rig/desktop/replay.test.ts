import { expect, it } from "vitest"
import { launchWinFormsSample, useRig } from "../support/index.ts"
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
