import { expect, it } from "vitest"
import { linuxInfo } from "../../../scripts/rig/linux/instance.ts"
import { launchGtkSample } from "../../../scripts/rig/linux/launchSample.ts"
import { people, replaysForTwentyRows } from "../support/replayForm.ts"

it("replays a GTK form for 20 rows after it was restarted and moved", { timeout: 300_000 }, async () => {
  const records = await replaysForTwentyRows({
    config: linuxInfo().config,
    program: "python.*|sample.*",
    launch: (title, x) => launchGtkSample({ title, x }),
    recordsOf: async (app) => (await app.state(), app.events("submitted")),
  })
  expect(records).toMatchObject(people.map(({ colour: _colour, ...person }) => person))
})
