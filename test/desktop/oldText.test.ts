import { expect, it } from "vitest"
import { effectOfSelecting, isBlank, wasEmptied } from "../../src/domain/desktop/ocr/selection.ts"

const FIELD = { x: 0, y: 0, width: 100, height: 22 }

const showing = (...parts) => {
  const pixels = new Uint32Array(100 * 22).fill(0xffffff)
  for (const [x, y, width, height] of parts) {
    for (let row = y; row < y + height; row++) pixels.fill(0, row * 100 + x, row * 100 + x + width)
  }
  return { ...FIELD, pixels }
}
const caret = (x, width = 1) => [x, 4, width, 14]
const [TEXT, DOT] = [
  [10, 9, 40, 4],
  [6, 14, 2, 2],
]

it("takes a field for blank only if it shows no more than a caret", () => {
  const fields = [showing(), showing(caret(4)), showing(DOT), showing(DOT, caret(9))]
  expect(fields.map((picture) => isBlank(picture, FIELD))).toEqual([true, true, false, false])
})

it("tells a moved caret from a selection and from a hint, however it blinks", () => {
  const [dark, atEnd, atStart] = [showing(TEXT), showing(TEXT, caret(51)), showing(TEXT, caret(4))]
  expect(effectOfSelecting([dark], [atStart], FIELD)).toBeUndefined()
  expect(effectOfSelecting([dark, atEnd], [atStart, dark], FIELD)).toBe("moved")
  expect(effectOfSelecting([dark, atStart], [atStart, dark], FIELD)).toBeUndefined()
  expect(effectOfSelecting([atEnd], [atStart, showing(caret(4, 47))], FIELD)).toBe("selected")
  expect(effectOfSelecting([showing(DOT, caret(9))], [showing(DOT, caret(4))], FIELD)).toBe("moved")
  expect(effectOfSelecting([showing(DOT, caret(9, 5))], [showing(DOT, caret(4, 5))], FIELD)).toBe("moved")
  expect(effectOfSelecting([showing(DOT, caret(9))], [showing(caret(4, 5))], FIELD)).toBeUndefined()
})

it("sees that a short text has gone, and takes no blink of a wide caret for that", () => {
  expect(wasEmptied(showing(DOT, caret(4)), showing(caret(4)), FIELD)).toBe(true)
  expect(wasEmptied(showing(caret(4, 2), caret(7, 2)), showing(caret(4, 5)), FIELD)).toBe(true)
  expect(wasEmptied(showing(TEXT, caret(3, 6)), showing(TEXT), FIELD)).toBe(false)
})
