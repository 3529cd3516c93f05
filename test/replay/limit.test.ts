import { expect, it } from "vitest"
import { call, extended } from "../../src/domain/desktop/recording/Entry.ts"

it.each([10, 10_000, 200_000])("keeps a recording of texts of %i characters small, and marks the gap", (length) => {
  const step = (index) => call("fill", [`Field ${index}`, "x".repeat(length)])
  let recording = { host: {}, entries: [] }
  for (let index = 0; index < 1500; index += length > 10 ? 100 : 1) recording = extended(recording, [step(index)])
  expect(JSON.stringify(recording.entries).length).toBeLessThan(91_000)
  expect(recording.entries[0].name).toBe("notRecorded")
  if (length <= 10_000) expect(recording.entries.at(-1)).toEqual(step(length > 10 ? 1400 : 1499))
})
