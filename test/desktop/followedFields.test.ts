import { readdirSync, readFileSync } from "node:fs"
import { join } from "node:path"
import { Effect, Layer } from "effect"
import { expect, it } from "vitest"
import { typedText } from "../../src/domain/desktop/rules/leaving.ts"
import { FollowedFieldsOnDisk } from "../../src/layers/desktop/FollowedFieldsLive.ts"
import { SettingsLive } from "../../src/layers/SettingsLive.ts"
import { FollowedFields } from "../../src/services/desktop/FollowedFields.ts"
import { scratchFolder } from "../support/core.ts"

const inspected = (name, value) => ({
  element: {
    ...{ key: "w1", depth: 0, controlType: "Edit", name, automationId: "", enabled: true, value },
    ...{ rect: { x: 0, y: 0, width: 100, height: 20 }, patterns: [], states: [] },
  },
  blocked: false,
  checks: { whenLeft: "validates" },
})

it.for([
  ["a count", "Count", "4821", "7", {}, true],
  ["a PIN that was cleared", "PIN", "4821", "", {}, false],
  ["a PIN that was typed", "PIN", "", "4821", {}, false],
  ["a named secret", "Code", "old", "4821", { secret: "any field" }, false],
])("keeps digests on disk only where no secret was shown: %s", async ([, name, old, text, step, hasDigests]) => {
  const home = scratchFolder()
  const typed = { ...typedText(inspected(name, old), inspected(name, text)), ...step }
  await FollowedFields.use(({ keep }) =>
    keep("w", [{ typed, marking: { isMarked: true, picture: "of-pixels" } }]),
  ).pipe(
    Effect.provide(Layer.provide(FollowedFieldsOnDisk, SettingsLive({}, { FARHAND_HOME: home }))),
    Effect.runPromise,
  )
  const folder = join(home, "fields")
  const kept = readdirSync(folder)
    .map((file) => readFileSync(join(folder, file), "utf8"))
    .join("")
  expect(kept).toContain('"isMarked":true')
  expect([typed.old.text, "of-pixels"].map((digest) => kept.includes(digest))).toEqual([hasDigests, hasDigests])
})
