import { expect, it } from "vitest"
import { CHARACTERS, makeGlyphs, readCells } from "../../src/domain/desktop/linux/glyphs.ts"
import { dice } from "../support/dice.ts"

const cell = { width: 6, height: 13 }

/** Random shapes that leave the cell's edge free, as letters mostly do. */
const fontOf = (random) =>
  new Map(
    [...CHARACTERS, "\ufffe"].map((character) => [
      character,
      Array.from({ length: 13 }, (_, y) => (character === " " || y < 2 || y > 9 ? 0 : Math.floor(random() * 16) << 1)),
    ]),
  )

const draw = (font, text, [ink, paper] = [0xffffff, 0]) => ({
  width: text.length * 6,
  rows: Array.from({ length: 13 }, (_, y) =>
    Uint32Array.from({ length: text.length * 6 }, (_, x) =>
      (font.get(text[Math.floor(x / 6)])[y] >> (x % 6)) & 1 ? ink : paper,
    ),
  ),
})

const glyphsOf = (...fonts) =>
  makeGlyphs(
    fonts.map((font) => ({ picture: draw(font, `${CHARACTERS}\ufffe`), ascent: 11 })),
    cell,
  )
const read = (picture, glyphs) =>
  readCells(picture, { x: 0, y: 0, width: picture.width, height: 13 }, cell, glyphs)?.[0]

it.each([1, 2, 3])("reads any text in any two colours, and no cell with a pixel changed (seed %i)", (seed) => {
  const { random, below } = dice(seed)
  const font = fontOf(random)
  const glyphs = glyphsOf(font)
  for (let round = 0; round < 30; round++) {
    const text = `ok${Array.from({ length: 40 }, () => CHARACTERS[below(CHARACTERS.length)]).join("")}`
    const [ink, paper] = [below(1 << 23) * 2, below(1 << 23) * 2 + 1]
    const picture = draw(font, text, [ink, paper])
    expect(read(picture, glyphs)).toBe(text)
    const [x, y] = [13 + below(picture.width - 13), 1 + below(12)]
    picture.rows[y][x] = picture.rows[y][x] === ink ? paper : ink
    expect(read(picture, glyphs)).toBe([...text].with(Math.floor(x / 6), "\ufffd").join(""))
  }
})

it("reads nothing in another font, or in one that draws two letters alike", () => {
  const [font, other] = [fontOf(dice(1).random), fontOf(dice(2).random)]
  expect(read(draw(other, "hello"), glyphsOf(font))).toBeUndefined()
  font.set("0", font.get("O"))
  expect(read(draw(font, "hello"), glyphsOf(font))).toBeUndefined()
})

it("takes one font's hyphen for no other's dash, and a missing glyph for no letter", () => {
  const [font, other] = [fontOf(dice(1).random), fontOf(dice(2).random)]
  other.set("–", font.get("-"))
  font.set("ł", font.get("\ufffe"))
  expect(read(draw(font, "ls -l\ufffe"), glyphsOf(other, font))).toBe("ls -l\ufffd")
})
