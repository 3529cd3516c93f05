import { expect, it } from "vitest"
import { movedTo, outOfRange, tooFine } from "../../src/domain/desktop/rules/ranges.ts"
import { driveFake } from "./driver.ts"

const slider = { controlType: "Slider", name: "Level" }

const fateOf = (value, told) => {
  const range = { now: 2, least: 0, most: 9, ...told }
  if (outOfRange(slider, range, value) ?? tooFine(slider, range, value)) return "refused"
  const before = { element: { ...slider, value: String(range.now) }, range }
  const shown = range.shown?.replace(/\d+/, String(Math.trunc(value)))
  const subject = { element: { ...slider, value: String(value) }, range: { ...range, now: value, shown } }
  return movedTo(value).judge({ before }, { subject }).state
}

it.for([
  [10, {}, "refused"],
  [-1, {}, "refused"],
  [2147483648, { most: 2147483647 }, "refused"],
  [0.7, { most: Math.fround(0.7) }, "confirmed"],
  [6.7, { shown: "2", step: 1 }, "refused"],
  [6.25, { shown: "2,0" }, "refused"],
  [6.7, { rounds: true, step: 1 }, "refused"],
  [6.5, { rounds: true, step: 1, least: 0.5 }, "confirmed"],
  [6.7, { rounds: true }, "confirmed"],
  [7, { shown: "2", step: 5 }, "confirmed"],
  [6.5, { step: 0.5 }, "confirmed"],
  [6.7, { step: 1 }, "sent"],
  [6.7, { shown: "2 dB" }, "sent"],
  [6.7, {}, "sent"],
])("%d in a range with %j is %s", ([value, range, fate]) => expect(fateOf(value, range)).toBe(fate))

it.for([
  ["type", { text: "150" }],
  ["invoke", { pattern: "setRangeValue", value: 150 }],
])("puts a number back that %s left clamped, where the range is not known", async ([tool, input]) => {
  const level = { ...slider, value: "90", accepts: (text) => String(Math.min(100, Number(text))) }
  const { call, refusal } = driveFake([{ title: "Options", controls: [level] }])
  const { basedOn } = await call("screen_read", { window: "Options" })
  expect((await refusal(tool, { basedOn, element: "Level", ...input })).code).toBe("NOT_APPLIED")
  expect(level.value).toBe("90")
})
