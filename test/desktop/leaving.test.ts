import { Result } from "effect"
import { expect, it } from "vitest"
import { parseChord } from "../../src/domain/desktop/keyChord.ts"
import { changed, inCell } from "../../src/domain/desktop/rules/doubts.ts"
import { moveOf, typedText } from "../../src/domain/desktop/rules/leaving.ts"

const field = (value: string) => ({
  ...{ key: "w1", depth: 0, controlType: "Edit", name: "Count", automationId: "", enabled: true, value },
  ...{ rect: { x: 0, y: 0, width: 100, height: 20 }, patterns: [], states: [] },
})
const inspected = (value: string) =>
  ({ element: field(value), blocked: false, checks: { whenLeft: "validates" } }) as const
const typed = (text: string, old = "10") => typedText(inspected(old), inspected(text))

it.for([
  ["7.5", "7.50", "leaves", "taken"],
  ["007", "7", "leaves", "taken"],
  ["1234", "1,234.00", "leaves", "taken"],
  [" Ann ", "Ann", "leaves", "taken"],
  ["500", "100", "leaves", "rejected"],
  ["x", "10", "leaves", "rejected"],
  ["x", "", "leaves", "rejected"],
  ["1/5/25", "01/05/2025", "leaves", "doubted"],
  ["500", "100", "submits", "doubted"],
  ["hello", "", "submits", "taken"],
] as const)("%j that is %j after a step that %s is %s", ([text, now, move, verdict]) => {
  const doubt = changed(typed(text), now, move)
  expect(doubt ? (doubt.isRejection ? "rejected" : "doubted") : "taken").toBe(verdict)
})

it("takes a number in the unit that the field showed before, and in no other", () => {
  expect(changed(typed("7", "5 min"), "7 min", "leaves")).toBeUndefined()
  expect(changed(typed("7", "5 min"), "7 h", "leaves")).toBeDefined()
})

it("stops nothing for a cell that shows a third text, since another row may have scrolled there", () => {
  expect(inCell(typed("7"), field("20"))).toEqual({ sign: "closed", detail: expect.stringContaining('shows "20"') })
})

it("does not quote what a field made of a secret", () => {
  expect(changed({ ...typed("hunter22"), secret: "any field" }, "hunter", "leaves")!.detail).not.toContain("hunter")
})

it.for([
  ["Tab", "leaves"],
  ["Enter", "submits"],
  ["Ctrl+S", "submits"],
  ["Alt+O", "submits"],
  ["Ctrl+V", "edits"],
  ["Ctrl+End", "edits"],
  ["Backspace", "edits"],
  ["Esc", "dismisses"],
])("%s %s", ([keys, move]) => {
  expect(moveOf({ kind: "key", chord: Result.getOrThrow(parseChord(keys)) })).toBe(move)
})
